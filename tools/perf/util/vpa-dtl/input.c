// SPDX-License-Identifier: GPL-2.0
/* Where the trace's bytes are, and what is left of a file that is cut short. */
#include <byteswap.h>
#include <string.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "internal.h"

#define RELEASE_STEP (2 << 20)
/* More than any ring buffer that 'perf record -z' compresses by default. */
#define ASSUMED_COMP_MMAP_LEN (16 << 20)

static const char lost_format_name[] = "tracepoint without a format";

/* perf record moves the PMU's event, with its group, to the front. */
static struct evsel *find_pmu_evsel(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type >= PERF_TYPE_MAX)
			return evsel;
	}
	return evlist__first(evlist);
}

static struct vpa_dtl_file locate_records(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	struct vpa_dtl_file file = {
		.fd = perf_data__fd(session->data),
		.begin = header->data_offset,
		.end = header->data_size ? header->data_offset + header->data_size : 0,
		.swapped = header->needs_swap,
	};

	if (perf_data__is_pipe(session->data))
		file.begin = lseek(file.fd, 0, SEEK_CUR);
	return file;
}

bool vpa_dtl__file_has_trace(struct perf_session *session)
{
	struct vpa_dtl_file file = locate_records(session);

	return vpa_dtl_file__has_trace(&file);
}

static void locate_sample_id(struct vpa_dtl_file *file, const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	if (!attr->sample_id_all || !(type & PERF_SAMPLE_TIME) || !(type & PERF_SAMPLE_CPU))
		return;

	file->cpu_from_end = sizeof(u64) * (1 + !!(type & PERF_SAMPLE_IDENTIFIER));
	file->time_from_end = file->cpu_from_end + sizeof(u64) *
			      (1 + !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID));
}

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

bool vpa_dtl__is_unreadable(struct vpa_dtl *dtl, const struct perf_sample *sample)
{
	struct evsel *evsel;

	if (!dtl->lost_formats)
		return false;
	evsel = evlist__id2evsel(dtl->session->evlist, sample->id);
	return evsel && evsel__is_dummy_event(evsel);
}

struct vpa_dtl_trace *vpa_dtl__open_input(struct vpa_dtl *dtl)
{
	struct perf_session *session = dtl->session;
	bool is_pipe = perf_data__is_pipe(session->data);
	struct vpa_dtl_trace *trace;
	struct vpa_dtl_file file;
	u64 sound_end;

	if (!session->evlist->core.nr_entries) {
		pr_err("The dispatch trace has no event: the recording is damaged.\n");
		return NULL;
	}
	/* Entries reach a pipe long after the other records of their time. */
	if (is_pipe && perf_data__make_seekable(session->data))
		return NULL;

	dtl->pmu_evsel = find_pmu_evsel(session->evlist);
	file = locate_records(session);
	file.other_clock = dtl->pmu_evsel->core.attr.use_clockid;
	locate_sample_id(&file, &dtl->pmu_evsel->core.attr);
	if (!is_pipe && forget_missing_features(session)) {
		make_do_without_features(dtl);
		file.features_cut = true;
		file.formats_cut = dtl->lost_formats;
	}

	trace = vpa_dtl_trace__open(&file);
	if (!trace)
		pr_err("Cannot read the dispatch trace: %m\n");
	else if (!is_pipe && vpa_dtl_trace__is_broken(trace, &sound_end))
		session->header.data_size = sound_end - file.begin;
	return trace;
}

/*
 * The session maps the whole file, and looking at a record brings in the trace
 * around it. Give those pages back, or memory would grow with the trace.
 */
void vpa_dtl__release_input(struct vpa_dtl *dtl, const union perf_event *event)
{
	struct perf_session *session = dtl->session;
	unsigned long begin = (unsigned long)session->one_mmap_addr, end = (unsigned long)event;
	u64 mapped = session->header.data_offset + session->header.data_size -
		     session->one_mmap_offset;

	if (!session->one_mmap || end < begin || event->auxtrace.size > mapped ||
	    end - begin + event->header.size > mapped - event->auxtrace.size)
		return;

	if (session->header.needs_swap) {
		/* Records have been swapped in place, and may still be queued. */
		begin = end + event->header.size;
		end = begin + event->auxtrace.size;
	} else if ((const void *)event < dtl->released + RELEASE_STEP) {
		return;
	}
	dtl->released = event;
	begin = PERF_ALIGN(begin, (unsigned long)page_size);
	if (end >= begin + page_size)
		madvise((void *)begin, (end - begin) / page_size * page_size, MADV_DONTNEED);
}
