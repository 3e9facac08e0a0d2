// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "dump.h"
#include "format.h"
#include "state.h"

bool perf_session__fprintf_read_form(struct perf_session *session, FILE *fp)
{
	bool marked = session->header.version == PERF_HEADER_VERSION_3;
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		const char *form;

		if (perf_event_attr__is_portable(&evsel->core.attr))
			form = "portable form (running sums for each id)";
		else if (marked && perf_event_attr__has_inherited_read(&evsel->core.attr))
			form = "raw form (requires per-thread-read-values)";
		/* A pipe has yet to say whether its events are CPU-wide. */
		else if (!perf_data__is_pipe(session->data) && has_raw_values(session))
			form = "raw form, unmarked (other versions of perf may misread it)";
		else
			continue;
		fprintf(fp, "# sample reads   : inherited events, %s\n", form);
		return true;
	}
	return false;
}

static bool decode_group_read(struct perf_session *session, struct evsel *evsel,
			      union perf_event *event, struct perfx_sample_read_block *block)
{
	struct perfx_sample_read_event format = evsel__read_event(evsel);

	return (format.read_format & PERF_FORMAT_GROUP) && session->sample_read &&
	       !perfx_sample_read_reader__decode(session->sample_read->reader, &format, event,
						 block);
}

/* Some kernels detach a group's members one by one on exit, so a record may have only some. */
static u64 own_value(const struct perfx_sample_read_block *block, u64 id)
{
	size_t i = 0;

	while (i + 1 < block->nr && block->counts[i].id != id)
		i++;
	return block->counts[i].value;
}

static void dump_group_read(struct evsel *evsel, union perf_event *event,
			    const struct perfx_sample_read_block *block, u64 id)
{
	u64 read_format = evsel->core.attr.read_format;

	printf(": %d %d %s %" PRIu64 "\n", event->read.pid, event->read.tid, evsel__name(evsel),
	       own_value(block, id));
	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		printf("... time enabled : %" PRI_lu64 "\n", block->time_enabled);
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		printf("... time running : %" PRI_lu64 "\n", block->time_running);
	printf("... group nr     : %zu\n", block->nr);
	for (size_t i = 0; i < block->nr; i++) {
		printf("..... id %" PRI_lu64 ", value %" PRI_lu64, block->counts[i].id,
		       block->counts[i].value);
		if (read_format & PERF_FORMAT_LOST)
			printf(", lost %" PRI_lu64, block->counts[i].lost);
		printf("\n");
	}
}

bool sample_read__dump_read(struct perf_session *session, struct evsel *evsel,
			    union perf_event *event, const struct perf_sample *sample)
{
	struct perfx_sample_read_block block;

	if (!dump_trace || !evsel || !decode_group_read(session, evsel, event, &block))
		return false;
	dump_group_read(evsel, event, &block, sample->id);
	return true;
}

void sample_read__dump_periods(struct perf_session *session, const struct evsel *evsel)
{
	struct sample_read_state *state = active_state(session);

	if (!dump_trace || !state || !(evsel->core.attr.sample_type & PERF_SAMPLE_READ))
		return;
	for (size_t i = 0; i < state->block.nr; i++)
		printf("..... id %016" PRI_lx64 ", period %" PRI_lu64 "\n",
		       state->block.counts[i].id, state->block.counts[i].period);
}

size_t sample_read__fprintf_total(union perf_event *event, FILE *fp)
{
	struct perfx_sample_read_total total;

	if (perfx_sample_read_decode_total(event, &total) <= 0)
		return fprintf(fp, "... unknown type\n");
	if (!total.known)
		return fprintf(fp, "... total: unknown\n");
	return fprintf(fp, "... total: %" PRI_lu64 "\n", total.count);
}
