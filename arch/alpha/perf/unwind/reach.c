// SPDX-License-Identifier: GPL-2.0
/* Where control can go from an instruction without leaving its function. */

#include "rule.h"

#define QUEUE_SIZE	32

/* This bit is set in a queued address if the path to it has not written reach->must_write. */
#define UNWRITTEN	1

/* The search is breadth-first, so that the nearest code is read first. */
struct queue {
	unsigned int head, tail;
	__u64 waiting[QUEUE_SIZE];
};

static void enqueue(struct queue *queue, __u64 pc)
{
	if (queue->tail - queue->head < QUEUE_SIZE)
		queue->waiting[queue->tail++ % QUEUE_SIZE] = pc;
}

static void note_jump(struct alpha_unwinder *unwinder, struct alpha_reach *reach,
		      struct queue *queue, __u64 pc, __u32 insn)
{
	__u64 target;

	if (insn_returns(insn)) {
		reach->returns = true;
	} else if (alpha_jump_is_tail_call(unwinder, pc, insn)) {
		reach->returns = true;
		target = reach->gp ? alpha_call_target(unwinder, pc, insn, reach->gp) : 0;
		if (target && first_visit(unwinder, pc))
			enqueue(queue, target);
	} else if (!reach->switch_jump) {
		reach->switch_jump = pc;
	}
}

static void follow_block(struct alpha_unwinder *unwinder, struct alpha_reach *reach,
			 struct queue *queue, __u64 start)
{
	__u64 unwritten = start & UNWRITTEN, pc = start - unwritten;
	bool called = false;
	__u32 insn;
	int i;

	for (; reach->limit && read_insn(unwinder, pc, &insn); pc += 4) {
		enum flow flow = insn_flow(insn);

		reach->limit--;
		if ((called && insn_is_prologue(insn)) || insn_drops_frames(insn))
			return;
		for (i = 0; i < ALPHA_REACH_NR_GOALS; i++)
			reach->found |= (pc + unwritten == reach->goals[i]) << i;
		if (reach->found & 1)
			return;
		if (unwritten && insn_destination(insn) == reach->must_write)
			unwritten = 0;
		if (flow == FLOW_NEXT)
			continue;
		if (flow == FLOW_JUMP)
			note_jump(unwinder, reach, queue, pc, insn);
		if ((flow == FLOW_BRANCH || flow == FLOW_GOTO) && first_visit(unwinder, pc)) {
			if (flow == FLOW_BRANCH)
				enqueue(queue, pc + 4 + unwritten);
			enqueue(queue, branch_target(pc, insn) + unwritten);
		}
		if (flow != FLOW_CALL)
			return;
		called |= insn_ra(insn) == REG_RA;
		if ((called && reach->stops_at_calls) || alpha_call_is_noreturn(unwinder, pc, insn))
			return;
	}
}

/* Fills in the results of @reach. It may pass a tail call, which leaves the callers alone. */
void alpha_explore(struct alpha_unwinder *unwinder, __u64 from, struct alpha_reach *reach)
{
	struct queue queue;

	queue.head = 0;
	queue.tail = 0;
	clear_visited(unwinder);
	enqueue(&queue, from + (reach->must_write ? UNWRITTEN : 0));
	while (queue.head != queue.tail && !(reach->found & 1))
		follow_block(unwinder, reach, &queue, queue.waiting[queue.head++ % QUEUE_SIZE]);
}

/* Whether control can pass from @from to @to, stepping over calls, as @limit instructions show. */
bool alpha_code_reaches(struct alpha_unwinder *unwinder, __u64 from, __u64 to, unsigned int limit)
{
	struct alpha_reach reach = {};

	if (from == to)
		return true;
	reach.goals[0] = to;
	reach.limit = limit;
	alpha_explore(unwinder, from, &reach);
	return reach.found & 1;
}
