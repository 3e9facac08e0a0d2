// SPDX-License-Identifier: GPL-2.0
/* perf record: keeps each event's total in the recording, and says how much the periods cover. */
#include <internal/xyarray.h>
#include <perf/threadmap.h>
#include <stdio.h>
#include <string.h>

#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "exits.h"
#include "format.h"
#include "recorder.h"

/* Where the kernel may lose samples in silence, only a total shows the loss. */
static bool keeps_total(const struct sample_read_recorder *recorder, struct evsel *evsel)
{
	bool at_risk = recorder->shared_rings && evsel->core.attr.inherit_stat &&
		       !evsel__is_dummy_event(evsel);

	return evsel->core.ids && evsel->core.fd && (evsel__has_read(evsel) || at_risk);
}

static bool read_total(struct evsel *evsel, __u64 *total, bool *lost)
{
	u64 read_format = evsel->core.attr.read_format;
	struct xyarray *fds = evsel->core.fd;
	bool open = false;

	*total = 0;
	for (int cpu = 0; cpu < xyarray__max_x(fds); cpu++) {
		for (int thread = 0; thread < perf_thread_map__nr(evsel->core.threads); thread++) {
			int *fd = xyarray__entry(fds, cpu, thread);
			struct perfx_sample_read_count count;

			if (!fd || *fd < 0)
				continue;
			if (!perfx_sample_read_read_count(*fd, read_format, &count))
				return false;
			*total += count.value;
			*lost |= count.lost != 0;
			open = true;
		}
	}
	return open;
}

void sample_read_recorder__end_file(struct sample_read_recorder *recorder, u64 *written)
{
	struct perfx_sample_read_coverage *sofar;
	struct evsel *evsel;

	if (!recorder->totals || sample_read_recorder__flush_exits(recorder, written))
		return;
	sofar = recorder->totals;
	evlist__for_each_entry(recorder->evlist, evsel) {
		struct perfx_sample_read_total total = { .shared_rings = recorder->shared_rings };
		struct perfx_sample_read_coverage before = *sofar;
		__u64 record[PERFX_SAMPLE_READ_TOTAL_WORDS];

		if (!keeps_total(recorder, evsel))
			continue;
		sofar->known = read_total(evsel, &sofar->total, &recorder->lost);
		/* Each file has what was counted since the last one ended. */
		total.id = evsel->core.id[0];
		total.known = sofar->known && (before.known || !recorder->files);
		total.count = sofar->total - before.total;
		sofar++;
		perfx_sample_read_encode_total(&total, record);
		if (perf_data__write(recorder->data, record, sizeof(record)) < 0) {
			pr_err("failed to write perf data, error: %m\n");
			return;
		}
		*written += sizeof(record);
	}
	recorder->files++;
}

void sample_read_recorder__print_coverage(struct sample_read_recorder *recorder)
{
	struct perfx_sample_read_coverage_facts facts = {
		.lost		= recorder->lost,
		.shared_rings	= recorder->shared_rings,
	};
	struct perfx_sample_read_coverage *events = recorder->totals;
	const char *line, *end;
	struct evsel *evsel;
	size_t nr = 0;

	if (quiet || !recorder->files)
		return;
	evlist__for_each_entry(recorder->evlist, evsel) {
		if (!keeps_total(recorder, evsel))
			continue;
		if (!evsel__has_read(evsel) || !recorder->writer ||
		    perfx_sample_read_writer__periods(recorder->writer, (__u64 *)evsel->core.id,
						      evsel->core.ids, &events[nr].periods)) {
			fputs("[ perf record: 'perf report' says how much the periods cover ]\n",
			      stderr);
			return;
		}
		events[nr++].name = evsel__name(evsel);
		facts.final_counts |= evsel->core.attr.inherit_stat;
	}
	if (!nr)
		return;
	fprintf(stderr, "[ perf record: Periods cover %s ]\n",
		perfx_sample_read_coverage_summary(events, nr) ?: "an unknown share");
	line = perfx_sample_read_coverage_advice(events, nr, &facts) ?: "";
	for (; (end = strchr(line, '\n')); line = end + 1)
		fprintf(stderr, "[ perf record: %.*s ]\n", (int)(end - line), line);
}
