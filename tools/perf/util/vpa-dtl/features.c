// SPDX-License-Identifier: GPL-2.0
/* Applies the library's recovery of a file that is cut short to the session's header. */
#include <string.h>
#include <linux/bitmap.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "internal.h"

void vpa_dtl__describe_features(struct perf_session *session, struct perfx_dtl_file *file)
{
	struct evsel *evsel;
	int feat;

	for_each_set_bit(feat, session->header.adds_features, HEADER_LAST_FEATURE)
		file->features |= 1ULL << feat;
	evlist__for_each_entry(session->evlist, evsel)
		file->has_tracepoints |= evsel->core.attr.type == PERF_TYPE_TRACEPOINT;
}

void vpa_dtl__recover(struct perf_session *session, const struct perfx_dtl_recovery *recovery)
{
	struct perf_header *header = &session->header;
	struct evsel *evsel;

	header->data_size = recovery->valid_end - header->data_offset;
	for (int feat = 0; feat < HEADER_LAST_FEATURE; feat++) {
		if (recovery->lost_features >> feat & 1)
			perf_header__clear_feat(header, feat);
	}
	if (recovery->assume_max_cpus)
		header->env.nr_cpus_avail = MAX_NR_CPUS;
	if (recovery->comp_mmap_len)
		header->env.comp_mmap_len = recovery->comp_mmap_len;

	/* Every command assumes that a tracepoint has its format, so these become dummy events. */
	evlist__for_each_entry(session->evlist, evsel) {
		if (!recovery->skip_tracepoints || evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		evsel->core.attr.type = PERF_TYPE_SOFTWARE;
		evsel->core.attr.config = PERF_COUNT_SW_DUMMY;
		evsel->name = evsel->name ?: strdup("tracepoint without a format");
	}
}

bool vpa_dtl__is_unreadable(struct vpa_dtl *dtl, const struct perf_sample *sample)
{
	struct evsel *evsel;

	if (!perfx_dtl_trace__recovery(dtl->trace)->skip_tracepoints)
		return false;
	evsel = evlist__id2evsel(dtl->session->evlist, sample->id);
	return evsel && evsel__is_dummy_event(evsel);
}
