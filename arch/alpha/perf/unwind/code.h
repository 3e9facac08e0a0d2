/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and recognising instructions. */
#ifndef _ALPHA_PERF_UNWIND_CODE_H
#define _ALPHA_PERF_UNWIND_CODE_H

#include "unwind.h"

enum {
	REG_FP = 15, REG_T8 = 22, REG_T9 = 23, REG_RA = 26, REG_PV = 27, REG_AT = 28,
	REG_GP = 29, REG_SP = 30, REG_ZERO = 31,
};

enum {
	OP_PAL = 0x00, OP_LDA = 0x08, OP_LDAH = 0x09, OP_LDWU = 0x0c, OP_INTA = 0x10,
	OP_INTL = 0x11, OP_INTM = 0x13, OP_MISC = 0x18, OP_JUMP = 0x1a, OP_FPTI = 0x1c,
	OP_LDL = 0x28, OP_LDQ = 0x29, OP_LDQ_L = 0x2b, OP_STQ = 0x2d, OP_STL_C = 0x2e,
	OP_BR = 0x30, OP_BSR = 0x34,
};

enum { FUNC_ADDQ = 0x20, FUNC_SUBQ = 0x29, FUNC_BIS = 0x20 };

#define INSN_HALT	0x00000000u
#define INSN_RTI	0x0000003fu
#define INSN_BUGCHK	0x00000081u
#define INSN_CALLSYS	0x00000083u
#define INSN_MOV_SP_FP	0x47fe040fu
#define INSN_UNOP	0x2ffe0000u
#define INSN_NOP	0x47ff041fu
#define INSN_FNOP	0x5fff041fu

/* Costs against ALPHA_UNWIND_BUDGET. Reading and decoding an instruction costs 1. */
#define COST_MOVE_SP	1
#define COST_FORK	2
#define COST_CLEAR	4
#define COST_STEP	6
#define COST_FAULT	12

/* What an instruction does to the flow of control. */
enum flow {
	FLOW_NEXT,
	FLOW_BRANCH,		/* conditional */
	FLOW_GOTO,
	FLOW_CALL,
	FLOW_JUMP,		/* through a register: a return, a tail call or a switch */
	FLOW_END,		/* nothing follows, or it is no instruction */
};

static inline unsigned int insn_op(__u32 insn) { return insn >> 26; }
static inline unsigned int insn_ra(__u32 insn) { return insn >> 21 & 31; }
static inline unsigned int insn_rb(__u32 insn) { return insn >> 16 & 31; }
static inline unsigned int insn_rc(__u32 insn) { return insn & 31; }
static inline unsigned int insn_func(__u32 insn) { return insn >> 5 & 0x7f; }
static inline __s32 insn_disp(__u32 insn) { return (__s16)insn; }

static inline __u64 branch_target(__u64 pc, __u32 insn)
{
	return pc + 4 + ((__s32)(insn << 11) >> 9);
}

static inline enum flow insn_flow(__u32 insn)
{
	/* These opcodes are unassigned, or for PALcode only. */
	const __u64 reserved = 0xea0000fe;
	unsigned int op = insn_op(insn);

	if (op == OP_BR)
		return FLOW_GOTO;
	if (op == OP_BSR)
		return insn_ra(insn) == REG_ZERO ? FLOW_GOTO : FLOW_CALL;
	if (op > OP_BR)
		return FLOW_BRANCH;
	if (op == OP_JUMP)
		return insn_ra(insn) == REG_ZERO ? FLOW_JUMP : FLOW_CALL;
	if (op == OP_PAL && (insn == INSN_HALT || insn == INSN_RTI || insn == INSN_BUGCHK))
		return FLOW_END;
	return reserved >> op & 1 ? FLOW_END : FLOW_NEXT;
}

/* Ordinary functions return through ra, the division routines through t9, _mcount through at. */
static inline bool is_link_register(unsigned int reg)
{
	return reg == REG_RA || reg == REG_T9 || reg == REG_AT;
}

