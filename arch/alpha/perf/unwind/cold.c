// SPDX-License-Identifier: GPL-2.0
/*
 * Describes a part that the compiler has split from its function, such as foo.cold.
 *
 * The linker puts such parts together, ahead of the functions. They have no
 * prologue and often no return. But the frame holds a return address, the call
 * before that address names a function, and that function branches to the part.
 * A stack slot may be stale, so the function counts only if that branch is found.
 */

#include "rule.h"

#define FUNCTION_LIMIT	1024
#define PART_LIMIT	512

/* GCC saves ra lowest in the frame, above any arguments that are passed on the stack. */
#define NR_SLOTS	4
#define SLOT_STRIDE	16

static bool branches_to_part(struct alpha_unwinder *unwinder, __u64 entry, __u64 pc)
{
	struct alpha_scan scan;

	alpha_scan_begin(&scan, entry, FUNCTION_LIMIT);
	while (alpha_scan_next(unwinder, &scan)) {
		enum flow flow = insn_flow(scan.insn);

		if ((flow == FLOW_GOTO || flow == FLOW_BRANCH) && !scan.tail_call &&
		    alpha_function_contains(unwinder, branch_target(scan.pc, scan.insn), pc,
					    PART_LIMIT))
			return true;
	}
	return false;
}

/* The call whose return address is in @slot, or 0. */
static __u64 call_in_slot(struct alpha_unwinder *unwinder, __u64 slot, __u32 *insn)
{
	__u64 next;

	if (!read_word(unwinder, unwinder->space->read_stack, slot, &next) ||
	    !may_be_code(next, slot) || !read_insn(unwinder, next - 4, insn))
		return 0;
	return insn_flow(*insn) == FLOW_CALL ? next - 4 : 0;
}

/* The rule for @pc in @frame, if that is in such a part. If not, *@rule stays as it is. */
bool alpha_rule_for_cold_part(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
			      __u64 pc, struct alpha_rule *rule)
{
	__u64 base = frame->regs[ALPHA_UNWIND_SP], call = 0, entry;
	__u32 insn;
	int i;

	for (i = 0; i < NR_SLOTS && !call; i++)
		call = call_in_slot(unwinder, base + i * SLOT_STRIDE, &insn);
	/* After alloca(), the frame begins at fp. */
	if (!call && has_reg(frame, ALPHA_UNWIND_FP) &&
	    frame->regs[ALPHA_UNWIND_FP] - base < 1 << 20)
		call = call_in_slot(unwinder, frame->regs[ALPHA_UNWIND_FP], &insn);
	if (!call)
		return false;
	entry = alpha_call_target(unwinder, call, insn, frame->gp);
	return entry > pc && branches_to_part(unwinder, entry, pc) &&
	       alpha_rule_from_entry(unwinder, entry, rule);
}
