// SPDX-License-Identifier: GPL-2.0
/* Whether two instructions belong to one function, told without symbols. */

#include "rule.h"

#define NR_WAITING	32

struct reach {
	struct alpha_unwinder *unwinder;
	__u64 to;
	unsigned int limit;
	unsigned int head, tail;
	__u64 waiting[NR_WAITING];	/* a queue, so that the nearest code goes first */
};

static void wait_at(struct reach *reach, __u64 pc)
{
	if (reach->tail - reach->head < NR_WAITING)
		reach->waiting[reach->tail++ % NR_WAITING] = pc;
}

static bool follow_block(struct reach *reach, __u64 pc)
{
	bool called = false;
	__u32 insn;

	for (; reach->limit && read_insn(reach->unwinder, pc, &insn); pc += 4) {
		enum flow flow = insn_flow(insn);

		reach->limit--;
		if (called && insn_is_prologue(insn))
			return false;
		if (pc == reach->to)
			return true;
		if (flow == FLOW_JUMP || flow == FLOW_END)
			return false;
		if (flow == FLOW_BRANCH || flow == FLOW_GOTO) {
			if (!first_visit(reach->unwinder, pc))
				return false;
			if (flow == FLOW_BRANCH)
				wait_at(reach, pc + 4);
			wait_at(reach, branch_target(pc, insn));
			return false;
		}
		called |= flow == FLOW_CALL && insn_ra(insn) == REG_RA;
	}
	return false;
}

/*
 * Whether control can pass from @from to @to, stepping over calls, as found in
 * @limit instructions. It may pass a tail call, which leaves the callers alone.
 */
bool alpha_code_reaches(struct alpha_unwinder *unwinder, __u64 from, __u64 to, unsigned int limit)
{
	struct reach reach;

	if (from == to)
		return true;
	reach.unwinder = unwinder;
	reach.to = to;
	reach.limit = limit;
	reach.head = 0;
	reach.tail = 0;
	forget_branches(unwinder);
	wait_at(&reach, from);
	while (reach.head != reach.tail) {
		if (follow_block(&reach, reach.waiting[reach.head++ % NR_WAITING]))
			return true;
	}
	return false;
}
