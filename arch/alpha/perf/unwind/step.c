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

	/* @pc may be at any of the trampoline's three instructions, or just after them. */
	for (i = 0; i < 4 && context < 0; i++)
		context = sigcontext_offset(unwinder, pc - 4 * i);
	if (context < 0)
		return false;

	rule->pc = LOC_SLOT(ALPHA_UNWIND_SP, context + SIGCONTEXT_PC);
	for (i = 0; i < ALPHA_UNWIND_NR_KEPT; i++)
		rule->regs[i] = LOC_SLOT(ALPHA_UNWIND_SP, context + SIGCONTEXT_REG(numbers[i]));
	rule->source_pc = pc;
	rule->kind = ALPHA_RULE_SIGNAL;
	return true;
}

/* Where an interrupted function begins, if it has called no other. */
static __u64 likely_entry(struct alpha_unwinder *unwinder, const struct alpha_frame *frame)
{
	__u64 call = frame->regs[ALPHA_UNWIND_RA] - 4;
	__u32 insn;

	if (!has_reg(frame, ALPHA_UNWIND_RA) || call % 4 || !read_insn(unwinder, call, &insn))
		return 0;
	if (insn_op(insn) == OP_BSR)
		return branch_target(call, insn);
	return frame->pv % 4 ? 0 : frame->pv;
}

static bool find_rule(struct alpha_unwinder *unwinder, const struct alpha_frame *frame, __u64 pc,
		      struct alpha_rule *rule)
{
	unsigned int traits;
	bool returns;

	rule->may_end_function = false;
	if (!frame->in_call && rule_from_signal(unwinder, pc, rule))
		return true;
	if (!frame->in_call && alpha_has_dropped_frames(unwinder, pc))
		return false;
	unwinder->missed_code = false;
	returns = alpha_rule_from_return(unwinder, pc, rule, &traits);
	if (returns && !(traits & TRAIT_CALLS))
		return true;
	if (traits & TRAIT_THROWS) {
		returns = alpha_rule_from_prologue(unwinder, pc, 0, traits, rule);
		rule->kind = ALPHA_RULE_THROW;
		return returns;
	}

	/* A return that lies beyond a call is another function's if that call ends a cold part. */
	rule->may_end_function = true;
	if (alpha_rule_for_cold_part(unwinder, frame, pc, rule))
		return true;
	rule->may_end_function = !returns && !(traits & TRAIT_SWITCHES);
	if (returns)
		return unwinder->budget;
	return alpha_rule_from_prologue(unwinder, pc, traits ? 0 : likely_entry(unwinder, frame),
					traits, rule);
}

/* Code can be replaced at any time, so the instructions at @pc and source_pc are compared. */
static bool cache_hit(struct alpha_unwinder *unwinder, const struct alpha_cached_rule *cached,
		      __u64 pc, __u32 insn)
{
	__u32 source_pc;

	return cached->pc == pc && cached->space == unwinder->space->id && cached->insn == insn &&
	       read_insn(unwinder, cached->rule.source_pc, &source_pc) &&
	       source_pc == cached->source_insn;
}

/* The rule for @insn at @pc, which may be of kind ALPHA_RULE_NONE. */
static const struct alpha_rule *rule_for(struct alpha_unwinder *unwinder,
					 const struct alpha_frame *frame, __u64 pc, __u32 insn)
{
	unsigned int index = (pc >> 2 ^ pc >> 8 ^ unwinder->space->id) % ALPHA_UNWIND_NR_SETS;
	struct alpha_cached_rule *cached, *set = unwinder->cache[frame->in_call][index];
	struct alpha_rule *rule;
	bool cacheable = true;

	for (cached = set; cached < set + ALPHA_UNWIND_NR_WAYS; cached++) {
		if (cache_hit(unwinder, cached, pc, insn))
			return &cached->rule;
	}

	/* The victim is pseudo-random, so two calls of a chain do not keep evicting each other. */
	cached = &set[++unwinder->misses * 0x9e3779b1u / 65536 % ALPHA_UNWIND_NR_WAYS];
	rule = &cached->rule;
	if (!find_rule(unwinder, frame, pc, rule)) {
		rule->kind = ALPHA_RULE_NONE;
		rule->source_pc = pc - 4;
		cacheable = !unwinder->missed_code && unwinder->budget;
	}
	cacheable = cacheable && read_insn(unwinder, rule->source_pc, &cached->source_insn);
	cached->pc = cacheable ? pc : 1;
	cached->space = unwinder->space->id;
	cached->insn = insn;
	return rule;
}

static bool evaluate(struct alpha_unwinder *unwinder, const struct alpha_frame *frame,
		     struct alpha_loc loc, __u64 *value)
{
	__u64 sum = frame->regs[loc.base] + loc.offset;

	if (loc.kind < ALPHA_LOC_SUM || !has_reg(frame, loc.base))
		return false;
	*value = sum;
	if (loc.kind == ALPHA_LOC_SUM)
		return true;
	/* What lies below the stack pointer is left over from earlier calls. */
	return sum >= frame->regs[ALPHA_UNWIND_SP] &&
	       read_word(unwinder, unwinder->space->read_stack, sum, value);
}

/* The stack only shrinks, and by at least the slot that held the return address. */
static bool next_sp_is_valid(const struct alpha_rule *rule, const struct alpha_frame *frame,
			     const struct alpha_frame *next)
{
	__u64 sp = frame->regs[ALPHA_UNWIND_SP], next_sp = next->regs[ALPHA_UNWIND_SP];

	if (!has_reg(next, ALPHA_UNWIND_SP) || next_sp % 8)
		return false;
	/* An unreliable fp is used only if it equals sp: it cannot then be an outer frame's. */
	if (frame->fp_unreliable && rule->regs[ALPHA_UNWIND_SP].base == ALPHA_UNWIND_FP &&
	    frame->regs[ALPHA_UNWIND_FP] != sp)
		return false;
	if (rule->kind == ALPHA_RULE_SIGNAL)
		return true;
	return rule->pc.kind == ALPHA_LOC_SLOT ? next_sp > sp : next_sp >= sp;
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
	if (!next_sp_is_valid(rule, frame, &next))
		return false;
	if ((rule->kind == ALPHA_RULE_RETURN || rule->kind == ALPHA_RULE_THROW) &&
	    !check_return(unwinder, &next))
		return false;
	next.fp_unreliable = rule->kind == ALPHA_RULE_THROW ||
			     (frame->fp_unreliable &&
			      rule->regs[ALPHA_UNWIND_FP].kind != ALPHA_LOC_SLOT);
	*frame = next;
	return true;
}

bool alpha_unwind_step(struct alpha_unwinder *unwinder, struct alpha_frame *frame)
{
	__u64 pc = current_insn(frame);
	struct alpha_rule rule;
	__u32 insn;

	if (pc % 4 || !has_reg(frame, ALPHA_UNWIND_SP))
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
