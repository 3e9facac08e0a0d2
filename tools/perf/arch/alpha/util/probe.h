/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the running kernel can do, found by trying it once. A kernel that lets
 * this user open no event at all is taken to lack nothing.
 */
#ifndef __PERF_ALPHA_PROBE_H
#define __PERF_ALPHA_PROBE_H

#include <stdbool.h>
#include <linux/types.h>

/* The registers that samples can hold, as a mask. */
u64 alpha_kernel_sample_regs(void);

/* A kernel without an unwinder takes PERF_SAMPLE_CALLCHAIN, and leaves the chains empty. */
bool alpha_kernel_has_callchains(void);

/* Any kernel opens alignment-faults and emulation-faults. One that never raises them counts 0. */
bool alpha_kernel_counts_fixups(void);

#endif /* __PERF_ALPHA_PROBE_H */
