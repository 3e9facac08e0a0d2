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

/* In a function that switches, most paths end at that jump. Its prologue is the quicker way. */
#define SWITCH_LIMIT	128

#define PATH_CALLED	1u	/* and has not loaded ra since */
#define PATH_ALLOCATED	2u
#define PATH_FORKED	4u
#define PATH_STRAYED	8u	/* it has passed a call that does not seem to return */
#define PATH_SET_RETURN	16u	/* ra has been loaded from the table of addresses */

enum outcome { GO_ON, DEAD_END, FOUND };

struct search {
	struct alpha_unwinder *unwinder;
	struct alpha_path path;
	struct alpha_rule *rule;
	unsigned int clues;
	unsigned int top, pending;	/* of unwinder->paths, a stack that drops its oldest */
	bool before_prologue;		/* so *rule holds, even if no return is found */
};

/* Index of a register in alpha_path, or -1. */
static int tracked(unsigned int reg)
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

static struct alpha_place value_of(const struct alpha_path *path, unsigned int reg)
{
	int index = tracked(reg);

	if (reg == REG_ZERO)
		return make_place(ALPHA_PLACE_CONSTANT, 0, 0);
	return index < 0 ? PLACE_UNKNOWN : path->regs[index];
}

static struct alpha_place plus(struct alpha_place place, __s64 amount)
{
	if (place.kind == ALPHA_PLACE_SLOT && amount)
		return PLACE_UNKNOWN;
	return make_place((enum alpha_place_kind)place.kind, place.base, place.offset + amount);
}

static struct alpha_place slot_at(struct alpha_place address, __s64 displacement)
{
	if (address.kind != ALPHA_PLACE_SUM)
		return PLACE_UNKNOWN;
	return PLACE_SLOT(address.base, address.offset + displacement);
}

static struct alpha_place loaded(const struct alpha_path *path, int index, struct alpha_place slot)
{
	struct alpha_place saved = path->saved[index].slot;

	if (slot.kind == ALPHA_PLACE_UNKNOWN)
		return slot;
	/* A prologue may set fp before its last save, which the epilogue finds through fp. */
	if (saved.kind == ALPHA_PLACE_SLOT && saved.offset == slot.offset &&
	    (saved.base == slot.base ||
	     (saved.base == ALPHA_UNWIND_SP && slot.base == ALPHA_UNWIND_FP)))
		return path->saved[index].value;
	return slot.base == ALPHA_UNWIND_SP && slot.offset < 0 ? PLACE_UNKNOWN : slot;
}

static struct alpha_place operated(const struct alpha_path *path, __u32 insn)
{
	bool literal = insn >> 12 & 1;
	struct alpha_place a = value_of(path, insn_ra(insn));
	struct alpha_place b = literal ? make_place(ALPHA_PLACE_CONSTANT, 0, insn >> 13 & 0xff) :
					 value_of(path, insn_rb(insn));
	unsigned int op = insn_op(insn), func = insn_func(insn);

	if (op == OP_INTL && func == FUNC_BIS && insn_ra(insn) == REG_ZERO)
		return b;
	if (op == OP_INTL && func == FUNC_BIS && !literal &&
	    (insn_rb(insn) == REG_ZERO || insn_rb(insn) == insn_ra(insn)))
		return a;
	if (op == OP_INTA && func == FUNC_ADDQ && a.kind == ALPHA_PLACE_CONSTANT)
		return plus(b, a.offset);
	if (op == OP_INTA && func == FUNC_ADDQ && b.kind == ALPHA_PLACE_CONSTANT)
		return plus(a, b.offset);
	if (op == OP_INTA && func == FUNC_SUBQ && b.kind == ALPHA_PLACE_CONSTANT)
		return plus(a, -(__s64)b.offset);
	return PLACE_UNKNOWN;
}

static struct alpha_place result(const struct alpha_path *path, int index, __u32 insn)
{
	struct alpha_place base = value_of(path, insn_rb(insn));

