/* SPDX-License-Identifier: GPL-2.0 */
/* Input from a pipe, for readers that must look ahead or seek. */
#ifndef __PERF_DATA_SPOOL_H
#define __PERF_DATA_SPOOL_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_data;
struct perf_pipe_file_header;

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

/* Skips the payload of a record in a pipe, or what there is of it. Does nothing for a file. */
void perf_data__skip_payload(struct perf_data *data, u64 size);

#endif /* __PERF_DATA_SPOOL_H */
