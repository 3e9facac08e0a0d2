/* SPDX-License-Identifier: GPL-2.0 */
/* Where a sample was taken, when that is not where its interrupt came. */
#ifndef _ALPHA_PERF_SITE_H
#define _ALPHA_PERF_SITE_H

#include <linux/percpu.h>
#include <linux/perf_event.h>

/* Valid while alpha_overflow_at() runs. */
struct alpha_sample_site {
	struct pt_regs *regs;		/* what perf was given; NULL at other times */
	struct pt_regs *interrupted;	/* the interrupt's frame, which may be the same */
	unsigned long interrupted_pc;
	struct pt_regs stand_in;	/* zero, but for pc and ps */
};

DECLARE_PER_CPU(struct alpha_sample_site, alpha_sample_site);

bool alpha_entering_kernel(unsigned long pc);
int alpha_overflow_at(unsigned long pc, struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *interrupted);

#endif /* _ALPHA_PERF_SITE_H */
