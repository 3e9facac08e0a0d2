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
#include <perfx/vpa-dtl/entry-json.h>
#include <perfx/vpa-dtl/vpa-dtl.h>

#include "util/compat/base.h"
#include "util/event.h"
#include "util/sample.h"

#define VPA_DTL_PMU_NAME "vpa_dtl"

struct auxtrace_record;
struct evlist;
struct evsel;
struct perf_session;

static inline bool vpa_dtl__has_entries(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SYNTH && attr->config == PERF_SYNTH_POWERPC_VPA_DTL;
}

/* Scripts expect the bare entry, without the pad that perf inject adds. */
static inline u32 vpa_dtl__raw_size(const struct perf_event_attr *attr, u32 size)
{
	return vpa_dtl__has_entries(attr) && size > PERFX_DTL_ENTRY_SIZE ? PERFX_DTL_ENTRY_SIZE :
									   size;
}

/* If @sample is an entry, prints its fields as JSON members that each follow @before. */
static inline void vpa_dtl__fprintf_json(const struct perf_event_attr *attr,
					 const struct perf_sample *sample, const char *before,
					 FILE *out)
{
	if (vpa_dtl__has_entries(attr))
		perfx_dtl_entry__fprintf_json(sample->raw_data, sample->raw_size, before, out);
}

#ifdef HAVE_AUXTRACE_SUPPORT

/* Returns NULL, with *@err 0, if no event belongs to the PMU. */
struct auxtrace_record *vpa_dtl__recording_init(struct evlist *evlist, u64 (*read_timebase)(void),
						int *err);

/* -D will enable the events this many times. */
void vpa_dtl__plan_enables(size_t count);

/* Called before @evsel is enabled on a CPU. False, having said why, if that must not be done. */
bool vpa_dtl__may_enable(struct evsel *evsel, int cpu_map_idx);

/* The ms for which perf record may leave its rings unread, or -1 for no limit. */
int vpa_dtl__read_timeout(struct auxtrace_record *itr, bool is_pipe);

/*
 * Called between a file's attributes and its features. If the file is cut short
 * or damaged, narrows its header to the records and features that are whole.
 */
int vpa_dtl__read_header(struct perf_session *session);

/*
 * Called at PERF_RECORD_AUXTRACE_INFO, which is @event: opens the trace, unless its header
 * has. If @live, a pipe is decoded as it comes, and is otherwise first read to its end.
 */
int vpa_dtl__open_announced(struct perf_session *session, union perf_event *event, bool live);

/* Sends the entries of an open trace to a summary or a timeline, and not to the tool. */
int vpa_dtl__start(struct perf_session *session, struct perfx_dtl_request *request);

int vpa_dtl__process_auxtrace_info(union perf_event *event, struct perf_session *session);

/* Called for each record in the order of the file. Returns true if it need not be queued. */
bool vpa_dtl__preview_event(struct perf_session *session, union perf_event *event);

/*
 * Whether all valid records of a pipe have been read, and the rest is damaged or cut
 * short. If the pipe is decoded as it comes, waits until it has more or has ended.
 */
bool vpa_dtl__pipe_at_valid_end(struct perf_session *session);

/* Reading ended with @err. If an invalid record caused that, delivers the remaining entries. */
int vpa_dtl__salvage(struct perf_session *session, int err);

/* Makes the session's first and last sample times include the entries. */
void vpa_dtl__widen_time_range(struct perf_session *session);

/* Turns the times of day in @times, from --time, into seconds. Returns 0, or has said why not. */
int vpa_dtl__convert_times(struct perf_session *session, const char **times);

#else

static inline void vpa_dtl__plan_enables(size_t count __maybe_unused)
{
}

static inline bool vpa_dtl__may_enable(struct evsel *evsel __maybe_unused,
				       int cpu_map_idx __maybe_unused)
{
	return true;
}

static inline int vpa_dtl__read_timeout(struct auxtrace_record *itr __maybe_unused,
					bool is_pipe __maybe_unused)
{
	return -1;
}

static inline int vpa_dtl__convert_times(struct perf_session *session __maybe_unused,
					 const char **times __maybe_unused)
{
	return 0;
}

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