	switch (insn_op(insn)) {
	case OP_LDA:
		return plus(base, insn_disp(insn));
	case OP_LDAH:
		return plus(base, (__s64)insn_disp(insn) * 65536);
	case OP_LDQ:
		return loaded(path, index, slot_at(base, insn_disp(insn)));
	case OP_INTA:
	case OP_INTL:
		return operated(path, insn);
	default:
		return PLACE_UNKNOWN;
	}
}

/* Makes the rule for a return through register @link, from where the path stands. */
static enum outcome returns(struct search *search, unsigned int link)
{
	const struct alpha_path *path = &search->path;
	struct alpha_place pc = value_of(path, link);
	struct alpha_rule *rule = search->rule;

	if (pc.kind < ALPHA_PLACE_SUM || path->regs[ALPHA_UNWIND_SP].kind != ALPHA_PLACE_SUM)
		return DEAD_END;
	frameless_rule(rule, path->witness ? path->witness : path->pc);
	rule->pc = pc;
	rule->regs[ALPHA_UNWIND_SP] = path->regs[ALPHA_UNWIND_SP];
	rule->regs[ALPHA_UNWIND_FP] = path->regs[ALPHA_UNWIND_FP];
	/* Who divides is still a leaf, with its return address in ra. */
	if (link != REG_RA)
		rule->regs[ALPHA_UNWIND_RA] = path->regs[ALPHA_UNWIND_RA];
	return FOUND;
}

/* PALcode's frame is ps, pc, gp and three arguments. */
static enum outcome returns_from_trap(struct search *search)
{
	struct alpha_place sp = search->path.regs[ALPHA_UNWIND_SP];
	struct alpha_rule *rule = search->rule;

	if (sp.kind != ALPHA_PLACE_SUM)
		return DEAD_END;
	__builtin_memcpy(rule->regs, search->path.regs, sizeof(rule->regs));
	rule->pc = slot_at(sp, 8);
	rule->regs[ALPHA_UNWIND_SP] = plus(sp, 48);
	rule->witness = search->path.pc;
	rule->kind = ALPHA_RULE_TRAP;
	return FOUND;
}

static bool is_popped(const struct alpha_path *path, struct alpha_place slot)
{
	struct alpha_place sp = path->regs[ALPHA_UNWIND_SP];

	return slot.kind == ALPHA_PLACE_SLOT && sp.kind == ALPHA_PLACE_SUM &&
	       slot.base == sp.base && slot.offset < sp.offset;
}

static void store(struct search *search, __u32 insn)
{
	struct alpha_path *path = &search->path;
	int index = tracked(insn_ra(insn));

	/* A register's first store is the one that saves it. */
	if (index < 0 || path->regs[index].kind == ALPHA_PLACE_UNKNOWN ||
	    path->saved[index].slot.kind != ALPHA_PLACE_UNKNOWN || insn_rb(insn) == REG_ZERO)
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
			path->saved[i].slot = PLACE_UNKNOWN;
	}
}

static enum outcome execute(struct search *search, __u32 insn)
{
	struct alpha_path *path = &search->path;
	int index = tracked(insn_destination(insn));

	if ((path->flags & PATH_CALLED) && insn_is_prologue(insn))
		return DEAD_END;
	if (insn_drops_frames(insn) && path->regs[ALPHA_UNWIND_AT].kind != ALPHA_PLACE_CONSTANT) {
		/* With no choice left before this, the saved registers are the handler's by now. */
		if (!(path->flags & PATH_FORKED))
			search->clues |= CLUE_THROWS;
		return DEAD_END;
	}
	if (insn_op(insn) == OP_STQ)
		store(search, insn);
	if (index < 0)
		return GO_ON;

