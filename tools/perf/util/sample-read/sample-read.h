/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the counter values in samples and READ records. The logic is in
 * tools/lib/perfx/sample-read. All of this does nothing for a session whose
 * events have no such values.
 */
#ifndef __PERF_SAMPLE_READ_H
#define __PERF_SAMPLE_READ_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct evsel;
struct perf_sample;
struct perf_session;
struct perf_tool;
union perf_event;

/* Adds the events that the session has gained since the last call. */
int sample_read__add_events(struct perf_session *session);
/* The same for a session that has just read its header. */
int sample_read__open(struct perf_session *session);
void sample_read__close(struct perf_session *session);

/* Sees every record as it is read, and refuses those with a bad read block. */
int sample_read__check(struct perf_session *session, union perf_event *event,
		       u64 file_offset, const char *file_path);
/* Notes that a pipe ended within the record at @file_offset. */
void sample_read__cut_short(struct perf_session *session, u64 file_offset);
/* Whether records are delivered in time order: raw values need that, even if @tool does not. */
bool sample_read__orders(const struct perf_session *session, const struct perf_tool *tool);

/*
 * Sees every kernel record as it is delivered. After it, the perf_sample_id of
 * each value in a sample holds the previous value of the sample's own thread.
 * When converting, it replaces *@event and @sample.
 */
int sample_read__account(struct perf_session *session, union perf_event **event,
			 struct perf_sample *sample);
/*
 * For tools that deliver samples themselves: gives @sample the id and period of
 * the next event that has advanced in it. *@pos starts at 0. NULL at the end.
 */
struct evsel *sample_read__next(struct perf_session *session, struct perf_sample *sample,
				size_t *pos);
/* Warns if the totals may be inexact. Returns @err, or else the error of a truncated pipe. */
int sample_read__finish(struct perf_session *session, int err);

#endif /* __PERF_SAMPLE_READ_H */
