/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VPA_DTL_INTERNAL_H
#define __PERF_VPA_DTL_INTERNAL_H

#include "util/compat/older-perf.h"
#include "util/auxtrace.h"
#include "vpa-dtl.h"

struct evsel;

struct vpa_dtl {
	struct auxtrace auxtrace;
	struct perf_session *session;
	struct vpa_dtl_trace *trace;

	/* The PMU's event, sched:sched_switch if it can be read, and the synthesized event. */
	struct evsel *pmu_evsel;
	struct evsel *switch_evsel;
	struct evsel *synth_evsel;
	/* The record that 'perf inject' writes. */
	union perf_event *synth_event;

	/* Entries are being handled; and handling one, or the output, has failed. */
	bool running;
	bool failed;
	/* Some tracepoints' formats were in the part of the file that is missing. */
	bool lost_formats;
	u32 rounds;
	/* How far the file's mapping has been given back. */
	const void *released;
};

/* features.c */
bool vpa_dtl__drop_cut_features(struct vpa_dtl *dtl);
bool vpa_dtl__is_unreadable(struct vpa_dtl *dtl, const struct perf_sample *sample);

/* input.c */
struct vpa_dtl_trace *vpa_dtl__open_input(struct vpa_dtl *dtl);
bool vpa_dtl__file_has_trace(struct perf_session *session);
void vpa_dtl__release_input(struct vpa_dtl *dtl, const union perf_event *event);

/* samples.c */
int vpa_dtl__synth_attr(struct vpa_dtl *dtl);
int vpa_dtl__deliver(void *context, const struct vpa_dtl_sample *entry);

/* tasks.c */
struct vpa_dtl_host vpa_dtl__host(struct vpa_dtl *dtl);
enum vpa_dtl_evidence vpa_dtl__find_evidence(struct vpa_dtl *dtl);
int vpa_dtl__name_unknown_task(struct vpa_dtl *dtl);
struct vpa_dtl_task vpa_dtl__task_before(const union perf_event *event,
					 const struct perf_sample *sample);
struct vpa_dtl_task vpa_dtl__task_after(struct vpa_dtl *dtl, const union perf_event *event,
					struct perf_sample *sample);

#endif /* __PERF_VPA_DTL_INTERNAL_H */
