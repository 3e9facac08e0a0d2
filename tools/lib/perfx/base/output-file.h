/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An output file that is written piece by piece and appears in one step, so
 * that a failure or an interrupt leaves the old file as it was. An old file's
 * permissions are kept, and a symbolic link is followed. A device or a pipe is
 * written to directly. Failures are reported as error.h says.
 */
#ifndef PERFX_OUTPUT_FILE_H
#define PERFX_OUTPUT_FILE_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perfx_output_file;

/* Fails if @output is the file @recording, where "-" is standard input. @output may be NULL. */
int perfx_check_output(const char *output, const char *recording);

/* Fails if @path cannot be written. */
struct perfx_output_file *perfx_output_file__new(const char *path);
FILE *perfx_output_file__stream(struct perfx_output_file *file);
/* Puts what was written in the old file's place. What is written later is added to it. */
int perfx_output_file__commit(struct perfx_output_file *file);
/* Closes the stream, and drops what was not committed. @file may be NULL. */
void perfx_output_file__delete(struct perfx_output_file *file);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_OUTPUT_FILE_H */
