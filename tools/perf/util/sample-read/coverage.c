// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "ui/ui.h"
#include "util/compat/base.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "coverage.h"
#include "format.h"
#include "state.h"

struct coverage {
	struct perfx_sample_read_coverage *events;
	size_t nr;
	struct perfx_sample_read_coverage_facts facts;
};

/* Of the events that have a total or, @for_unsampled, of those with values and final counts. */
static struct coverage get_coverage(struct perf_session *session, bool for_unsampled)
{
	struct sample_read_state *state = active_state(session);
	struct coverage coverage = {};
	struct evsel *evsel;
	size_t index = 0;

	/* After an interrupt, the periods are those of only a part of the recording. */
	if (!state || session_done())
		return coverage;
	coverage.events = calloc(evlist__nr_entries(session->evlist), sizeof(*coverage.events));
	if (!coverage.events)
		return coverage;
	coverage.facts.lost = state->lost || state->lost_samples;
	evlist__for_each_entry(session->evlist, evsel) {
		struct perfx_sample_read_coverage *event = &coverage.events[coverage.nr];
		bool has_unsampled = evsel->core.attr.inherit_stat && evsel__has_read(evsel);
		bool has_total;

		event->name = evsel__name(evsel);
		event->index = index++;
		has_total = perfx_sample_read_reader__coverage(state->reader, event,
							       &coverage.facts);
		coverage.nr += for_unsampled ? has_unsampled : has_total;
		coverage.facts.final_counts |= has_unsampled;
	}
	return coverage;
}

static void fprintf_comment(const char *lines, FILE *fp)
{
	if (!lines || !*lines)
		return;
	for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
		fprintf(fp, "#%s%.*s\n", end == lines ? "" : " ", (int)(end - lines), lines);
	fputs("#\n", fp);
}

int perf_session__keep_unsampled(struct perf_session *session)
{
	session->sample_read->keeps_unsampled = true;
	return perfx_sample_read_reader__keep_unsampled(session->sample_read->reader);
}

void perf_session__fprintf_coverage(struct perf_session *session, FILE *fp)
{
	struct coverage coverage = get_coverage(session, /*for_unsampled=*/false);

	fprintf_comment(perfx_sample_read_coverage_details(coverage.events, coverage.nr), fp);
	fprintf_comment(perfx_sample_read_coverage_advice(coverage.events, coverage.nr,
							  &coverage.facts), fp);
	free(coverage.events);
}

void perf_session__fprintf_unsampled(struct perf_session *session, FILE *fp)
{
	struct coverage coverage = get_coverage(session, /*for_unsampled=*/true);

	if (coverage.nr && !quiet)
		fprintf_comment(perfx_sample_read_reader__unsampled(session->sample_read->reader,
								    coverage.events, coverage.nr),
				fp);
	free(coverage.events);
}

void perf_session__warn_about_coverage(struct perf_session *session)
{
	struct coverage coverage;
	const char *advice;
	char *details;

	if (use_browser <= 0)
		return;
	coverage = get_coverage(session, /*for_unsampled=*/false);
	details = strdup(perfx_sample_read_coverage_details(coverage.events, coverage.nr) ?: "");
	advice = perfx_sample_read_coverage_advice(coverage.events, coverage.nr, &coverage.facts);
	if (details && advice && *advice)
		ui__warning("%s\n%s", details, advice);
	free(details);
	free(coverage.events);
}

void perf_session__explain_no_samples(struct perf_session *session)
{
	perf_session__warn_about_coverage(session);
	if (use_browser <= 0 && !quiet) {
		perf_session__fprintf_coverage(session, stdout);
		perf_session__fprintf_unsampled(session, stdout);
	}
}
