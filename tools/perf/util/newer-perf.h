/* SPDX-License-Identifier: GPL-2.0 */
/* What newer versions of perf write, brought into the forms that this one knows. */
#ifndef __PERF_NEWER_PERF_H
#define __PERF_NEWER_PERF_H

#include <stdbool.h>
#include <stddef.h>

struct perf_event_attr;
union perf_event;

/* PERF_RECORD_COMPRESSED with an explicit length, so that it can be padded to 8 bytes. */
#define PERF_RECORD_COMPRESSED2 83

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

/* A PERF_RECORD_COMPRESSED with the same payload, for the caller to free. NULL if damaged. */
union perf_event *perf_event__from_compressed2(const union perf_event *event, bool needs_swap);

#endif /* __PERF_NEWER_PERF_H */
