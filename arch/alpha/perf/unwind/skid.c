// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the frame of an instruction that ran shortly before the interrupt.
 *
 * Its function is one of the innermost on the stack, or has just returned to
 * one of them. In the second case, the call that it returned from is still in
 * the code, a few instructions back, and must be seen to lead to the function.
 */

#include "rule.h"

/* The skid is at most the 80 instructions in flight, but several paths must be searched. */
#define SKID_LIMIT	256
#define SKID_DEPTH	ALPHA_REACH_NR_GOALS

/* How far a call that has just returned is looked for, and how much of its callee is read. */
#define CALLS_BEFORE	40
#define CALLS_AFTER	24
#define RETURN_LIMIT	64
#define CALLEE_LIMIT	1024
#define WRAPPER_LIMIT	192

/* A call more bytes than this from the frame's PC is not read, because a fault is costly. */
#define NEARBY		(128 << 10)

struct skid {
	struct alpha_unwinder *unwinder;
	__u64 pc, gp;
	struct alpha_returns *returns;
};

/* The switch that @reach has found may lead anywhere in its function, but no further. */
static bool switch_leads_to(struct alpha_unwinder *unwinder, const struct alpha_reach *reach,
			    const struct alpha_frame *frame)
{
	struct alpha_frame here = *frame, there = *frame;
	__u64 start = reach->switch_jump, other = current_insn(frame);
	__u32 insn;

	if (!start || !alpha_find_prologue(unwinder, &start, 0, &insn) || other <= start ||
	    !alpha_find_prologue(unwinder, &other, 0, &insn) || other != start)
		return false;
	/* A leaf that follows the function has no prologue, so the callers must be compared too. */
	there.pc = reach->switch_jump;
	there.in_call = false;
	return alpha_unwind_step(unwinder, &here) && alpha_unwind_step(unwinder, &there) &&
	       here.pc == there.pc && here.regs[ALPHA_UNWIND_SP] == there.regs[ALPHA_UNWIND_SP];
}

/* Explores from the return address @next up to the following calls. */
static struct alpha_reach after_return(struct skid *skid, __u64 next, __u64 goal,
				       unsigned int must_write)
{
	struct alpha_reach reach = {};

	reach.goals[0] = goal;
	reach.limit = RETURN_LIMIT;
	reach.stops_at_calls = true;
	reach.must_write = must_write;
	alpha_explore(skid->unwinder, next, &reach);
	return reach;
}

static bool contains_sample(struct skid *skid, __u64 entry)
{
	return entry && alpha_function_contains(skid->unwinder, entry, skid->pc, CALLEE_LIMIT);
}

/*
 * Whether the function at @entry is the sampled one, or ends by calling it.
 * Sets *@inner to the return address of that last call, unless it is a tail call.
 */
static bool leads_to_sample(struct skid *skid, __u64 entry, __u64 *inner)
{
	struct alpha_scan scan;
	bool found = false;

	*inner = 0;
	if (contains_sample(skid, entry))
		return true;
	alpha_scan_begin(&scan, entry, WRAPPER_LIMIT);
	while (alpha_scan_next(skid->unwinder, &scan)) {
		__u64 next = scan.tail_call ? 0 : scan.pc + 4;

		if (!scan.tail_call && insn_flow(scan.insn) != FLOW_CALL)
			continue;
		if (!contains_sample(skid, alpha_call_target(skid->unwinder, scan.pc, scan.insn,
							     skid->gp)))
			continue;
		if (next && !after_return(skid, next, 0, 0).returns)
			continue;
		if (found && next != *inner)
			return false;
		found = true;
		*inner = next;
	}
	return found;
}

enum call_match { NOT_RECENT, OTHER_CALLEE, SAMPLED_CALLEE };

/* Whether @insn at @call can be the last call that @frame has completed, and whom it called. */
static enum call_match try_call(struct skid *skid, const struct alpha_frame *frame, __u64 call,
				__u32 insn)
{
	struct alpha_returns *returns = skid->returns;
	unsigned int link = insn_ra(insn);
	unsigned int index = link == REG_RA ? ALPHA_UNWIND_RA : ALPHA_UNWIND_T9;
	struct alpha_reach reach;
	__u64 entry, inner;
	bool linked;

	if (insn_flow(insn) != FLOW_CALL || (link != REG_RA && link != REG_T9))
		return NOT_RECENT;
	/* If the link register holds anything else, the code since the call has put it there. */
	linked = has_reg(frame, index) && frame->regs[index] == call + 4;
	reach = after_return(skid, call + 4, current_insn(frame),
			     linked || !has_reg(frame, index) ? 0 : link);
	if (!(reach.found & 1) && !(linked && switch_leads_to(skid->unwinder, &reach, frame)))
		return NOT_RECENT;
	entry = alpha_call_target(skid->unwinder, call, insn, skid->gp);
	if (!entry || !leads_to_sample(skid, entry, &inner))
		return OTHER_CALLEE;
	returns->count = 0;
	if (inner)
		returns->addresses[returns->count++] = inner;
	returns->addresses[returns->count++] = call + 4;
	return SAMPLED_CALLEE;
}

