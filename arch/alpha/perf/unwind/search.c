// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a function to a return, without running it.
 *
 * Every path from an instruction to a return undoes the same frame, so any one
 * will do. This needs neither the function's start nor a particular prologue,
 * and is as right in a frame that is half built or half gone as in a whole one.
 */

#include "rule.h"

#define SEARCH_LIMIT	2048

/* Most paths end at a switch's jump, if there is one. Reading the prologue is then quicker. */
#define SWITCH_LIMIT	128

#define PATH_CALLED	1u	/* it has passed a call, and has not loaded ra since */
#define PATH_ALLOCATED	2u
#define PATH_FORKED	4u
#define PATH_NORETURN	8u	/* it has passed a call that does not seem to return */
#define PATH_SET_RETURN	16u	/* ra has been loaded from the GOT */

enum outcome { GO_ON, DEAD_END, FOUND };

struct search {
	struct alpha_unwinder *unwinder;
	struct alpha_path path;
	struct alpha_rule *rule;
	unsigned int traits;
	unsigned int top, pending;	/* of unwinder->paths, a stack that drops its oldest */
	bool before_prologue;		/* *rule is valid even if no return is found */
};

/* Index of a register in alpha_path, or -1. */
static int tracked_index(unsigned int reg)
{
	switch (reg) {
	case REG_SP: return ALPHA_UNWIND_SP;
	case REG_FP: return ALPHA_UNWIND_FP;
	case REG_RA: return ALPHA_UNWIND_RA;
	case REG_T9: return ALPHA_UNWIND_T9;
	case REG_AT: return ALPHA_UNWIND_AT;
	case REG_T8: return ALPHA_UNWIND_T8;
	default: return -1;
	}
}

static struct alpha_loc value_of(const struct alpha_path *path, unsigned int reg)
{
	int index = tracked_index(reg);

	if (reg == REG_ZERO)
		return make_loc(ALPHA_LOC_CONSTANT, 0, 0);
	return index < 0 ? LOC_UNKNOWN : path->regs[index];
}

static struct alpha_loc plus(struct alpha_loc loc, __s64 amount)
{
	if (loc.kind == ALPHA_LOC_SLOT && amount)
		return LOC_UNKNOWN;
	return make_loc((enum alpha_loc_kind)loc.kind, loc.base, loc.offset + amount);
}

static struct alpha_loc slot_at(struct alpha_loc address, __s64 displacement)
{
	if (address.kind != ALPHA_LOC_SUM)
		return LOC_UNKNOWN;
	return LOC_SLOT(address.base, address.offset + displacement);
}

static struct alpha_loc load_result(const struct alpha_path *path, int index, struct alpha_loc slot)
{
	struct alpha_loc saved = path->saved[index].slot;

	if (slot.kind == ALPHA_LOC_UNKNOWN)
		return slot;
	/* A prologue may set fp before its last save, which the epilogue finds through fp. */
	if (saved.kind == ALPHA_LOC_SLOT && saved.offset == slot.offset &&
	    (saved.base == slot.base ||
	     (saved.base == ALPHA_UNWIND_SP && slot.base == ALPHA_UNWIND_FP)))
		return path->saved[index].value;
	return slot.base == ALPHA_UNWIND_SP && slot.offset < 0 ? LOC_UNKNOWN : slot;
}

static struct alpha_loc operate_result(const struct alpha_path *path, __u32 insn)
{
	bool literal = insn >> 12 & 1;
	struct alpha_loc a = value_of(path, insn_ra(insn));
	struct alpha_loc b = literal ? make_loc(ALPHA_LOC_CONSTANT, 0, insn >> 13 & 0xff) :
				       value_of(path, insn_rb(insn));
	unsigned int op = insn_op(insn), func = insn_func(insn);

