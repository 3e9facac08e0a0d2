/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What entry.S saves for perf.
 *
 * pt_regs lacks $9-$15, which C code preserves. Those of user mode are kept in
 * thread_info, since signal delivery and fork own the stack below its pt_regs.
 * Those of interrupted kernel code lie below the frame, where entMM has them.
 *
 * user_regs_saved is set once the user's registers are all in place. Until then
 * an interrupt's frame may lie where task_pt_regs() points.
 */
#ifndef __ASM_ALPHA_PERF_ENTRY_H
#define __ASM_ALPHA_PERF_ENTRY_H

#define PERF_PRESERVED_SIZE	64

#endif /* __ASM_ALPHA_PERF_ENTRY_H */
