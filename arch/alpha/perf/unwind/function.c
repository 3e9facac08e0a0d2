// SPDX-License-Identifier: GPL-2.0
/* Finds the target of a call and the end of a function, without symbols. */

#include "rule.h"

/* How many instructions the compiler may put between a call and its loads of pv and gp. */
#define CALL_SPREAD	16

/* Sets *@gp if the code at @pc, which begins a function or follows a call, computes it. */
bool alpha_gp_set_at(struct alpha_unwinder *unwinder, __u64 pc, __u64 *gp)
{
	__u32 high, low;
	int i;

	if (!read_insn(unwinder, pc, &high) ||
	    !(insn_reloads_gp(high) || insn_begins_function(high)))
		return false;
	for (i = 1; i < CALL_SPREAD && read_insn(unwinder, pc + 4 * i, &low); i++) {
		if (insn_is(low, OP_LDA, REG_GP, REG_GP)) {
			*gp = pc + (__s64)insn_disp(high) * 65536 + insn_disp(low);
			return true;
		}
	}
	return false;
}

/*
 * The address that @insn, a call or a jump at @pc, leads to. 0 if it goes through
 * a function pointer. @gp is a guess, for code that does not set gp after the call.
 */
__u64 alpha_call_target(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn, __u64 gp)
{
	bool is_call = insn_flow(insn) == FLOW_CALL;
	__u64 target;
	int i;

	if (insn_op(insn) != OP_JUMP)
		return branch_target(pc, insn);
	if (insn_rb(insn) != REG_PV)
		return 0;
	for (i = 1; i < CALL_SPREAD; i++) {
		if (!read_insn(unwinder, pc - 4 * i, &insn) || insn_flow(insn) != FLOW_NEXT)
			return 0;
		if (insn_destination(insn) == REG_PV)
			break;
	}
	if (!insn_is(insn, OP_LDQ, REG_PV, REG_GP))
		return 0;
	if (is_call)
		alpha_gp_set_at(unwinder, pc + 4, &gp);
	if (!gp || !read_word(unwinder, unwinder->space->read_data, gp + insn_disp(insn), &target))
		return 0;
	return target % 4 ? 0 : target;
}

/* Whether @insn at @pc is a call that the compiler expects no return from. */
bool alpha_call_is_noreturn(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn)
{
	__u32 next;

	if (!unwinder->space->calls_reload_gp || !insn_is(insn, OP_JUMP, REG_RA, REG_PV) ||
	    !read_insn(unwinder, pc + 4, &next) || insn_reloads_gp(next))
		return false;
	/* The linker puts two unops in the place of a reload that it finds needless. */
	return next != INSN_UNOP || !read_insn(unwinder, pc + 8, &next) || next != INSN_UNOP;
}

/* No branch leads to an exception's landing pad. It begins by finding gp, from ra or the frame. */
static bool begins_landing_pad(__u32 insn)
{
	return insn_reloads_gp(insn) || insn_is(insn, OP_LDQ, REG_GP, REG_SP) ||
	       (insn_op(insn) == OP_LDAH && insn_rb(insn) == REG_SP && insn_disp(insn) > 0);
}

/* A caller that has the same gp enters a function after the two instructions that set it. */
static bool is_entry(struct alpha_unwinder *unwinder, __u64 pc)
{
	__u32 insn;

	return read_insn(unwinder, pc - 8, &insn) && insn_begins_function(insn);
}

void alpha_scan_begin(struct alpha_scan *scan, __u64 start, unsigned int limit)
{
	__builtin_memset(scan, 0, sizeof(*scan));
	scan->start = start;
	scan->pc = start - 4;
	scan->limit = limit;
}

static void note_flow(struct alpha_unwinder *unwinder, struct alpha_scan *scan, enum flow flow)
{
	__u64 target = branch_target(scan->pc, scan->insn);

	if (flow == FLOW_JUMP && !insn_returns(scan->insn)) {
		scan->tail_call = alpha_jump_is_tail_call(unwinder, scan->pc, scan->insn);
		scan->switches |= !scan->tail_call;
	} else if (flow == FLOW_GOTO) {
		scan->tail_call = scan->popped || is_entry(unwinder, target);
	}
	if ((flow == FLOW_BRANCH || flow == FLOW_GOTO) && !scan->tail_call &&
	    target > scan->last_target)
		scan->last_target = target;
	scan->popped = false;
	if (flow == FLOW_CALL ? alpha_call_is_noreturn(unwinder, scan->pc, scan->insn) :
				flow != FLOW_BRANCH)
		scan->gap = scan->pc + 4;
}

/*
 * Moves on to the function's next instruction in memory; false if there is none, or at the limit.
 * A function ends where control cannot continue and no earlier branch leads any further.
 */
bool alpha_scan_next(struct alpha_unwinder *unwinder, struct alpha_scan *scan)
{
	bool at_end = scan->gap > scan->last_target && !scan->switches;
	enum flow flow;
	__u32 insn;

	do {
		scan->pc += 4;
		if (!scan->limit || !read_insn(unwinder, scan->pc, &insn))
			return false;
		scan->limit--;
	} while (at_end && insn_is_padding(insn));

	if ((scan->pc != scan->start && insn_begins_function(insn)) ||
	    (scan->gap && insn_is_prologue(insn)) || (at_end && !begins_landing_pad(insn)))
		return false;
	if (!insn_is_padding(insn))
		scan->gap = 0;
	scan->insn = insn;
	scan->tail_call = false;

	flow = insn_flow(insn);
	if (flow != FLOW_NEXT)
		note_flow(unwinder, scan, flow);
	else if (insn_op(insn) == OP_LDA && insn_ra(insn) == REG_SP && !insn_allocates(insn))
		scan->popped = insn_rb(insn) != REG_T8;
	return true;
}

/* Whether @pc is among the first @limit instructions of the function or part at @start. */
bool alpha_function_contains(struct alpha_unwinder *unwinder, __u64 start, __u64 pc,
			     unsigned int limit)
{
	struct alpha_scan scan;

	if (pc - start >= 4 * limit)
		return false;
	alpha_scan_begin(&scan, start, limit);
	while (alpha_scan_next(unwinder, &scan)) {
		if (scan.pc == pc)
			return true;
	}
	return false;
}

/* A tail call jumps through pv. A switch may do so too, but it first adds gp to an offset. */
bool alpha_jump_is_tail_call(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn)
{
	__u32 before;

	return insn_rb(insn) == REG_PV && read_insn(unwinder, pc - 4, &before) &&
	       !(insn_op(before) == OP_INTA && insn_rc(before) == REG_PV);
}
