// SPDX-License-Identifier: GPL-2.0
/* Where a sample was taken, when that is not where its interrupt came. */

#include <linux/sched.h>

#include "site.h"

#define PS_USER_MODE	8

DEFINE_PER_CPU(struct alpha_sample_site, alpha_sample_site);

/* In entry.S, all ways into the kernel lie between these two. */
bool alpha_entering_kernel(unsigned long pc)
{
	return pc >= (unsigned long)entry_text_start && pc < (unsigned long)ret_from_sys_call;
}

/* The ways in and the ways out. */
bool alpha_in_entry_text(unsigned long pc)
{
	return pc >= (unsigned long)entry_text_start && pc < (unsigned long)__save_fpu;
}

/* Left to itself, perf would take any frame with the user's mode bit for the user's registers. */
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
 * perf takes the IP and the mode from a frame. That is the interrupt's own if
 * the mode is right, and never a copy, as its address is the kernel's stack
 * pointer. Registers of the other mode must not pass for this one's.
 */
int alpha_overflow_at(unsigned long pc, struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *interrupted)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);
	struct pt_regs *regs = interrupted;
	bool user = pc < TASK_SIZE;
	int throttled;

	if (user != user_mode(interrupted)) {
		regs = &site->stand_in;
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
