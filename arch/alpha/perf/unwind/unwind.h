/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a function's caller from its machine code.
 *
 * Alpha code keeps no chain of frames, and an interrupt cannot wait for
 * unwind tables to be paged in. But the code says all that is needed: follow
 * it to a return, and note where the return address and the stack pointer
 * come from (search.c). A function that never returns is described by its
 * prologue instead (prologue.c), and a part that was split from a function by
 * that function's (cold.c). The result is a rule, which step.c caches, applies
 * and checks. skid.c finds the frame to start from when the interrupt is late,
 * and throw.c the caller of a function that is leaving by an exception.
 *
 * Nothing in this folder depends on the kernel, and it is valid C++ as well:
 * tools/testing/alpha-unwind/host tests and fuzzes it on any machine.
 */
#ifndef _ALPHA_PERF_UNWIND_H
#define _ALPHA_PERF_UNWIND_H

#include <linux/types.h>

/*
 * The work allowed for one chain, which runs with interrupts disabled. The unit
 * is reading and decoding one instruction; code.h has the cost of other work.
 */
#define ALPHA_UNWIND_BUDGET	3072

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

/* A rule recovers the caller's values of the registers before this one. */
#define ALPHA_UNWIND_NR_KEPT	ALPHA_UNWIND_AT

struct alpha_frame {
	__u64 pc;
	__u64 regs[ALPHA_UNWIND_NR_REGS];
	__u64 pv;		/* $27, or 0: often still the function's address */
	__u64 gp;		/* $29, or 0 */
	unsigned int known;	/* bit n: regs[n] is valid */
	bool in_call;		/* pc follows a call that has yet to return */
	bool fp_unreliable;		/* an exception may have set fp to an outer frame's */
};

/* An address space. Nothing in it is trusted; the readers are given aligned addresses only. */
struct alpha_unwind_space {
	bool (*read_code)(const struct alpha_unwind_space *space, __u64 address, __u32 *insn);
	bool (*read_stack)(const struct alpha_unwind_space *space, __u64 address, __u64 *value);
	bool (*read_data)(const struct alpha_unwind_space *space, __u64 address, __u64 *value);
	__u64 id;		/* keeps the rules of different programs apart */
	__u64 trap_return;	/* a return address that follows no call, or 0 */
	bool calls_reload_gp;	/* true of compiled code, but not of the kernel's entry code */
};

/* The return addresses of functions that have returned since a sample, innermost first. */
struct alpha_returns {
	unsigned int count;
	__u64 addresses[2];
};

/* The remaining types are private to the unwinder. */

enum alpha_loc_kind {
	ALPHA_LOC_UNKNOWN,
	ALPHA_LOC_CONSTANT,	/* offset */
	ALPHA_LOC_SUM,	/* regs[base] + offset */
	ALPHA_LOC_SLOT,	/* what the stack holds at that sum */
};

/* The location of a value, in terms of a frame's registers. */
struct alpha_loc {
	__s32 offset;
	__u16 base;
	__u16 kind;
};

enum alpha_rule_kind {
	ALPHA_RULE_NONE,
	ALPHA_RULE_RETURN,
	ALPHA_RULE_THROW,	/* a return, from a frame that an exception overwrites */
	ALPHA_RULE_TRAP,	/* to interrupted code */
	ALPHA_RULE_SIGNAL,	/* likewise, and perhaps to another stack */
};

/* How to get from a frame to the next. */
struct alpha_rule {
	struct alpha_loc pc;
	struct alpha_loc regs[ALPHA_UNWIND_NR_KEPT];
	__u64 source_pc;	/* the instruction that the rule mainly depends on */
	enum alpha_rule_kind kind;
	bool may_end_function;	/* for a call: what follows it may be another function */
};

struct alpha_cached_rule {
	__u64 pc, space;
	__u32 insn, source_insn;
	struct alpha_rule rule;
};

/* An aligned block of code in which no function or frame begins. */
struct alpha_scanned_block {
	__u64 pc, space;
	__u32 insn;
};

/* One path through a function, as far as it has been followed. */
struct alpha_path {
	__u64 pc, source_pc;
	struct alpha_loc regs[ALPHA_UNWIND_NR_REGS];
	struct {
		struct alpha_loc slot, value;
	} saved[ALPHA_UNWIND_NR_REGS];
	unsigned int flags;
};

#define ALPHA_UNWIND_NR_SETS	128
#define ALPHA_UNWIND_NR_WAYS	4
#define ALPHA_UNWIND_NR_PATHS	32
#define ALPHA_UNWIND_NR_VISITED	64
#define ALPHA_UNWIND_NR_BLOCKS	512

/* This is too large for a kernel stack. It starts out zeroed, and serves one chain at a time. */
struct alpha_unwinder {
	const struct alpha_unwind_space *space;
	unsigned int budget;
	bool missed_code;	/* a page or budget was lacking, so do not cache a failure */
	__u64 visited[ALPHA_UNWIND_NR_VISITED];
	struct alpha_path paths[ALPHA_UNWIND_NR_PATHS];
	/* The first index is in_call, so that the many sampled PCs do not evict the few calls. */
	struct alpha_cached_rule cache[2][ALPHA_UNWIND_NR_SETS][ALPHA_UNWIND_NR_WAYS];
	unsigned int misses;
	struct alpha_scanned_block blocks[ALPHA_UNWIND_NR_BLOCKS];
};

/* Starts a chain in @space. */
void alpha_unwind_begin(struct alpha_unwinder *unwinder, const struct alpha_unwind_space *space);

/* Turns @frame into its caller's. If that cannot be found, returns false and leaves it. */
bool alpha_unwind_step(struct alpha_unwinder *unwinder, struct alpha_frame *frame);

/*
 * The address that stands for @frame in a chain. That is its pc, or the call's
 * own address if no return is to come and the pc may lie in the next function.
 */
__u64 alpha_unwind_address(struct alpha_unwinder *unwinder, const struct alpha_frame *frame);

/*
 * Finds the callers of the instruction at @pc, which ran shortly before @frame
 * was interrupted. They are @returns, followed by the callers of the updated
 * @frame. Returns false if they cannot be determined.
 */
bool alpha_unwind_back_to(struct alpha_unwinder *unwinder, struct alpha_frame *frame, __u64 pc,
			  struct alpha_returns *returns);

#endif /* _ALPHA_PERF_UNWIND_H */
