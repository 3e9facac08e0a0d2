/* SPDX-License-Identifier: GPL-2.0 */
/* What the perf core asks of the architecture for a sample. asm/perf_event.h includes this. */
#ifndef __ASM_ALPHA_PERF_SAMPLE_H
#define __ASM_ALPHA_PERF_SAMPLE_H

#include <linux/bits.h>

struct pt_regs;

unsigned long alpha_perf_misc_flags(struct pt_regs *regs);

/*
 * A trap's pt_regs lies on the stack that it describes. One that a software
 * event fills in does not, and has this in ps. It then carries where it was
 * filled in, with the stack and frame pointers there, in trap_a0 to trap_a2.
 */
#define PERF_PS_CALLER_REGS	BIT(63)

#define perf_arch_fetch_caller_regs(regs, ip)				\
do {									\
	struct pt_regs *__regs = (regs);				\
									\
	__regs->pc = (ip);						\
	__regs->ps = PERF_PS_CALLER_REGS;				\
	asm volatile("br %0,1f\n1:\tmov $30,%1\n\tmov $15,%2"		\
		     : "=&r" (__regs->trap_a0), "=&r" (__regs->trap_a1),	\
		       "=&r" (__regs->trap_a2));			\
} while (0)

/*
 * entUna's frame is no pt_regs, so perf gets a copy, which has this in ps. It
 * carries the stack pointer in trap_a1, and the address of $9-$15 in trap_a2.
 */
#define PERF_PS_COPIED_REGS	BIT(62)

#define perf_mark_copied_regs(regs, sp, preserved)			\
do {									\
	struct pt_regs *__regs = (regs);				\
									\
	__regs->ps |= PERF_PS_COPIED_REGS;				\
	__regs->trap_a1 = (unsigned long)(sp);				\
	__regs->trap_a2 = (unsigned long)(preserved);			\
} while (0)

#endif /* __ASM_ALPHA_PERF_SAMPLE_H */