	if (op == OP_INTL && func == FUNC_BIS && insn_ra(insn) == REG_ZERO)
		return b;
	if (op == OP_INTL && func == FUNC_BIS && !literal &&
	    (insn_rb(insn) == REG_ZERO || insn_rb(insn) == insn_ra(insn)))
		return a;
	if (op == OP_INTA && func == FUNC_ADDQ && a.kind == ALPHA_LOC_CONSTANT)
		return plus(b, a.offset);
	if (op == OP_INTA && func == FUNC_ADDQ && b.kind == ALPHA_LOC_CONSTANT)
		return plus(a, b.offset);
	if (op == OP_INTA && func == FUNC_SUBQ && b.kind == ALPHA_LOC_CONSTANT)
		return plus(a, -(__s64)b.offset);
	return LOC_UNKNOWN;
}

static struct alpha_loc insn_result(const struct alpha_path *path, int index, __u32 insn)
{
	struct alpha_loc base = value_of(path, insn_rb(insn));

	switch (insn_op(insn)) {
	case OP_LDA:
		return plus(base, insn_disp(insn));
	case OP_LDAH:
		return plus(base, (__s64)insn_disp(insn) * 65536);
	case OP_LDQ:
		return load_result(path, index, slot_at(base, insn_disp(insn)));
	case OP_INTA:
	case OP_INTL:
		return operate_result(path, insn);
	default:
		return LOC_UNKNOWN;
	}
}

/* Makes the rule for a return through register @link, from where the path stands. */
static enum outcome rule_for_return(struct search *search, unsigned int link)
{
	const struct alpha_path *path = &search->path;
	struct alpha_loc pc = value_of(path, link);
	struct alpha_rule *rule = search->rule;

	if (pc.kind < ALPHA_LOC_SUM || path->regs[ALPHA_UNWIND_SP].kind != ALPHA_LOC_SUM)
		return DEAD_END;
	frameless_rule(rule, path->source_pc ? path->source_pc : path->pc);
	rule->pc = pc;
	rule->regs[ALPHA_UNWIND_SP] = path->regs[ALPHA_UNWIND_SP];
	rule->regs[ALPHA_UNWIND_FP] = path->regs[ALPHA_UNWIND_FP];
	/* A division routine returns through t9. Its caller may be a leaf that still needs ra. */
	if (link != REG_RA)
		rule->regs[ALPHA_UNWIND_RA] = path->regs[ALPHA_UNWIND_RA];
	return FOUND;
}

/* PALcode's frame is ps, pc, gp and three arguments. */
static enum outcome rule_for_rti(struct search *search)
{
	struct alpha_loc sp = search->path.regs[ALPHA_UNWIND_SP];
	struct alpha_rule *rule = search->rule;

	if (sp.kind != ALPHA_LOC_SUM)
		return DEAD_END;
	__builtin_memcpy(rule->regs, search->path.regs, sizeof(rule->regs));
	rule->pc = slot_at(sp, 8);
	rule->regs[ALPHA_UNWIND_SP] = plus(sp, 48);
	rule->source_pc = search->path.pc;
	rule->kind = ALPHA_RULE_TRAP;
	return FOUND;
}

static bool is_popped(const struct alpha_path *path, struct alpha_loc slot)
{
	struct alpha_loc sp = path->regs[ALPHA_UNWIND_SP];

	return slot.kind == ALPHA_LOC_SLOT && sp.kind == ALPHA_LOC_SUM &&
	       slot.base == sp.base && slot.offset < sp.offset;
}

static void store(struct search *search, __u32 insn)
{
	struct alpha_path *path = &search->path;
	int index = tracked_index(insn_ra(insn));

	/* A register's first store is the one that saves it. */
	if (index < 0 || path->regs[index].kind == ALPHA_LOC_UNKNOWN ||
	    path->saved[index].slot.kind != ALPHA_LOC_UNKNOWN || insn_rb(insn) == REG_ZERO)
		return;
	path->saved[index].slot = slot_at(value_of(path, insn_rb(insn)), insn_disp(insn));
	path->saved[index].value = path->regs[index];
	if (index == ALPHA_UNWIND_RA && (path->flags & PATH_ALLOCATED))
		search->before_prologue = true;
}

