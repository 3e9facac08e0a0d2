/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to find a rule. */
#ifndef _ALPHA_PERF_UNWIND_RULE_H
#define _ALPHA_PERF_UNWIND_RULE_H

#include "code.h"

/* What a search that found no return has learnt about the function. */
#define CLUE_CALLS	1u	/* it calls others, so it has saved ra */
#define CLUE_SWITCHES	2u	/* it jumps through a table, so it sets up gp */
#define CLUE_OUTERMOST	4u	/* it halts if its call returns, as _start does */

static inline struct alpha_place make_place(enum alpha_place_kind kind, unsigned int base,
					    __s64 offset)
{
	struct alpha_place place = { (__s32)offset, (__u16)base, (__u16)kind };

	if (offset != place.offset)
		place.kind = ALPHA_PLACE_UNKNOWN;
	return place;
}

#define PLACE_UNKNOWN		make_place(ALPHA_PLACE_UNKNOWN, 0, 0)
#define PLACE_SUM(base, offset)	make_place(ALPHA_PLACE_SUM, base, offset)
#define PLACE_SLOT(base, offset) make_place(ALPHA_PLACE_SLOT, base, offset)

/* The rule of a function that has done nothing yet. */
static inline void frameless_rule(struct alpha_rule *rule, __u64 witness)
{
	rule->pc = PLACE_SUM(ALPHA_UNWIND_RA, 0);
	rule->regs[ALPHA_UNWIND_SP] = PLACE_SUM(ALPHA_UNWIND_SP, 0);
	rule->regs[ALPHA_UNWIND_FP] = PLACE_SUM(ALPHA_UNWIND_FP, 0);
	rule->regs[ALPHA_UNWIND_RA] = PLACE_UNKNOWN;
	rule->regs[ALPHA_UNWIND_T9] = PLACE_UNKNOWN;
	rule->witness = witness;
	rule->kind = ALPHA_RULE_RETURN;
}

/* search.c */
bool alpha_rule_from_return(struct alpha_unwinder *unwinder, __u64 pc, struct alpha_rule *rule,
			    unsigned int *clues);

/* prologue.c */
__s64 alpha_large_frame_size(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn);
bool alpha_rule_from_prologue(struct alpha_unwinder *unwinder, __u64 pc, __u64 entry,
			      unsigned int clues, struct alpha_rule *rule);

/* reach.c */
bool alpha_code_reaches(struct alpha_unwinder *unwinder, __u64 from, __u64 to, unsigned int limit);

#endif /* _ALPHA_PERF_UNWIND_RULE_H */
