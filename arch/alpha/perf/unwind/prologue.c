// SPDX-License-Identifier: GPL-2.0
/*
 * Derives a rule from the preceding prologue, when search.c finds no return.
 *
 * That prologue is another function's if this one has none. So it counts only
 * if the function must have one and does not end in between, or if control gets
 * from there to here.
 */

#include "rule.h"

#define SCAN_LIMIT	32768
#define PROLOGUE_LIMIT	128
#define REACH_LIMIT	512
#define BLOCK_SIZE	256

/* How many instructions the compiler may put between the parts of a stack probing loop. */
#define PROBE_SPREAD	24
#define INSN_PROBE_LOOP	0xf6fffffcu	/* bne t9,.-12 */

/* Searches the PROBE_SPREAD instructions before *@pc for one that is @wanted under @mask. */
static bool find_before(struct alpha_unwinder *unwinder, __u64 *pc, __u32 mask, __u32 wanted,
			__u32 *insn)
{
	int i;

	for (i = 0; i < PROBE_SPREAD; i++) {
		*pc -= 4;
		if (!read_insn(unwinder, *pc, insn))
			return false;
		if ((*insn & mask) == wanted)
			return true;
	}
	return false;
}

static bool may_complete_large_frame(__u32 insn)
{
	return insn_is(insn, OP_LDA, REG_SP, REG_T8) || insn == 0x47f6041eu /* mov t8,sp */;
}

/*
 * The size of the frame that @insn at @pc completes, or 0. Beyond 32 KB, GCC does
 *
 *	lda t9,pages; lda t8,4096(sp)
 * 1:	stq zero,-8192(t8); subq t9,1,t9; lda t8,-8192(t8); bne t9,1b
 *	lda sp,-rest(t8)
 */
__s64 alpha_large_frame_size(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn)
{
	const __u32 lda_t9 = OP_LDA << 26 | REG_T9 << 21 | REG_ZERO << 16;
	__u32 found;

	if (!may_complete_large_frame(insn))
		return 0;
	if (!find_before(unwinder, &pc, ~0u, INSN_PROBE_LOOP, &found) ||
	    !find_before(unwinder, &pc, 0xffff8000u, lda_t9, &found))
		return 0;
	return (__s64)insn_disp(found) * 8192 - 4096 -
	       (insn_op(insn) == OP_LDA ? insn_disp(insn) : 0);
}

static __s64 frame_size(struct alpha_unwinder *unwinder, __u64 pc, __u32 insn)
{
	return insn_allocates(insn) ? -insn_disp(insn) : alpha_large_frame_size(unwinder, pc, insn);
}

static struct alpha_scanned_block *block_at(struct alpha_unwinder *unwinder, __u64 pc)
{
	return &unwinder->blocks[(pc / BLOCK_SIZE + unwinder->space->id) % ALPHA_UNWIND_NR_BLOCKS];
}

/* Whether the block at @pc was scanned in vain before, and its first instruction is unchanged. */
static bool block_has_no_prologue(struct alpha_unwinder *unwinder, __u64 pc)
{
	const struct alpha_scanned_block *block = block_at(unwinder, pc);
	__u32 insn;

	return block->pc == pc && block->space == unwinder->space->id &&
	       read_insn(unwinder, pc, &insn) && insn == block->insn;
}

/*
 * Moves *@pc back to the nearest instruction that begins a function or
 * allocates a frame, or else to @floor, where *@insn is 0.
 *
 * An interpreter's loop is longer than one chain's budget. So the blocks that
 * were passed are remembered, and the next search gets further.
 */
bool alpha_find_prologue(struct alpha_unwinder *unwinder, __u64 *pc, __u64 floor, __u32 *insn)
{
	__u64 at = *pc;

	while (at > floor) {
		if (*pc - at > SCAN_LIMIT * 4)
			return false;
		if (at % BLOCK_SIZE == 0 && block_has_no_prologue(unwinder, at - BLOCK_SIZE)) {
			at -= BLOCK_SIZE;
			continue;
		}
		at -= 4;
		if (!read_insn(unwinder, at, insn))
			return false;
		if (insn_begins_function(*insn) || insn_allocates(*insn) ||
		    may_complete_large_frame(*insn)) {
			*pc = at;
			return true;
		}
		if (at % BLOCK_SIZE == 0 && *pc - at >= BLOCK_SIZE) {
			struct alpha_scanned_block block = { at, unwinder->space->id, *insn };

			*block_at(unwinder, at) = block;
		}
	}
	*pc = floor;
	*insn = 0;
	return floor;
}

struct prologue {
	__s64 size;
	__s32 ra_offset, fp_offset;	/* -1 while the register itself has the value */
	bool saves_ra, sets_fp;		/* saves_ra is set even if the save is yet to run */
};

