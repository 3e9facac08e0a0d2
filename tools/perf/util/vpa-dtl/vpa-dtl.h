/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The dispatch trace log of POWER's vpa_dtl PMU: what the rest of perf calls.
 * The hooks do nothing for a session that has no such trace.
 */
#ifndef __PERF_VPA_DTL_H
#define __PERF_VPA_DTL_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>
#include <perfx/vpa-dtl/vpa-dtl.h>

#include "util/compat/base.h"
#include "util/event.h"

#define VPA_DTL_PMU_NAME "vpa_dtl"

/* The private words of PERF_RECORD_AUXTRACE_INFO. */
enum {
	/* Other versions of perf leave it 0. */
	VPA_DTL_PMU_TYPE,
	VPA_DTL_AUXTRACE_PRIV_MAX,
};

struct auxtrace_record;
struct evlist;
struct perf_session;

/* Scripts expect the bare entry, without the pad that perf inject adds. */
static inline u32 vpa_dtl__raw_size(const struct perf_event_attr *attr, u32 size)
{
	bool is_entry = attr->type == PERF_TYPE_SYNTH && attr->config == PERF_SYNTH_POWERPC_VPA_DTL;

	return is_entry && size > PERFX_DTL_ENTRY_SIZE ? PERFX_DTL_ENTRY_SIZE : size;
}

#ifdef HAVE_AUXTRACE_SUPPORT

/* Returns NULL, with *@err 0, if no event belongs to the PMU. */
struct auxtrace_record *vpa_dtl__recording_init(struct evlist *evlist, int *err);

/*
 * Called between a file's attributes and its features. If the file is cut short
 * or damaged, narrows its header to the records and features that are whole.
 */
int vpa_dtl__read_header(struct perf_session *session);

/* Called at PERF_RECORD_AUXTRACE_INFO: opens the trace, unless its header has. */
int vpa_dtl__open(struct perf_session *session);

/* Sends the entries of an open trace to a summary or a timeline, and not to the tool. */
int vpa_dtl__start(struct perf_session *session, struct perfx_dtl_request *request);

int vpa_dtl__process_auxtrace_info(union perf_event *event, struct perf_session *session);

/* Called for each record in the order of the file. Returns true if it need not be queued. */
bool vpa_dtl__preview_event(struct perf_session *session, union perf_event *event);

/* Whether all valid records of a pipe have been read, and the rest is damaged or cut short. */
bool vpa_dtl__pipe_at_valid_end(struct perf_session *session);

/* Reading ended with @err. If an invalid record caused that, delivers the remaining entries. */
int vpa_dtl__salvage(struct perf_session *session, int err);

/* Makes the session's first and last sample times include the entries. */
void vpa_dtl__widen_time_range(struct perf_session *session);

#else

static inline int vpa_dtl__read_header(struct perf_session *session __maybe_unused)
{
	return 0;
}

static inline bool vpa_dtl__preview_event(struct perf_session *session __maybe_unused,
					  union perf_event *event __maybe_unused)
{
	return false;
}

static inline bool vpa_dtl__pipe_at_valid_end(struct perf_session *session __maybe_unused)
{
	return false;
}

static inline int vpa_dtl__salvage(struct perf_session *session __maybe_unused, int err)
{
	return err;
}

static inline void vpa_dtl__widen_time_range(struct perf_session *session __maybe_unused)
{
}

#endif /* HAVE_AUXTRACE_SUPPORT */
#endif /* __PERF_VPA_DTL_H */
