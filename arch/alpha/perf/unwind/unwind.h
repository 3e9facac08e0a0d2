/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a function's caller from its machine code.
 *
 * Alpha code keeps no chain of frames, and an interrupt cannot wait for
 * unwind tables to be paged in. But the code says all that is needed: follow
 * it to a return, and note where the return address and the stack pointer
 * come from (search.c). A function that never returns is described by its
 * prologue instead (prologue.c). Either way the result is a rule, which
 * step.c keeps, applies and checks.
 *
 * Nothing in this folder depends on the kernel, and it is valid C++ as well:
 * tools/lib/perfx/alpha-unwind tests and fuzzes it on any machine.
 */
#ifndef _ALPHA_PERF_UNWIND_H
#define _ALPHA_PERF_UNWIND_H

#include <linux/types.h>

/* Instructions read for one chain, at most. */
#define ALPHA_UNWIND_BUDGET	16384

/* The registers that a return address or a stack pointer passes through. */
enum alpha_unwind_reg {
	ALPHA_UNWIND_SP,
	ALPHA_UNWIND_FP,	/* frames that alloca() extends */
	ALPHA_UNWIND_RA,
	ALPHA_UNWIND_T9,	/* the division routines return through it */
	ALPHA_UNWIND_AT,	/* _mcount returns through it */
	ALPHA_UNWIND_T8,	/* large frames */
	ALPHA_UNWIND_NR_REGS,
};

/* Those before this one can outlive a return. */
#define ALPHA_UNWIND_NR_KEPT	ALPHA_UNWIND_AT

struct alpha_frame {
	__u64 pc;
	__u64 regs[ALPHA_UNWIND_NR_REGS];
	__u64 pv;		/* $27, or 0: often still the function's address */
	unsigned int known;	/* bit n: regs[n] is valid */
	bool in_call;		/* pc follows a call that has yet to return */
};

/* An address space. Nothing in it is trusted; the readers are given aligned addresses only. */
struct alpha_unwind_space {
	bool (*read_code)(const struct alpha_unwind_space *space, __u64 address, __u32 *insn);
	bool (*read_stack)(const struct alpha_unwind_space *space, __u64 address, __u64 *value);
	__u64 id;		/* keeps the rules of different programs apart */
	__u64 trap_return;	/* a return address that follows no call, or 0 */
};

/* The rest of these types are the unwinder's own. */

enum alpha_place_kind {
	ALPHA_PLACE_UNKNOWN,
	ALPHA_PLACE_CONSTANT,	/* offset */
	ALPHA_PLACE_SUM,	/* regs[base] + offset */
	ALPHA_PLACE_SLOT,	/* what the stack holds at that sum */
};

/* A value, in terms of a frame's registers. */
struct alpha_place {
	__s32 offset;
	__u16 base;
	__u16 kind;
};

enum alpha_rule_kind {
	ALPHA_RULE_NONE,
	ALPHA_RULE_RETURN,
	ALPHA_RULE_TRAP,	/* to interrupted code */
	ALPHA_RULE_SIGNAL,	/* likewise, and perhaps to another stack */
};

/* How to get from a frame to the next. */
struct alpha_rule {
	struct alpha_place pc;
	struct alpha_place regs[ALPHA_UNWIND_NR_KEPT];
	__u64 witness;		/* the instruction that says most about the frame */
	enum alpha_rule_kind kind;
};

struct alpha_cached_rule {
	__u64 pc, space;
	__u32 insn, witness_insn;
	struct alpha_rule rule;
};

/* One way through a function, as far as it has been followed. */
struct alpha_path {
	__u64 pc, witness;
	struct alpha_place regs[ALPHA_UNWIND_NR_REGS];
	struct {
		struct alpha_place slot, value;
	} saved[ALPHA_UNWIND_NR_REGS];
	unsigned int flags;
};

#define ALPHA_UNWIND_NR_SETS	64
#define ALPHA_UNWIND_NR_WAYS	4
#define ALPHA_UNWIND_NR_PATHS	32
#define ALPHA_UNWIND_SEEN_WORDS	64

/* Too large for a kernel stack. Starts out zeroed, and serves one chain at a time. */
struct alpha_unwinder {
	const struct alpha_unwind_space *space;
	unsigned int budget;
	bool missed_code;	/* for want of a page or of budget, so a failure may not last */
	__u64 seen[ALPHA_UNWIND_SEEN_WORDS];
	struct alpha_path paths[ALPHA_UNWIND_NR_PATHS];
	/* By in_call: the many interrupted instructions must not evict the few calls. */
	struct alpha_cached_rule cache[2][ALPHA_UNWIND_NR_SETS][ALPHA_UNWIND_NR_WAYS];
	unsigned int misses;
};

/* Starts a chain in @space. */
void alpha_unwind_begin(struct alpha_unwinder *unwinder, const struct alpha_unwind_space *space);

/* Turns @frame into its caller's. If that cannot be found, returns false and leaves it. */
bool alpha_unwind_step(struct alpha_unwinder *unwinder, struct alpha_frame *frame);

/*
 * For an instruction at @pc that ran shortly before @frame was interrupted:
 * steps to the frame of its function. False if that is no longer on the stack.
 */
bool alpha_unwind_back_to(struct alpha_unwinder *unwinder, struct alpha_frame *frame, __u64 pc);

#endif /* _ALPHA_PERF_UNWIND_H */
