/* SPDX-License-Identifier: GPL-2.0 */
/* Converts what newer versions of perf write into the forms that this version knows. */
#ifndef __PERF_NEWER_PERF_H
#define __PERF_NEWER_PERF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "base.h"

struct machine;
struct perf_event_attr;
struct perf_sample;
struct perf_session;
struct perf_tool;
union perf_event;

/*
 * @fd is just past the known part of @attr, which takes @size bytes in the file.
 * Reads the rest and corrects attr->size. Returns -1, with errno set, unless the
 * rest is all zero: a set field may change the layout of the samples.
 */
int perf_event_attr__read_extension(struct perf_event_attr *attr, size_t size, int fd,
				    bool needs_swap);

/*
 * The same for @attr, a copy from the PERF_RECORD_HEADER_ATTR @event, but with a
 * warning only, since a pipe cannot be read again by another tool.
 */
void perf_event_attr__drop_extension(struct perf_event_attr *attr, const union perf_event *event);

/* Whether a PERF_RECORD_HEADER_FEATURE is the last. Its id depends on the writer's version. */
bool perf_event__ends_features(const union perf_event *event);

typedef s64 process_record_t(struct perf_session *session, union perf_event *event,
			     u64 file_offset, const char *file_path);

/* Hands @process a PERF_RECORD_COMPRESSED with the payload of @event. */
s64 perf_session__process_compressed2(struct perf_session *session, union perf_event *event,
				      u64 file_offset, const char *file_path,
				      process_record_t *process);

/* Handles a PERF_RECORD_CALLCHAIN_DEFERRED that is not joined to its samples. */
int perf_tool__process_deferred_chain(const struct perf_tool *tool, union perf_event *event,
				      struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_NEWER_PERF_H */
