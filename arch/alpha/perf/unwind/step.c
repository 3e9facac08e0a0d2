// SPDX-License-Identifier: GPL-2.0
/* From one frame to the next: finds the rule, applies it, and checks the result. */

#include "rule.h"

/* The signal frames of arch/alpha/kernel/signal.c, which are ABI. */
#define INSN_MOV_SP_A0		0x47fe0410u
#define INSN_LDI_SIGRETURN	0x201f0067u
#define INSN_LDI_RT_SIGRETURN	0x201f015fu
#define RT_SIGFRAME_CONTEXT	176
#define SIGCONTEXT_PC		16
#define SIGCONTEXT_REG(n)	(32 + 8 * (n))

void alpha_unwind_begin(struct alpha_unwinder *unwinder, const struct alpha_unwind_space *space)
{
	unwinder->space = space;
	unwinder->budget = ALPHA_UNWIND_BUDGET;
}

/* If signal handlers return to @pc, the offset of their struct sigcontext. If not, -1. */
static int sigcontext_offset(struct alpha_unwinder *unwinder, __u64 pc)
{
	__u32 insn, number;

	if (!read_insn(unwinder, pc, &insn) || insn != INSN_MOV_SP_A0 ||
	    !read_insn(unwinder, pc + 4, &number) ||
	    !read_insn(unwinder, pc + 8, &insn) || insn != INSN_CALLSYS)
		return -1;
	if (number == INSN_LDI_RT_SIGRETURN)
		return RT_SIGFRAME_CONTEXT;
	return number == INSN_LDI_SIGRETURN ? 0 : -1;
}

static bool rule_from_signal(struct alpha_unwinder *unwinder, __u64 pc, struct alpha_rule *rule)
{
	static const __u8 numbers[ALPHA_UNWIND_NR_KEPT] = { REG_SP, REG_FP, REG_RA, REG_T9 };
	int context = -1, i;

	/* At any of its three instructions, or in the system call. */
	for (i = 0; i < 4 && context < 0; i++)
		context = sigcontext_offset(unwinder, pc - 4 * i);
	if (context < 0)
		return false;

	rule->pc = PLACE_SLOT(ALPHA_UNWIND_SP, context + SIGCONTEXT_PC);
	for (i = 0; i < ALPHA_UNWIND_NR_KEPT; i++)
		rule->regs[i] = PLACE_SLOT(ALPHA_UNWIND_SP, context + SIGCONTEXT_REG(numbers[i]));
	rule->witness = pc;
	rule->kind = ALPHA_RULE_SIGNAL;
	return true;
}

/* Where an interrupted function begins, if it has called no other. */
static __u64 likely_entry(struct alpha_unwinder *unwinder, const struct alpha_frame *frame)
{
	__u64 call = frame->regs[ALPHA_UNWIND_RA] - 4;
	__u32 insn;

	if (!knows(frame, ALPHA_UNWIND_RA) || call % 4 || !read_insn(unwinder, call, &insn))
		return 0;
	if (insn_op(insn) == OP_BSR)
		return branch_target(call, insn);
	return frame->pv % 4 ? 0 : frame->pv;
}

static bool find_rule(struct alpha_unwinder *unwinder, const struct alpha_frame *frame, __u64 pc,
		      struct alpha_rule *rule)
{
	unsigned int clues;
	bool returns;

	rule->may_end_function = false;
	if (!frame->in_call && rule_from_signal(unwinder, pc, rule))
		return true;
	if (!frame->in_call && alpha_has_dropped_frames(unwinder, pc))
		return false;
	unwinder->missed_code = false;
	returns = alpha_rule_from_return(unwinder, pc, rule, &clues);
	if (returns && !(clues & CLUE_CALLS))
		return true;
	if (clues & CLUE_THROWS) {
		returns = alpha_rule_from_prologue(unwinder, pc, 0, clues, rule);
		rule->kind = ALPHA_RULE_THROW;
		return returns;
	}

	/* A return that lies beyond a call is another function's if that call ends a cold part. */
	rule->may_end_function = true;
	if (alpha_rule_for_cold_part(unwinder, frame, pc, rule))
		return true;
	rule->may_end_function = !returns && !(clues & CLUE_SWITCHES);
	if (returns)
		return unwinder->budget;
	return alpha_rule_from_prologue(unwinder, pc, clues ? 0 : likely_entry(unwinder, frame),
					clues, rule);
}

/* Code can be replaced at any time, so a rule holds only while two instructions of it do. */
static bool still_holds(struct alpha_unwinder *unwinder, const struct alpha_cached_rule *cached,
			__u64 pc, __u32 insn)
{
	__u32 witness;

	return cached->pc == pc && cached->space == unwinder->space->id && cached->insn == insn &&
	       read_insn(unwinder, cached->rule.witness, &witness) &&
	       witness == cached->witness_insn;
}

