// SPDX-License-Identifier: GPL-2.0
/* Describes a session's input to the library, and opens the trace in it. */
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/session.h"
#include "internal.h"

#define RELEASE_STEP (2 << 20)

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

static struct perfx_dtl_file locate_records(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	struct perfx_dtl_file file = {
		.fd = perf_data__fd(session->data),
		.begin = header->data_offset,
		.end = header->data_size ? header->data_offset + header->data_size : 0,
		.is_pipe = perf_data__is_pipe(session->data),
		.swapped = header->needs_swap,
	};

	if (file.is_pipe)
		file.begin = lseek(file.fd, 0, SEEK_CUR);
	return file;
}

bool vpa_dtl__file_has_trace(struct perf_session *session)
{
	struct perfx_dtl_file file = locate_records(session);

	return perfx_dtl_file__has_trace(&file);
}

static void locate_sample_id(struct perfx_dtl_file *file, const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	if (!attr->sample_id_all || !(type & PERF_SAMPLE_TIME) || !(type & PERF_SAMPLE_CPU))
		return;

	file->cpu_from_end = sizeof(u64) * (1 + !!(type & PERF_SAMPLE_IDENTIFIER));
	file->time_from_end = file->cpu_from_end + sizeof(u64) *
			      (1 + !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID));
}

struct perfx_dtl_trace *vpa_dtl__open_input(struct vpa_dtl *dtl)
{
	struct perf_session *session = dtl->session;
	bool is_pipe = perf_data__is_pipe(session->data);
	struct perfx_dtl_trace *trace;
	struct perfx_dtl_file file;

	if (!evlist__nr_entries(session->evlist)) {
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
	vpa_dtl__describe_features(session, &file);

	trace = perfx_dtl_trace__new(&file);
	if (!trace)
		pr_err("Cannot read the dispatch trace: %s\n", perfx_last_error());
	else if (!is_pipe && perfx_dtl_trace__recovery(trace)->is_needed)
		vpa_dtl__recover(session, perfx_dtl_trace__recovery(trace));
	return trace;
}

/*
 * The session maps the whole file, and reading a record faults in the trace data around
 * it. Those pages are released here, or memory would grow with the trace.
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