/* A tail call's prologue will save the registers again, elsewhere. */
static void forget_popped_saves(struct alpha_path *path)
{
	int i;

	for (i = 0; i < ALPHA_UNWIND_NR_REGS; i++) {
		if (is_popped(path, path->saved[i].slot))
			path->saved[i].slot = LOC_UNKNOWN;
	}
}

static enum outcome execute(struct search *search, __u32 insn)
{
	struct alpha_path *path = &search->path;
	int index = tracked_index(insn_destination(insn));

	if ((path->flags & PATH_CALLED) && insn_is_prologue(insn))
		return DEAD_END;
	if (insn_drops_frames(insn) && path->regs[ALPHA_UNWIND_AT].kind != ALPHA_LOC_CONSTANT) {
		/* If no branch precedes this, the saved registers are already the handler's. */
		if (!(path->flags & PATH_FORKED))
			search->traits |= TRAIT_THROWS;
		return DEAD_END;
	}
	if (insn_op(insn) == OP_STQ)
		store(search, insn);
	if (index < 0)
		return GO_ON;

	if (index == ALPHA_UNWIND_SP) {
		charge(search->unwinder, COST_MOVE_SP);
		/* A stack probing loop is part of a prologue, so no frame exists before it. */
		if (alpha_large_frame_size(search->unwinder, path->pc, insn))
			return rule_for_return(search, REG_RA);
		if (insn_allocates(insn) && !search->before_prologue &&
		    rule_for_return(search, REG_RA) == FOUND)
			path->flags |= PATH_ALLOCATED;
		path->source_pc = path->pc;
	}
	path->regs[index] = insn_result(path, index, insn);
	if (index == ALPHA_UNWIND_SP)
		forget_popped_saves(path);
	if (index == ALPHA_UNWIND_RA && path->regs[index].kind >= ALPHA_LOC_SUM &&
	    insn_op(insn) == OP_LDQ)
		path->flags &= ~PATH_CALLED;
	if (insn_is(insn, OP_LDQ, REG_RA, REG_GP))
		path->flags |= PATH_SET_RETURN;
	else if (index == ALPHA_UNWIND_RA && !insn_is(insn, OP_LDA, REG_RA, REG_RA))
		path->flags &= ~PATH_SET_RETURN;
	return GO_ON;
}

static enum outcome call(struct search *search, unsigned int link)
{
	struct alpha_path *path = &search->path;

	/* Any other link register means a private convention, which may move sp. */
	if (!is_link_register(link))
		return DEAD_END;
	path->regs[ALPHA_UNWIND_AT] = LOC_UNKNOWN;
	if (link != REG_AT)
		path->regs[ALPHA_UNWIND_T9] = LOC_UNKNOWN;
	if (link != REG_RA)
		return GO_ON;

	path->regs[ALPHA_UNWIND_T8] = LOC_UNKNOWN;
	path->regs[ALPHA_UNWIND_RA] = LOC_UNKNOWN;
	path->flags = (path->flags | PATH_CALLED) & ~PATH_SET_RETURN;
	search->traits |= TRAIT_CALLS;
	return GO_ON;
}

static enum outcome jump(struct search *search, __u32 insn)
{
	__u64 trap_return = search->unwinder->space->trap_return;
	struct alpha_path *path = &search->path;

	if (insn_returns(insn))
		return rule_for_return(search, insn_rb(insn));
	/* entArith and its like jump to their handler, with the kernel's exit code in ra. */
	if ((path->flags & PATH_SET_RETURN) && trap_return) {
		path->pc = trap_return;
		return call(search, REG_RA);
	}
	if (alpha_jump_is_tail_call(search->unwinder, path->pc, insn))
		return rule_for_return(search, REG_RA);
	search->traits |= TRAIT_SWITCHES;
	return DEAD_END;
}

