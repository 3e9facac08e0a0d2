// SPDX-License-Identifier: GPL-2.0
/* Register sets in samples. None is offered yet. */

#include <linux/errno.h>
#include <linux/perf_event.h>
#include <linux/perf_regs.h>

u64 perf_reg_value(struct pt_regs *regs, int idx)
{
	return 0;
}

int perf_reg_validate(u64 mask)
{
	return -EINVAL;
}

u64 perf_reg_abi(struct task_struct *task)
{
	return PERF_SAMPLE_REGS_ABI_NONE;
}

void perf_get_regs_user(struct perf_regs *regs_user, struct pt_regs *regs)
{
	regs_user->regs = NULL;
	regs_user->abi = PERF_SAMPLE_REGS_ABI_NONE;
}
