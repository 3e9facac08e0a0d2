/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VPA_DTL_INTERNAL_H
#define __PERF_VPA_DTL_INTERNAL_H

#include <perfx/base/error.h>

#include "util/compat/base.h"
#include "util/auxtrace.h"
#include "vpa-dtl.h"

struct evsel;
struct perf_data_spool;

struct vpa_dtl {
	struct auxtrace auxtrace;
	struct perf_session *session;
	struct perfx_dtl_trace *trace;

	/* The PMU's event, sched:sched_switch if it can be read, and the synthesized event. */
	struct evsel *pmu_evsel;
	struct evsel *switch_evsel;
	struct evsel *synth_evsel;
	/* The record that 'perf inject' writes. */
	union perf_event *synth_event;

	/* A pass over the entries is in progress; a call of the library has failed. */
	bool running;
	bool failed;
	/* The entries do not go to the tool, whose errors may be any. */
	bool has_own_output;
	u32 rounds;
	/* The copy of a pipe that is decoded as it comes, and the error that has ended it. */
	struct perf_data_spool *spool;
	int pipe_error;
	/* The sample that the tool was given last, and whether it came from the queue. */
	const union perf_event *tools_sample;
	bool sample_was_queued;
	/* The pages of the file's mapping have been released up to this address. */
	const void *released;
};

/* features.c */
void vpa_dtl__describe_features(struct perf_session *session, struct perfx_dtl_file *file);
void vpa_dtl__recover(struct perf_session *session, const struct perfx_dtl_recovery *recovery);
bool vpa_dtl__is_unreadable(struct vpa_dtl *dtl, const struct perf_sample *sample);

/* input.c */
struct perfx_dtl_trace *vpa_dtl__open_input(struct vpa_dtl *dtl, const union perf_event *info,
					    bool live);
void vpa_dtl__describe_machine(struct vpa_dtl *dtl, struct perfx_dtl_view *view);
int vpa_dtl__add_traced_cpus(struct vpa_dtl *dtl);
bool vpa_dtl__file_has_trace(struct perf_session *session);
void vpa_dtl__release_input(struct vpa_dtl *dtl, const union perf_event *event);

/* samples.c */
int vpa_dtl__synth_attr(struct vpa_dtl *dtl);
int vpa_dtl__deliver(void *context, const struct perfx_dtl_sample *entry);

/* tasks.c */
struct perfx_dtl_callbacks vpa_dtl__callbacks(struct vpa_dtl *dtl);
enum perfx_dtl_tracking vpa_dtl__find_tracking(struct vpa_dtl *dtl);
int vpa_dtl__name_unknown_task(struct vpa_dtl *dtl);
struct perfx_dtl_task vpa_dtl__task_before(const union perf_event *event,
					   const struct perf_sample *sample);
struct perfx_dtl_task vpa_dtl__task_after(struct vpa_dtl *dtl, const union perf_event *event,
					  struct perf_sample *sample);

#endif /* __PERF_VPA_DTL_INTERNAL_H */
