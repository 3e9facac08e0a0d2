/* SPDX-License-Identifier: GPL-2.0 */
/* What the unwinder's files share in order to find the rule for an instruction. */
#ifndef _ALPHA_PERF_UNWIND_RULE_H
#define _ALPHA_PERF_UNWIND_RULE_H

#include "code.h"

/* What the search for a return has learnt about the function. */
#define TRAIT_CALLS	1u	/* it calls others, so it has saved ra */
#define TRAIT_SWITCHES	2u	/* it jumps through a table, so it sets up gp */
#define TRAIT_OUTERMOST	4u	/* it halts if its call returns, as _start does */
#define TRAIT_THROWS	8u	/* it is overwriting its frame, to enter an exception's handler */

static inline bool has_reg(const struct alpha_frame *frame, unsigned int reg)
{
	return frame->known >> reg & 1;
}

/* Most stack slots hold small numbers or stack addresses. Reading those as code risks a fault. */
static inline bool may_be_code(__u64 value, __u64 slot)
{
	return value % 4 == 0 && value >= 1 << 15 && value - slot >= 1 << 14;
}

/* A caller is described by its call, because the next instruction may be another function's. */
static inline __u64 current_insn(const struct alpha_frame *frame)
{
	return frame->in_call ? frame->pc - 4 : frame->pc;
}

static inline struct alpha_loc make_loc(enum alpha_loc_kind kind, unsigned int base,
					__s64 offset)
{
	struct alpha_loc loc = { (__s32)offset, (__u16)base, (__u16)kind };

	if (offset != loc.offset)
		loc.kind = ALPHA_LOC_UNKNOWN;
	return loc;
}

#define LOC_UNKNOWN		make_loc(ALPHA_LOC_UNKNOWN, 0, 0)
#define LOC_SUM(base, offset)	make_loc(ALPHA_LOC_SUM, base, offset)
#define LOC_SLOT(base, offset)	make_loc(ALPHA_LOC_SLOT, base, offset)

/* The rule of a function that has done nothing yet. */
static inline void frameless_rule(struct alpha_rule *rule, __u64 source_pc)
{
	rule->pc = LOC_SUM(ALPHA_UNWIND_RA, 0);
	rule->regs[ALPHA_UNWIND_SP] = LOC_SUM(ALPHA_UNWIND_SP, 0);
	rule->regs[ALPHA_UNWIND_FP] = LOC_SUM(ALPHA_UNWIND_FP, 0);
	rule->regs[ALPHA_UNWIND_RA] = LOC_UNKNOWN;
	rule->regs[ALPHA_UNWIND_T9] = LOC_UNKNOWN;
	rule->source_pc = source_pc;
	rule->kind = ALPHA_RULE_RETURN;
}

/* search.c */
bool alpha_rule_from_return(struct alpha_unwinder *unwinder, __u64 pc, struct alpha_rule *rule,
			    unsigned int *traits);

/* prologue.c */
__s64 alpha_large_frame_size(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn);
bool alpha_find_prologue(struct alpha_unwinder *unwinder, __u64 *pc, __u64 floor, __u32 *insn);
bool alpha_rule_from_entry(struct alpha_unwinder *unwinder, __u64 entry, struct alpha_rule *rule);
bool alpha_rule_from_prologue(struct alpha_unwinder *unwinder, __u64 pc, __u64 entry,
			      unsigned int traits, struct alpha_rule *rule);

/* cold.c */
bool alpha_rule_for_cold_part(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
			      __u64 pc, struct alpha_rule *rule);

/* throw.c */
bool alpha_has_dropped_frames(struct alpha_unwinder *unwinder, __u64 pc);
bool alpha_find_thrower_return(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
			       struct alpha_rule *rule);

/* function.c */

/* A pass over a function's instructions in the order of their addresses. */
struct alpha_scan {
	__u64 start, pc;
	__u64 last_target;	/* the highest branch target so far */
	__u64 gap;		/* the address after a jump or noreturn call, or 0 */
	__u32 insn;
	unsigned int limit;
	bool tail_call;		/* insn is a tail call */
	bool switches;		/* there has been a jump through a table */
	bool popped;		/* the frame has been popped since the last branch */
};

void alpha_scan_begin(struct alpha_scan *scan, __u64 start, unsigned int limit);
bool alpha_scan_next(struct alpha_unwinder *unwinder, struct alpha_scan *scan);
bool alpha_function_contains(struct alpha_unwinder *unwinder, __u64 start, __u64 pc,
			     unsigned int limit);
bool alpha_gp_set_at(struct alpha_unwinder *unwinder, __u64 pc, __u64 *gp);
__u64 alpha_call_target(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn, __u64 gp);
bool alpha_call_is_noreturn(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn);
bool alpha_jump_is_tail_call(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn);

/* reach.c */

#define ALPHA_REACH_NR_GOALS	3

struct alpha_reach {
	__u64 goals[ALPHA_REACH_NR_GOALS];	/* finding the first ends the search */
	__u64 gp;				/* for following tail calls, or 0 */
	unsigned int limit;			/* of instructions */
	bool stops_at_calls;			/* rather than stepping over them */
	unsigned int must_write;		/* a register to set on the way, or 0 */
	/* The results. */
	unsigned int found;			/* bit n: goals[n] can be reached */
	bool returns;				/* a return or a tail call can be reached */
	__u64 switch_jump;			/* the nearest jump through a table, or 0 */
};

void alpha_explore(struct alpha_unwinder *unwinder, __u64 from, struct alpha_reach *reach);
bool alpha_code_reaches(struct alpha_unwinder *unwinder, __u64 from, __u64 to, unsigned int limit);

#endif /* _ALPHA_PERF_UNWIND_RULE_H */
