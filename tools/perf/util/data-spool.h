/* SPDX-License-Identifier: GPL-2.0 */
/* Input from a pipe, for readers that must look ahead or seek. */
#ifndef __PERF_DATA_SPOOL_H
#define __PERF_DATA_SPOOL_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct perf_data;
struct perf_data_spool;
struct perf_file_section;
struct perf_pipe_file_header;
struct perf_session;
union perf_event;

/*
 * Unless @data is a file already, copies what is left of it to an unnamed file
 * in $TMPDIR and reads on from there. Returns 0 or, having said why, -errno.
 */
int perf_data__make_seekable(struct perf_data *data);

/*
 * @header came through the pipe @data. If it is the start of a file's header,
 * as with 'cat perf.data |', turns @data into that file.
 */
int perf_data__spool_if_file(struct perf_data *data, const struct perf_pipe_file_header *header,
			     bool needs_swap);

bool perf_data__stdin_is_pipe(void);

/* Whether more of @data may still be written, as to a pipe or a socket. */
bool perf_data__is_open_pipe(struct perf_data *data);

/*
 * From now on, @data reads from an unnamed file in $TMPDIR, to which the pipe is
 * copied piece by piece. Returns NULL, having said why, if that fails.
 */
struct perf_data_spool *perf_data_spool__new(struct perf_data *data);
void perf_data_spool__delete(struct perf_data_spool *spool);
int perf_data_spool__pipe_fd(struct perf_data_spool *spool);
/* Waits for the next piece. Returns its size, 0 at the end or, having said why, -errno. */
ssize_t perf_data_spool__fill(struct perf_data_spool *spool);
/* Gives back the space of all that comes before @offset. */
void perf_data_spool__release(struct perf_data_spool *spool, u64 offset);

/* This process writes the pipe, and is passed any interrupt. */
void perf_data__set_writer(pid_t pid);

/* The offset of the next byte that @data will give. */
u64 perf_data__position(struct perf_data *data);

/* For perf inject, after it has written @event: passes on what the next reader is waiting for. */
void perf_data__flush_after(struct perf_data *output, const union perf_event *event);

/*
 * If a pipe's tracing data goes to the file @output, it becomes a feature there. Then this
 * notes its size among the input's @sections, and returns true.
 */
bool perf_session__keep_tracing_data(struct perf_session *session, const union perf_event *event,
				     struct perf_data *output, struct perf_file_section *sections);
/* perf_event__process_tracing_data() for an input that may use stdio, which it does not know. */
int perf_session__process_tracing_payload(struct perf_session *session, union perf_event *event);
/* The descriptor of a file's features; for a pipe, that of its last tracing data. */
int perf_data__features_fd(struct perf_data *data);

/* Skips the payload of a record in a pipe, or what there is of it. Does nothing for a file. */
void perf_data__skip_payload(struct perf_data *data, u64 size);

#endif /* __PERF_DATA_SPOOL_H */
