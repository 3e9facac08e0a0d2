// SPDX-License-Identifier: GPL-2.0
/* Describes a session's input to the library, and opens the trace in it. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/session.h"
#include "util/session-pages.h"
#include "util/tool.h"
#include "internal.h"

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
		file.begin = perf_data__position(session->data);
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

static void describe_event(struct perfx_dtl_file *file, const struct perf_event_attr *attr)
{
	u64 period = attr->freq ? NSEC_PER_SEC / (attr->sample_freq ?: 1) : attr->sample_period;

	file->other_clock = attr->use_clockid;
	file->event_config = attr->config;
	/* The driver polls no more often than this. */
	file->poll_period = max_t(u64, period, NSEC_PER_MSEC);
	locate_sample_id(file, attr);
}

/* @info is the PERF_RECORD_AUXTRACE_INFO of a pipe, or NULL. */
struct perfx_dtl_trace *vpa_dtl__open_input(struct vpa_dtl *dtl, const union perf_event *info,
					    bool live)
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
	if (live && perf_data__is_open_pipe(session->data)) {
		dtl->spool = perf_data_spool__new(session->data);
		if (!dtl->spool)
			return NULL;
	} else if (is_pipe && perf_data__make_seekable(session->data)) {
		return NULL;
	}

	dtl->pmu_evsel = find_pmu_evsel(session->evlist);
	file = locate_records(session);
	file.is_growing = dtl->spool;
	if (info && info->header.size > sizeof(info->auxtrace_info))
		memcpy(file.info, info->auxtrace_info.priv,
		       min(sizeof(file.info), info->header.size - sizeof(info->auxtrace_info)));
	describe_event(&file, &dtl->pmu_evsel->core.attr);
	vpa_dtl__describe_features(session, &file);

	trace = perfx_dtl_trace__new(&file);
	if (!trace)
		pr_err("Cannot read the dispatch trace: %s\n", perfx_last_error());
	else if (!is_pipe && perfx_dtl_trace__recovery(trace)->is_needed)
		vpa_dtl__recover(session, perfx_dtl_trace__recovery(trace));
	return trace;
}

void vpa_dtl__describe_machine(struct vpa_dtl *dtl, struct perfx_dtl_view *view)
{
	const struct perf_env *env = &dtl->session->header.env;

	view->host = env->hostname;
	if (!view->threads_per_core)
		view->threads_per_core = perfx_dtl_threads_per_core(env->sibling_threads,
								    env->nr_sibling_threads,
								    env->nr_cpus_avail);
}

/* Only PERF_RECORD_ID_INDEX tells on which CPUs the event was open. */
int vpa_dtl__add_traced_cpus(struct vpa_dtl *dtl)
{
	const struct perf_evsel *pmu = &dtl->pmu_evsel->core;
	struct evlist *evlist = dtl->session->evlist;
	int err = 0;

	if (dtl->session->tool->id_index != perf_event__process_id_index ||
	    !evlist__stats(evlist)->nr_events[PERF_RECORD_ID_INDEX])
		return 0;

	for (u32 i = 0; !err && i < pmu->ids; i++) {
		struct perf_sample_id *sid = evlist__id2sid(evlist, pmu->id[i]);

		if (sid)
			err = perfx_dtl_trace__add_cpu(dtl->trace, sid->cpu.cpu);
	}
	return err;
}

/*
 * Reading a record faults in the trace data around it, so memory would grow with the
 * trace. Of a file in the other byte order, only that data can be released.
 */
void vpa_dtl__release_input(struct vpa_dtl *dtl, const union perf_event *event)
{
	if (dtl->session->header.needs_swap)
		perf_session__release_bytes(dtl->session, (const void *)event + event->header.size,
					    event->auxtrace.size);
	else
		perf_session__release_before(dtl->session, event, &dtl->released);
}
