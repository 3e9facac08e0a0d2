// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the caller of a function that is about to enter an exception's handler.
 *
 * _Unwind_Resume() and its like overwrite the registers that they have saved,
 * ra too, with those of the handler's frame. Their description of their own
 * frame, which is a local variable, keeps a copy of the true return address.
 */

#include "rule.h"

/* How many instructions may follow the one that drops the frames, up to the return. */
#define DROP_SPREAD	8

#define MAX_FRAME_SIZE	4096
#define MAX_ENTRY_SIZE	64
#define GP_LIMIT	128

/* Whether @pc follows insn_drops_frames(). The frame is then gone, and ra holds the handler. */
bool alpha_has_dropped_frames(struct alpha_unwinder *unwinder, __u64 pc)
{
	__u32 insn;
	int i;

	for (i = 1; i <= DROP_SPREAD; i++) {
		if (!read_insn(unwinder, pc - 4 * i, &insn) || insn_flow(insn) != FLOW_NEXT)
			return false;
		if (insn_drops_frames(insn))
			return true;
	}
	return false;
}

/* No code sets gp after a call that never returns. Nearby code most likely has the same gp. */
static __u64 gp_before(struct alpha_unwinder *unwinder, __u64 pc)
{
	__u64 gp = 0;
	__u32 insn;
	int i;

	for (i = 1; i < GP_LIMIT && read_insn(unwinder, pc - 4 * i, &insn); i++) {
		if ((insn_reloads_gp(insn) || insn_begins_function(insn)) &&
		    alpha_gp_set_at(unwinder, pc - 4 * i, &gp))
			break;
	}
	return gp;
}

static bool follows_call_of(struct alpha_unwinder *unwinder, __u64 next, __u64 allocation)
{
	__u64 call = next - 4;
	__u32 insn;

	return read_insn(unwinder, call, &insn) && insn_flow(insn) == FLOW_CALL &&
	       allocation - alpha_call_target(unwinder, call, insn, gp_before(unwinder, call)) <
	       MAX_ENTRY_SIZE;
}

/*
 * Points @rule, which the function's prologue gave, at a slot that holds the
 * address after a call of this very function. All such slots must agree.
 */
bool alpha_find_thrower_return(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
			       struct alpha_rule *rule)
{
	struct alpha_loc size = rule->regs[ALPHA_UNWIND_SP];
	__u64 sp = frame->regs[ALPHA_UNWIND_SP], found = 0, value;
	int offset;

	if (size.base != ALPHA_UNWIND_SP || size.offset > MAX_FRAME_SIZE)
		return false;
	for (offset = 0; offset < size.offset; offset += 8) {
		if (!read_word(unwinder, unwinder->space->read_stack, sp + offset, &value))
			return false;
		if (!may_be_code(value, sp) || value == found ||
		    !follows_call_of(unwinder, value, rule->source_pc))
			continue;
		if (found)
			return false;
		found = value;
		rule->pc = LOC_SLOT(ALPHA_UNWIND_SP, offset);
	}
	return found && unwinder->budget;
}