/* A link register keeps its return address until the function uses it again. */
static enum call_match try_link(struct skid *skid, const struct alpha_frame *frame,
				unsigned int reg)
{
	__u64 call = frame->regs[reg] - 4;
	__u32 insn;

	if (!has_reg(frame, reg) || call % 4 || (call - frame->pc + NEARBY) >= 2 * NEARBY ||
	    !read_insn(skid->unwinder, call, &insn))
		return NOT_RECENT;
	return try_call(skid, frame, call, insn);
}

/* If no link register names the call, exactly one nearby call must lead to the sample. */
static bool try_nearby_calls(struct skid *skid, const struct alpha_frame *frame)
{
	unsigned int matches = 0;
	__u32 insn;
	int i;

	for (i = -CALLS_BEFORE; i < CALLS_AFTER; i++) {
		__u64 call = frame->pc + 4 * i;

		if (read_insn(skid->unwinder, call, &insn) && insn_flow(insn) == FLOW_CALL)
			matches += try_call(skid, frame, call, insn) == SAMPLED_CALLEE;
	}
	return matches == 1;
}

/* Whether @callee may have been called by @caller so lately that it has completed no call. */
static bool has_just_begun(struct skid *skid, const struct alpha_frame *callee,
			   const struct alpha_frame *caller)
{
	__u64 call = current_insn(caller), entry;
	__u32 insn;

	if (!caller->in_call || !read_insn(skid->unwinder, call, &insn))
		return false;
	entry = alpha_call_target(skid->unwinder, call, insn, skid->gp);
	if (!entry)
		entry = callee->pv;
	return entry && entry % 4 == 0 &&
	       (after_return(skid, entry, current_insn(callee), 0).found & 1);
}

/* Which of the @depth @frames the sampled function has returned to, or -1. */
static int find_return(struct skid *skid, const struct alpha_frame *frames, int depth)
{
	enum call_match by_ra = try_link(skid, frames, ALPHA_UNWIND_RA);
	int i;

	if (by_ra == SAMPLED_CALLEE || try_link(skid, frames, ALPHA_UNWIND_T9) == SAMPLED_CALLEE)
		return 0;
	if (by_ra == OTHER_CALLEE)
		return -1;
	for (i = 0; i < depth && (!i || has_just_begun(skid, &frames[i - 1], &frames[i])); i++) {
		if (try_nearby_calls(skid, &frames[i]))
			return i;
	}
	return -1;
}

/* Which of the @depth @frames is the sampled function's own, or -1. */
static int find_own_frame(struct alpha_unwinder *unwinder, const struct alpha_reach *reach,
			  const struct alpha_frame *frames, int depth)
{
	int i;

	for (i = 0; i < depth; i++) {
		if (reach->found >> i & 1)
			return i;
	}
	for (i = 0; i < depth; i++) {
		if (switch_leads_to(unwinder, reach, &frames[i]))
			return i;
	}
	return -1;
}

bool alpha_unwind_back_to(struct alpha_unwinder *unwinder, struct alpha_frame *frame, __u64 pc,
			  struct alpha_returns *returns)
{
	struct skid skid = { unwinder, pc, frame->gp, returns };
	struct alpha_frame frames[SKID_DEPTH], next = *frame;
	struct alpha_reach reach = {};
	int depth = 0, found;

	returns->count = 0;
	if (pc % 4)
		return false;
	if (pc == current_insn(frame))
		return true;
	do {
		frames[depth] = next;
		reach.goals[depth] = current_insn(&next);
	} while (++depth < SKID_DEPTH && alpha_unwind_step(unwinder, &next));
	reach.gp = frame->gp;
	reach.limit = SKID_LIMIT;
	alpha_explore(unwinder, pc, &reach);

	found = find_own_frame(unwinder, &reach, frames, depth);
	if (found < 0 && (reach.returns || reach.switch_jump) &&
	    !alpha_has_dropped_frames(unwinder, pc))
		found = find_return(&skid, frames, depth);
	/* A search that ran out of budget may have missed a second match, so it is not trusted. */
	if (found < 0 || !unwinder->budget) {
		returns->count = 0;
		return false;
	}
	*frame = frames[found];
	return true;
}
