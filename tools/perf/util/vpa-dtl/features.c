// SPDX-License-Identifier: GPL-2.0
/* Doing without the features of a file that is cut short. */
#include <byteswap.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitmap.h>

#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "internal.h"

/* More than any ring buffer that 'perf record -z' compresses by default. */
#define ASSUMED_COMP_MMAP_LEN (16 << 20)

static const char lost_format_name[] = "tracepoint without a format";

static bool section_is_whole(struct perf_session *session, int index)
{
	struct perf_header *header = &session->header;
	u64 size = session->data->file.size;
	struct perf_file_section section;

	/* The size stays 0, and no feature is written, if perf record is killed. */
	if (!header->data_size ||
	    pread(perf_data__fd(session->data), &section, sizeof(section),
		  header->feat_offset + index * sizeof(section)) != sizeof(section))
		return false;

	if (header->needs_swap) {
		section.offset = bswap_64(section.offset);
		section.size = bswap_64(section.size);
	}
	return section.offset <= size && section.size <= size - section.offset;
}

/* A section is found by its rank, so all that follow a missing one must go as well. */
static bool forget_missing_features(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	bool missing = !header->data_size;
	int feat, index = 0;

	for_each_set_bit(feat, header->adds_features, HEADER_LAST_FEATURE) {
		missing = missing || !section_is_whole(session, index++);
		if (missing)
			perf_header__clear_feat(header, feat);
	}
	return missing;
}

static void make_do_without_features(struct vpa_dtl *dtl)
{
	struct perf_header *header = &dtl->session->header;
	struct evsel *evsel;

	if (!perf_header__has_feat(header, HEADER_NRCPUS))
		header->env.nr_cpus_avail = MAX_NR_CPUS;
	if (!perf_header__has_feat(header, HEADER_COMPRESSED))
		header->env.comp_mmap_len = ASSUMED_COMP_MMAP_LEN;
	if (perf_header__has_feat(header, HEADER_TRACING_DATA))
		return;

	/* Every command assumes that a tracepoint has its format. */
	evlist__for_each_entry(dtl->session->evlist, evsel) {
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		evsel->core.attr.type = PERF_TYPE_SOFTWARE;
		evsel->core.attr.config = PERF_COUNT_SW_DUMMY;
		evsel->name = evsel->name ?: strdup(lost_format_name);
		dtl->lost_formats = true;
	}
}

bool vpa_dtl__drop_cut_features(struct vpa_dtl *dtl)
{
	bool cut = forget_missing_features(dtl->session);

	if (cut)
		make_do_without_features(dtl);
	return cut;
}

bool vpa_dtl__is_unreadable(struct vpa_dtl *dtl, const struct perf_sample *sample)
{
	struct evsel *evsel;

	if (!dtl->lost_formats)
		return false;
	evsel = evlist__id2evsel(dtl->session->evlist, sample->id);
	return evsel && evsel__is_dummy_event(evsel);
}
