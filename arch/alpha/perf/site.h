/* SPDX-License-Identifier: GPL-2.0 */
/* Reports a precise sample at the profiled PC, which differs from the interrupted PC. */
#ifndef _ALPHA_PERF_SITE_H
#define _ALPHA_PERF_SITE_H

#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>

/* The precise sample that is being written. It is valid while alpha_overflow_at() runs. */
struct alpha_sample_site {
	struct pt_regs *regs;		/* what perf was given; NULL at other times */
	unsigned long interrupted_pc;
	bool lost_callers;		/* the kernel call chain has only the PC */
	struct pt_regs synthetic;	/* zero, but for pc and ps */
};

DECLARE_PER_CPU(struct alpha_sample_site, alpha_sample_site);

/* entry.S marks where its code for entering the kernel starts, and where that for leaving lies. */
extern const unsigned long alpha_entry_start, alpha_exit_start, alpha_exit_end;
asmlinkage void ret_from_sys_call(void);
extern const char alpha_fault_entry[] asm("entMM");
extern const char alpha_unaligned_entry[] asm("entUna");

static inline bool alpha_regs_are_synthetic(const struct pt_regs *regs)
{
	return regs == this_cpu_ptr(&alpha_sample_site.synthetic);
}

#ifdef CONFIG_ALPHA_PERF_UNWIND
/*
 * The current task's user registers, or NULL until entry.S has saved them all.
 * The interrupted PC cannot show this, because the interrupt may be nested in
 * another that came while they were being saved.
 */
static inline struct pt_regs *alpha_saved_user_regs(void)
{
	return current_thread_info()->user_regs_saved ? current_pt_regs() : NULL;
}
#endif

bool alpha_entering_kernel(unsigned long pc);
bool alpha_in_entry_text(unsigned long pc);
int alpha_overflow_at(unsigned long pc, struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *interrupted);

#endif /* _ALPHA_PERF_SITE_H */