	if (index == ALPHA_UNWIND_SP) {
		charge(search->unwinder, COST_MOVE_SP);
		/* What a probing loop has computed cannot be followed, but it is a prologue's. */
		if (alpha_large_frame_size(search->unwinder, path->pc, insn))
			return returns(search, REG_RA);
		if (insn_allocates(insn) && !search->before_prologue &&
		    returns(search, REG_RA) == FOUND)
			path->flags |= PATH_ALLOCATED;
		path->witness = path->pc;
	}
	path->regs[index] = result(path, index, insn);
	if (index == ALPHA_UNWIND_SP)
		forget_popped_saves(path);
	if (index == ALPHA_UNWIND_RA && path->regs[index].kind >= ALPHA_PLACE_SUM &&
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
	path->regs[ALPHA_UNWIND_AT] = PLACE_UNKNOWN;
	if (link != REG_AT)
		path->regs[ALPHA_UNWIND_T9] = PLACE_UNKNOWN;
	if (link != REG_RA)
		return GO_ON;

	path->regs[ALPHA_UNWIND_T8] = PLACE_UNKNOWN;
	path->regs[ALPHA_UNWIND_RA] = PLACE_UNKNOWN;
	path->flags = (path->flags | PATH_CALLED) & ~PATH_SET_RETURN;
	search->clues |= CLUE_CALLS;
	return GO_ON;
}

static enum outcome jump(struct search *search, __u32 insn)
{
	__u64 trap_return = search->unwinder->space->trap_return;
	struct alpha_path *path = &search->path;

	if (insn_returns(insn))
		return returns(search, insn_rb(insn));
	/* entArith and its like jump to their handler, with the way out of the kernel in ra. */
	if ((path->flags & PATH_SET_RETURN) && trap_return) {
		path->pc = trap_return;
		return call(search, REG_RA);
	}
	if (alpha_jump_is_tail_call(search->unwinder, path->pc, insn))
		return returns(search, REG_RA);
	search->clues |= CLUE_SWITCHES;
	return DEAD_END;
}

/* The epilogue is more likely ahead, so that way goes first and the other waits. */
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

	/* Once ra is reloaded and its slot given up, a branch is a tail call. */
	if (flow == FLOW_GOTO && is_popped(path, path->regs[ALPHA_UNWIND_RA]))
		return returns(search, REG_RA);
	/* What follows such a call may be a cold part of another function, which branches home. */
	if ((path->flags & PATH_STRAYED) || !first_visit(search->unwinder, path->pc))
		return DEAD_END;
	if (flow == FLOW_BRANCH) {
		fork_path(search, target);
		return GO_ON;
	}
	execute(search, insn);
	path->pc = target;
	return GO_ON;
}

/* Most instructions do not. */
static bool may_matter(__u32 insn)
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
			search->clues |= CLUE_OUTERMOST;
		return insn == INSN_RTI ? returns_from_trap(search) : DEAD_END;
	case FLOW_CALL:
		if (alpha_call_is_final(search->unwinder, path->pc, insn))
			path->flags |= PATH_STRAYED;
		outcome = call(search, insn_ra(insn));
		break;
	default:
		outcome = may_matter(insn) ? execute(search, insn) : GO_ON;
	}
	path->pc += 4;
	return outcome;
}

/* The rule for the instruction at @pc, before it runs. Sets @clues in any case. */
bool alpha_rule_from_return(struct alpha_unwinder *unwinder, __u64 pc, struct alpha_rule *rule,
			    unsigned int *clues)
{
	struct search search = {};
	enum outcome outcome = GO_ON;
	int i;

	search.unwinder = unwinder;
	search.rule = rule;
	search.path.pc = pc;
	for (i = 0; i < ALPHA_UNWIND_NR_REGS; i++)
		search.path.regs[i] = PLACE_SUM(i, 0);
	forget_branches(unwinder);

	for (i = 0; i < SEARCH_LIMIT; i++) {
		outcome = advance(&search);
		if (outcome == GO_ON)
			continue;
		if (outcome == FOUND || !search.pending || !unwinder->budget ||
		    (i > SWITCH_LIMIT && (search.clues & CLUE_SWITCHES)))
			break;
		charge(unwinder, COST_FORK);
		search.pending--;
		search.path = unwinder->paths[--search.top % ALPHA_UNWIND_NR_PATHS];
	}
	*clues = search.clues;
	return outcome == FOUND || search.before_prologue;
}
