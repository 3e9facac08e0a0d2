// SPDX-License-Identifier: GPL-2.0
/* Reports a precise sample at the profiled PC, which differs from the interrupted PC. */

#include <linux/sched.h>

#include "site.h"

#define PS_USER_MODE	8

DEFINE_PER_CPU(struct alpha_sample_site, alpha_sample_site);

/* Whether @pc is in the code of entry.S that enters the kernel. */
bool alpha_entering_kernel(unsigned long pc)
{
	return pc >= alpha_entry_start && pc < alpha_exit_start;
}

/* Whether @pc is in the code of entry.S that enters or leaves the kernel. */
bool alpha_in_entry_text(unsigned long pc)
{
	return pc >= alpha_entry_start && pc < alpha_exit_end;
}

/* The perf core would otherwise report any pt_regs with the user mode bit as user registers. */
static void withhold_regs(struct perf_event *event, struct perf_sample_data *data)
{
	const struct perf_regs none = { .abi = PERF_SAMPLE_REGS_ABI_NONE };

	data->regs_user = none;
	data->regs_intr = none;
	data->sample_flags |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR;
	if (event->attr.sample_type & PERF_SAMPLE_REGS_USER)
		data->dyn_size += sizeof(none.abi);
	if (event->attr.sample_type & PERF_SAMPLE_REGS_INTR)
		data->dyn_size += sizeof(none.abi);
}

/*
 * perf_event_overflow() for the instruction at exactly @pc.
 *
 * The perf core takes the IP and the mode from a pt_regs. If the interrupt came
 * in the mode of @pc, the core gets @interrupted itself: a copy would not do,
 * because its address gives the kernel's stack pointer. Otherwise the core gets
 * synthetic registers, so that those of the other mode are not reported.
 */
int alpha_overflow_at(unsigned long pc, struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *interrupted)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);
	struct pt_regs *regs = interrupted;
	bool user = pc < TASK_SIZE;
	int throttled;

	if (user != user_mode(interrupted)) {
		regs = &site->synthetic;
		regs->ps = user ? PS_USER_MODE : 0;
		if (user)
			withhold_regs(event, data);
	}
	site->interrupted_pc = interrupted->pc;
	site->regs = regs;
	regs->pc = pc;

	throttled = perf_event_overflow(event, data, regs);

	interrupted->pc = site->interrupted_pc;
	site->regs = NULL;
	return throttled;
}

unsigned long alpha_perf_misc_flags(struct pt_regs *regs)
{
	unsigned long flags = user_mode(regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;

	if (regs == this_cpu_read(alpha_sample_site.regs))
		flags |= PERF_RECORD_MISC_EXACT_IP;
	return flags;
}