/* The epilogue is more likely ahead, so the higher address is followed first. */
static void fork_path(struct search *search, __u64 target)
{
	struct alpha_path *path = &search->path;
	struct alpha_path *other = &search->unwinder->paths[search->top++ % ALPHA_UNWIND_NR_PATHS];
	__u64 next = path->pc + 4;

	charge(search->unwinder, COST_FORK);
	path->flags |= PATH_FORKED;
	*other = *path;
	other->pc = target > next ? next : target;
	path->pc = target > next ? target : next;
	if (search->pending < ALPHA_UNWIND_NR_PATHS)
		search->pending++;
}

static enum outcome branch(struct search *search, __u32 insn, enum flow flow)
{
	struct alpha_path *path = &search->path;
	__u64 target = branch_target(path->pc, insn);

	/* Once ra is reloaded and its slot popped, a branch is a tail call. */
	if (flow == FLOW_GOTO && is_popped(path, path->regs[ALPHA_UNWIND_RA]))
		return rule_for_return(search, REG_RA);
	/* A noreturn call may be followed by a cold part that branches into another function. */
	if ((path->flags & PATH_NORETURN) || !first_visit(search->unwinder, path->pc))
		return DEAD_END;
	if (flow == FLOW_BRANCH) {
		fork_path(search, target);
		return GO_ON;
	}
	execute(search, insn);
	path->pc = target;
	return GO_ON;
}

/* A quick filter: most instructions neither name a tracked register nor begin a function. */
static bool may_affect_frame(__u32 insn)
{
	const __u32 regs = 1u << REG_SP | 1u << REG_FP | 1u << REG_RA | 1u << REG_T9 |
			   1u << REG_AT | 1u << REG_T8;

	return ((regs >> insn_ra(insn) | regs >> insn_rc(insn)) & 1) || insn_begins_function(insn);
}

static enum outcome advance(struct search *search)
{
	struct alpha_path *path = &search->path;
	enum outcome outcome;
	enum flow flow;
	__u32 insn;

	if (!read_insn(search->unwinder, path->pc, &insn))
		return DEAD_END;

	flow = insn_flow(insn);
	switch (flow) {
	case FLOW_BRANCH:
	case FLOW_GOTO:
		return branch(search, insn, flow);
	case FLOW_JUMP:
		return jump(search, insn);
	case FLOW_END:
		if (insn == INSN_HALT && (path->flags & PATH_CALLED))
			search->traits |= TRAIT_OUTERMOST;
		return insn == INSN_RTI ? rule_for_rti(search) : DEAD_END;
	case FLOW_CALL:
		if (alpha_call_is_noreturn(search->unwinder, path->pc, insn))
			path->flags |= PATH_NORETURN;
		outcome = call(search, insn_ra(insn));
		break;
	default:
		outcome = may_affect_frame(insn) ? execute(search, insn) : GO_ON;
	}
	path->pc += 4;
	return outcome;
}

/* The rule for the instruction at @pc, before it runs. Sets @traits in any case. */
bool alpha_rule_from_return(struct alpha_unwinder *unwinder, __u64 pc, struct alpha_rule *rule,
			    unsigned int *traits)
{
	struct search search = {};
	enum outcome outcome = GO_ON;
	int i;

	search.unwinder = unwinder;
	search.rule = rule;
	search.path.pc = pc;
	for (i = 0; i < ALPHA_UNWIND_NR_REGS; i++)
		search.path.regs[i] = LOC_SUM(i, 0);
	clear_visited(unwinder);

	for (i = 0; i < SEARCH_LIMIT; i++) {
		outcome = advance(&search);
		if (outcome == GO_ON)
			continue;
		if (outcome == FOUND || !search.pending || !unwinder->budget ||
		    (i > SWITCH_LIMIT && (search.traits & TRAIT_SWITCHES)))
			break;
		charge(unwinder, COST_FORK);
		search.pending--;
		search.path = unwinder->paths[--search.top % ALPHA_UNWIND_NR_PATHS];
	}
	*traits = search.traits;
	return outcome == FOUND || search.before_prologue;
}