/* Reads what follows the allocation at @start, for a function that is about to run @pc. */
static void read_prologue(struct alpha_unwinder *unwinder, __u64 start, __u64 pc,
			  struct prologue *prologue)
{
	bool saves_fp = false;
	__u32 insn;
	__u64 at;

	prologue->ra_offset = -1;
	prologue->fp_offset = -1;
	prologue->saves_ra = false;
	prologue->sets_fp = false;
	for (at = start + 4; at - start < PROLOGUE_LIMIT * 4; at += 4) {
		if (!read_insn(unwinder, at, &insn))
			break;
		/* A call of a division routine leaves ra alone, so it may come before the save. */
		if (insn_flow(insn) != FLOW_NEXT &&
		    (insn_flow(insn) != FLOW_CALL || insn_ra(insn) != REG_T9))
			break;
		if (!prologue->saves_ra && insn_is(insn, OP_STQ, REG_RA, REG_SP)) {
			prologue->saves_ra = true;
			prologue->ra_offset = at < pc ? insn_disp(insn) : -1;
		} else if (!saves_fp && insn_is(insn, OP_STQ, REG_FP, REG_SP)) {
			saves_fp = true;
			prologue->fp_offset = at < pc ? insn_disp(insn) : -1;
		} else if (insn == INSN_MOV_SP_FP && saves_fp && at < pc) {
			prologue->sets_fp = true;
		}
	}
}

static void prologue_rule(const struct prologue *prologue, __u64 start, struct alpha_rule *rule)
{
	unsigned int base = prologue->sets_fp ? ALPHA_UNWIND_FP : ALPHA_UNWIND_SP;

	frameless_rule(rule, start);
	rule->regs[ALPHA_UNWIND_SP] = LOC_SUM(base, prologue->size);
	if (prologue->ra_offset >= 0)
		rule->pc = LOC_SLOT(base, prologue->ra_offset);
	if (prologue->fp_offset >= 0)
		rule->regs[ALPHA_UNWIND_FP] = LOC_SLOT(base, prologue->fp_offset);
}

/* The rule for the body of the function at @entry, if that has a frame. */
bool alpha_rule_from_entry(struct alpha_unwinder *unwinder, __u64 entry, struct alpha_rule *rule)
{
	struct prologue prologue;
	__u32 insn;
	__u64 at;

	for (at = entry; at - entry < PROLOGUE_LIMIT * 4; at += 4) {
		if (!read_insn(unwinder, at, &insn) ||
		    (insn_flow(insn) != FLOW_NEXT && insn != INSN_PROBE_LOOP))
			break;
		prologue.size = frame_size(unwinder, at, insn);
		if (prologue.size > 0) {
			read_prologue(unwinder, at, ~0ULL, &prologue);
			prologue_rule(&prologue, at, rule);
			return true;
		}
	}
	return false;
}

/* Whether the function at @start is seen to end before @pc, which is then in a cold part. */
static bool ends_before(struct alpha_unwinder *unwinder, __u64 start, __u64 pc)
{
	struct alpha_scan scan;

	alpha_scan_begin(&scan, start, REACH_LIMIT);
	while (alpha_scan_next(unwinder, &scan)) {
		if (scan.pc >= pc || scan.switches)
			return false;
	}
	return scan.limit;
}

/*
 * The rule for the instruction at @pc, given the @traits of a failed search.
 * @entry is where the function may begin, or 0.
 */
bool alpha_rule_from_prologue(struct alpha_unwinder *unwinder, __u64 pc, __u64 entry,
			      unsigned int traits, struct alpha_rule *rule)
{
	unsigned int allocations = 0;
	struct prologue prologue;
	__u64 at = pc;
	__u32 insn;

	if (traits & TRAIT_OUTERMOST)
		return false;
	if (traits || entry > pc || !entry || !alpha_code_reaches(unwinder, entry, pc, REACH_LIMIT))
		entry = 0;

	frameless_rule(rule, pc);
	for (;;) {
		if (!alpha_find_prologue(unwinder, &at, entry, &insn))
			return false;
		if (!insn || insn_begins_function(insn)) {
			/* This is a leaf. Its frame, if any, is in the rule by now. */
			if ((traits & TRAIT_CALLS) || allocations > 1)
				return false;
			break;
		}

		prologue.size = frame_size(unwinder, at, insn);
		if (prologue.size <= 0)
			continue;
		read_prologue(unwinder, at, pc, &prologue);
		prologue_rule(&prologue, at, rule);
		/* Later allocations are alloca()'s, and that needs fp. */
		if (prologue.sets_fp)
			break;
		if (prologue.saves_ra && allocations)
			return false;
		if (prologue.saves_ra)
			break;
		allocations++;
	}
	if (traits)
		return !ends_before(unwinder, at, pc);
	return entry || alpha_code_reaches(unwinder, at, pc, REACH_LIMIT);
}