/* The rule for @insn at @pc, which may be of kind ALPHA_RULE_NONE. */
static const struct alpha_rule *rule_for(struct alpha_unwinder *unwinder,
					 const struct alpha_frame *frame, __u64 pc, __u32 insn)
{
	unsigned int index = (pc >> 2 ^ pc >> 8 ^ unwinder->space->id) % ALPHA_UNWIND_NR_SETS;
	struct alpha_cached_rule *cached, *set = unwinder->cache[frame->in_call][index];
	struct alpha_rule *rule;
	bool lasting = true;

	for (cached = set; cached < set + ALPHA_UNWIND_NR_WAYS; cached++) {
		if (still_holds(unwinder, cached, pc, insn))
			return &cached->rule;
	}

	/* The victim is as good as random, so two calls of one chain do not take turns for long. */
	cached = &set[++unwinder->misses * 0x9e3779b1u / 65536 % ALPHA_UNWIND_NR_WAYS];
	rule = &cached->rule;
	if (!find_rule(unwinder, frame, pc, rule)) {
		rule->kind = ALPHA_RULE_NONE;
		rule->witness = pc - 4;
		lasting = !unwinder->missed_code && unwinder->budget;
	}
	lasting = lasting && read_insn(unwinder, rule->witness, &cached->witness_insn);
	cached->pc = lasting ? pc : 1;
	cached->space = unwinder->space->id;
	cached->insn = insn;
	return rule;
}

static bool evaluate(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
		     struct alpha_place place, __u64 *value)
{
	__u64 sum = frame->regs[place.base] + place.offset;

	if (place.kind < ALPHA_PLACE_SUM || !knows(frame, place.base))
		return false;
	*value = sum;
	if (place.kind == ALPHA_PLACE_SUM)
		return true;
	/* What lies below the stack pointer is left over from earlier calls. */
	return sum >= frame->regs[ALPHA_UNWIND_SP] &&
	       read_word(unwinder, unwinder->space->read_stack, sum, value);
}

/* The stack only shrinks, and by at least the slot that held the return address. */
static bool stack_is_sound(const struct alpha_rule *rule, const struct alpha_frame *frame,
			   const struct alpha_frame *next)
{
	__u64 sp = frame->regs[ALPHA_UNWIND_SP], next_sp = next->regs[ALPHA_UNWIND_SP];

	if (!knows(next, ALPHA_UNWIND_SP) || next_sp % 8)
		return false;
	/* If fp is where the frame begins, it can be no other frame's. */
	if (frame->doubts_fp && rule->regs[ALPHA_UNWIND_SP].base == ALPHA_UNWIND_FP &&
	    frame->regs[ALPHA_UNWIND_FP] != sp)
		return false;
	if (rule->kind == ALPHA_RULE_SIGNAL)
		return true;
	return rule->pc.kind == ALPHA_PLACE_SLOT ? next_sp > sp : next_sp >= sp;
}

/* A return address follows a call, unless the kernel has made it up. */
static bool check_return(struct alpha_unwinder *unwinder, struct alpha_frame *next)
{
	__u32 insn;

	if (next->pc == unwinder->space->trap_return)
		return true;
	next->in_call = read_insn(unwinder, next->pc - 4, &insn) &&
			insn_flow(insn) == FLOW_CALL && is_link_register(insn_ra(insn));
	return next->in_call || sigcontext_offset(unwinder, next->pc) >= 0;
}

static bool apply(struct alpha_unwinder *unwinder, const struct alpha_rule *rule,
		  struct alpha_frame *frame)
{
	struct alpha_frame next = {};
	int i;

	if (rule->kind == ALPHA_RULE_NONE || !evaluate(unwinder, frame, rule->pc, &next.pc) ||
	    !next.pc || next.pc % 4)
		return false;
	for (i = 0; i < ALPHA_UNWIND_NR_KEPT; i++)
		next.known |= evaluate(unwinder, frame, rule->regs[i], &next.regs[i]) << i;
	if (!stack_is_sound(rule, frame, &next))
		return false;
	if ((rule->kind == ALPHA_RULE_RETURN || rule->kind == ALPHA_RULE_THROW) &&
	    !check_return(unwinder, &next))
		return false;
	next.doubts_fp = rule->kind == ALPHA_RULE_THROW ||
			 (frame->doubts_fp && rule->regs[ALPHA_UNWIND_FP].kind != ALPHA_PLACE_SLOT);
	*frame = next;
	return true;
}

bool alpha_unwind_step(struct alpha_unwinder *unwinder, struct alpha_frame *frame)
{
	__u64 pc = current_insn(frame);
	struct alpha_rule rule;
	__u32 insn;

	if (pc % 4 || !knows(frame, ALPHA_UNWIND_SP))
		return false;
	charge(unwinder, COST_STEP);
	if (read_insn(unwinder, pc, &insn)) {
		rule = *rule_for(unwinder, frame, pc, insn);
		if (rule.kind == ALPHA_RULE_THROW &&
		    !alpha_find_thrower_return(unwinder, frame, &rule))
			return false;
		return apply(unwinder, &rule, frame);
	}

	/* The first call of a function faults its page in. */
	if (frame->in_call || pc != likely_entry(unwinder, frame))
		return false;
	frameless_rule(&rule, pc);
	return apply(unwinder, &rule, frame);
}

__u64 alpha_unwind_address(struct alpha_unwinder *unwinder, const struct alpha_frame *frame)
{
	__u64 call = frame->pc - 4;
	__u32 insn;

	if (!frame->in_call || (read_insn(unwinder, frame->pc, &insn) && insn_reloads_gp(insn)))
		return frame->pc;
	if (!read_insn(unwinder, call, &insn) ||
	    rule_for(unwinder, frame, call, insn)->may_end_function)
		return call;
	return frame->pc;
}
