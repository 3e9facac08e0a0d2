/* SPDX-License-Identifier: GPL-2.0 */
/* perf record -s: getting the final counts of threads from a kernel that has faults there. */
#ifndef __PERF_SAMPLE_READ_EXITS_H
#define __PERF_SAMPLE_READ_EXITS_H

#include <linux/types.h>
#include <stdbool.h>

struct evsel;
struct sample_read_recorder;

bool evsel__has_final_counts(const struct evsel *evsel);

/* Before the events are opened: arranges to avoid the kernel's faults, or else warns of them. */
void sample_read_recorder__prepare_exits(struct sample_read_recorder *recorder);
/* After they are mapped. */
void sample_read_recorder__start_exits(struct sample_read_recorder *recorder);
/* Writes the final counts so far, and a LOST record if some are missing. */
int sample_read_recorder__flush_exits(struct sample_read_recorder *recorder, u64 *written);

#endif /* __PERF_SAMPLE_READ_EXITS_H */