/* Whether this is "op ra,any(rb)". */
static inline bool insn_is(__u32 insn, unsigned int op, unsigned int ra, unsigned int rb)
{
	return insn >> 16 == (op << 10 | ra << 5 | rb);
}

/* "ldah gp,any(pv)", with which a function that uses any global begins. */
static inline bool insn_begins_function(__u32 insn)
{
	return insn_is(insn, OP_LDAH, REG_GP, REG_PV);
}

/* "ldah gp,any(ra)", which follows a call that may have changed gp. */
static inline bool insn_reloads_gp(__u32 insn)
{
	return insn_is(insn, OP_LDAH, REG_GP, REG_RA);
}

/* Whether a jump has the hint of a return. */
static inline bool insn_returns(__u32 insn)
{
	return (insn >> 14 & 3) == 2;
}

static inline bool insn_is_padding(__u32 insn)
{
	return insn == INSN_UNOP || insn == INSN_NOP || insn == INSN_FNOP;
}

/* "addq sp,at,any", by which __builtin_eh_return() drops the frames up to the handler's. */
static inline bool insn_drops_frames(__u32 insn)
{
	return (insn & ~31u) == (OP_INTA << 26 | REG_SP << 21 | REG_AT << 16 | FUNC_ADDQ << 5);
}

/* The integer register that an instruction writes. */
static inline unsigned int insn_destination(__u32 insn)
{
	unsigned int op = insn_op(insn);

	if ((op >= OP_INTA && op <= OP_INTM) || op == OP_FPTI)
		return insn_rc(insn);
	if ((op >= OP_LDA && op <= OP_LDWU) || (op >= OP_LDL && op <= OP_LDQ_L) ||
	    (op >= OP_STL_C && op <= OP_BR) || op == OP_MISC)
		return insn_ra(insn);
	return REG_ZERO;
}

static inline bool insn_allocates(__u32 insn)
{
	return insn_is(insn, OP_LDA, REG_SP, REG_SP) && insn_disp(insn) < 0;
}

/* If one of these follows a call, that call does not return and the next function has begun. */
static inline bool insn_is_prologue(__u32 insn)
{
	const __u32 subq_sp_sp = 0x43c0153e, literal = 0xff << 13;

	return insn_begins_function(insn) || insn_allocates(insn) ||
	       (insn & ~literal) == subq_sp_sp;
}

static inline void charge(struct alpha_unwinder *unwinder, unsigned int cost)
{
	unwinder->budget -= cost < unwinder->budget ? cost : unwinder->budget;
}

static inline bool read_insn(struct alpha_unwinder *unwinder, __u64 pc, __u32 *insn)
{
	if (unwinder->budget) {
		unwinder->budget--;
		if (unwinder->space->read_code(unwinder->space, pc, insn))
			return true;
		charge(unwinder, COST_FAULT);
	}
	unwinder->missed_code = true;
	return false;
}

static inline bool read_word(struct alpha_unwinder *unwinder,
			     bool (*read)(const struct alpha_unwind_space *, __u64, __u64 *),
			     __u64 address, __u64 *value)
{
	bool done = address % 8 == 0 && read(unwinder->space, address, value);

	charge(unwinder, done ? 1 : COST_FAULT);
	return done;
}

static inline void clear_visited(struct alpha_unwinder *unwinder)
{
	charge(unwinder, COST_CLEAR);
	__builtin_memset(unwinder->visited, 0, sizeof(unwinder->visited));
}

/* If two branches hash to one bit, a path is skipped. That cannot cause a wrong result. */
static inline bool first_visit(struct alpha_unwinder *unwinder, __u64 branch)
{
	__u64 *word = &unwinder->visited[branch / 256 % ALPHA_UNWIND_NR_VISITED];
	__u64 before = *word;

	*word |= 1ULL << (branch / 4 % 64);
	return *word != before;
}

#endif /* _ALPHA_PERF_UNWIND_CODE_H */
