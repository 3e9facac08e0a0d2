/* SPDX-License-Identifier: GPL-2.0 */
/* The perf record that writes this machine's trace to a pipe, for perf dtl top and export. */
#ifndef __PERF_VPA_DTL_RECORDER_H
#define __PERF_VPA_DTL_RECORDER_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct vpa_dtl_recorder {
	/* perf record's main function. */
	int (*record)(int argc, const char **argv);
	/* All CPUs are recorded without a list, and for one second if @once. */
	const char *cpu_list;
	bool once;

	pid_t pid;
	/* What the recorder has printed, which is shown only if it fails. */
	FILE *messages;
};

/* Returns the descriptor of the pipe or, having said why, -errno. */
int vpa_dtl_recorder__start(struct vpa_dtl_recorder *recorder);

/* The pipe must have been closed. Returns 0 unless the recorder had failed by itself. */
int vpa_dtl_recorder__stop(struct vpa_dtl_recorder *recorder);

#endif /* __PERF_VPA_DTL_RECORDER_H */
