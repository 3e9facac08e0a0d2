// SPDX-License-Identifier: GPL-2.0
/* Register sets in samples. asm/perf_entry.h says where $9-$15 are. */

#include <linux/errno.h>
#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <asm/perf_entry.h>

#include "site.h"

#define AT(field)	offsetof(struct pt_regs, field)

static const u8 frame_offsets[PERF_REG_ALPHA_MAX] = {
	[PERF_REG_ALPHA_R0]  = AT(r0), AT(r1), AT(r2), AT(r3), AT(r4), AT(r5), AT(r6), AT(r7),
			       AT(r8),
	[PERF_REG_ALPHA_R16] = AT(r16), AT(r17), AT(r18), AT(r19), AT(r20), AT(r21), AT(r22),
			       AT(r23), AT(r24), AT(r25), AT(r26), AT(r27), AT(r28), AT(gp),
	[PERF_REG_ALPHA_PC]  = AT(pc),
};

static const unsigned long *preserved_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return current_thread_info()->user_preserved;
	if (regs->ps & PERF_PS_COPIED_REGS)
		return (void *)regs->trap_a2;
	return (void *)regs - PERF_PRESERVED_SIZE;
}

static unsigned long stack_pointer(struct pt_regs *regs)
{
	if (user_mode(regs))
		return user_stack_pointer(regs);
	return regs->ps & PERF_PS_COPIED_REGS ? regs->trap_a1 : (unsigned long)(regs + 1);
}

/* See perf_arch_fetch_caller_regs(). The rest of such a frame is never written. */
static u64 caller_reg_value(struct pt_regs *regs, int idx)
{
	switch (idx) {
	case PERF_REG_ALPHA_PC:
		return regs->pc;
	case PERF_REG_ALPHA_SP:
		return regs->trap_a1;
	case PERF_REG_ALPHA_R15:
		return regs->trap_a2;
	default:
		return 0;
	}
}

u64 perf_reg_value(struct pt_regs *regs, int idx)
{
	if (WARN_ON_ONCE(idx < 0 || idx >= PERF_REG_ALPHA_MAX))
		return 0;
	if (regs->ps & PERF_PS_CALLER_REGS)
		return caller_reg_value(regs, idx);
	if (alpha_regs_are_synthetic(regs))
		return idx == PERF_REG_ALPHA_PC ? regs->pc : 0;

	if (idx >= PERF_REG_ALPHA_R9 && idx <= PERF_REG_ALPHA_R15)
		return preserved_regs(regs)[idx - PERF_REG_ALPHA_R9];
	if (idx == PERF_REG_ALPHA_SP)
		return stack_pointer(regs);
	if (idx == PERF_REG_ALPHA_PS)
		return regs->ps & ~PERF_PS_COPIED_REGS;
	return *(unsigned long *)((void *)regs + frame_offsets[idx]);
}

int perf_reg_validate(u64 mask)
{
	return mask && !(mask >> PERF_REG_ALPHA_MAX) ? 0 : -EINVAL;
}

u64 perf_reg_abi(struct task_struct *task)
{
	return PERF_SAMPLE_REGS_ABI_64;
}

/* The perf core calls this for a sample that was taken in the kernel. */
void perf_get_regs_user(struct perf_regs *regs_user, struct pt_regs *regs)
{
	regs_user->regs = alpha_saved_user_regs();
	regs_user->abi = regs_user->regs ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE;
}
