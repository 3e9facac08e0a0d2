/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The PERF_SAMPLE_RAW record of an Alpha ProfileMe event, and how to read it.
 *
 * Not under asm/, because recordings are read on other machines too. "HRM" is
 * the Alpha 21264/EV67 Hardware Reference Manual.
 */
#ifndef _UAPI_LINUX_ALPHA_PROFILEME_H
#define _UAPI_LINUX_ALPHA_PROFILEME_H

#include <linux/types.h>

/* perf_event_attr.config, for PERF_TYPE_RAW */
#define ALPHA_PMU_EVENT_CYCLES			1
#define ALPHA_PMU_EVENT_INSTRUCTIONS		2
#define ALPHA_PMU_EVENT_BCACHE_MISSES		3
#define ALPHA_PMU_EVENT_MBOX_REPLAY		4
#define ALPHA_PMU_EVENT_LAST_BIT		7
#define ALPHA_PMU_PROFILEME_BIT			8
#define ALPHA_PMU_RANDOMIZE_BIT			9

/* perf_event_attr.config1: a sample must pass every filter that is set. */
#define ALPHA_PMU_RETIRED_BIT			0
#define ALPHA_PMU_MISPREDICT_BIT		1
#define ALPHA_PMU_TRAPPED_BIT			2

#define ALPHA_PROFILEME_SAMPLE_VERSION		1

/*
 * Little-endian. The record follows a 4-byte size, so packing is what aligns
 * its 64-bit fields in the ring buffer. Later versions may append fields:
 * accept any size and version from these up.
 */
#pragma pack(push, 4)
struct alpha_profileme_sample {
	__u32 version;
	__u64 pmpc;
	__u64 i_stat;	/* bits 40:30, stale ones included */
	__u64 pctr_ctl;	/* bits 47:0 */
};

#pragma pack(pop)

/* PMPC, HRM 5.2.6. In PALmode the address is physical. */
#define ALPHA_PMPC_PAL				0x1ULL
#define ALPHA_PMPC_PC				(~0x3ULL)
#define ALPHA_PMPC_KERNEL_START			(1ULL << 42)

/* Traps that redirect fetch and abort nothing show only in these bits of PMPC. */
#define ALPHA_PMPC_VECTOR			0x7fffULL
#define ALPHA_PMPC_VECTOR_IACV			0x0481ULL
#define ALPHA_PMPC_VECTOR_ITB_MISS		0x0581ULL
#define ALPHA_PMPC_VECTOR_INTERRUPT		0x0681ULL

/* I_STAT, HRM 5.2.16 */
#define ALPHA_I_STAT_MIS			(1ULL << 40)
#define ALPHA_I_STAT_TRP			(1ULL << 39)
#define ALPHA_I_STAT_LSO			(1ULL << 38)
#define ALPHA_I_STAT_TRAP_TYPE(reg)		((unsigned int)((reg) >> 34) & 0xf)
#define ALPHA_I_STAT_ICM			(1ULL << 33)
#define ALPHA_I_STAT_OVR(reg)			((unsigned int)((reg) >> 30) & 0x7)
#define ALPHA_I_STAT_RECORDED			(0x7ffULL << 30)

/* PCTR_CTL, HRM 5.2.22 */
#define ALPHA_PCTR_MASK				0xfffffU
#define ALPHA_PCTR0_SHIFT			28
#define ALPHA_PCTR1_SHIFT			6
#define ALPHA_PCTR_CTL_PCTR0(reg) \
	((unsigned int)((reg) >> ALPHA_PCTR0_SHIFT) & ALPHA_PCTR_MASK)
#define ALPHA_PCTR_CTL_PM_STALLED		(1ULL << 27)
#define ALPHA_PCTR_CTL_PM_KILLED_BM		(1ULL << 26)
#define ALPHA_PCTR_CTL_PCTR1(reg) \
	((unsigned int)((reg) >> ALPHA_PCTR1_SHIFT) & ALPHA_PCTR_MASK)
#define ALPHA_PCTR_CTL_SL0			(1ULL << 4)
#define ALPHA_PCTR_CTL_SL1_SHIFT		2
#define ALPHA_PCTR_CTL_SL1(reg)		((unsigned int)((reg) >> ALPHA_PCTR_CTL_SL1_SHIFT) & 0x3)
#define ALPHA_PCTR_CTL_VAL			(1ULL << 1)
#define ALPHA_PCTR_CTL_TAK			(1ULL << 0)
#define ALPHA_PCTR_CTL_RECORDED			((1ULL << 48) - 1)

/* SL1, by what PCTR1 counts while the window is open. HRM table 5-16. */
enum alpha_profileme_input {
	ALPHA_PROFILEME_CYCLES			= 0,
	ALPHA_PROFILEME_RETIRE_DELAY		= 1,
	ALPHA_PROFILEME_BCACHE_MISSES		= 2,
	ALPHA_PROFILEME_MBOX_REPLAYS		= 3,
};

enum alpha_profileme_trap {
	ALPHA_TRAP_REPLAY			= 0,
	ALPHA_TRAP_DTB_DOUBLE_MISS_3		= 2,
	ALPHA_TRAP_DTB_DOUBLE_MISS_4		= 3,
	ALPHA_TRAP_FEN				= 4,
	ALPHA_TRAP_UNALIGNED			= 5,
	ALPHA_TRAP_DTB_MISS			= 6,
	ALPHA_TRAP_DFAULT			= 7,
	ALPHA_TRAP_OPCDEC			= 8,
	ALPHA_TRAP_MCHK				= 10,
	ALPHA_TRAP_ARITH			= 12,
	ALPHA_TRAP_MT_FPCR			= 14,
	ALPHA_TRAP_RESET			= 15,
};

/* The functions below take a sample in the host's byte order. */

/* Killed by the time it was mapped. Its trap bits are then stale, and even its PC is suspect. */
static inline int alpha_profileme_killed_early(const struct alpha_profileme_sample *s)
{
	return !!(s->pctr_ctl & ALPHA_PCTR_CTL_PM_KILLED_BM);
}

/* Mispredicts are traps too. */
static inline int alpha_profileme_trapped(const struct alpha_profileme_sample *s)
{
	return !alpha_profileme_killed_early(s) && (s->i_stat & ALPHA_I_STAT_TRP);
}

static inline int alpha_profileme_killed_late(const struct alpha_profileme_sample *s)
{
	return !alpha_profileme_killed_early(s) && !alpha_profileme_trapped(s) &&
	       !(s->pctr_ctl & ALPHA_PCTR_CTL_VAL);
}

/*
 * A conditional branch only. A mispredicted jump is a trap whose type means
 * nothing; only its opcode tells it from other traps.
 */
static inline int alpha_profileme_mispredicted(const struct alpha_profileme_sample *s)
{
	return alpha_profileme_trapped(s) && (s->i_stat & ALPHA_I_STAT_MIS);
}

/* An enum alpha_profileme_trap, another value below 16, or -1 if there is no type. */
static inline int alpha_profileme_trap_type(const struct alpha_profileme_sample *s)
{
	if (!alpha_profileme_trapped(s) || alpha_profileme_mispredicted(s))
		return -1;
	return (int)ALPHA_I_STAT_TRAP_TYPE(s->i_stat);
}

static inline int alpha_profileme_dtb_miss(const struct alpha_profileme_sample *s)
{
	int type = alpha_profileme_trap_type(s);

	return type == ALPHA_TRAP_DTB_MISS || type == ALPHA_TRAP_DTB_DOUBLE_MISS_3 ||
	       type == ALPHA_TRAP_DTB_DOUBLE_MISS_4;
}

/* The first PALcode instruction after an ITB miss, an interrupt or an Istream violation. */
static inline int alpha_profileme_redirected(const struct alpha_profileme_sample *s)
{
	__u64 vector = s->pmpc & ALPHA_PMPC_VECTOR;

	return vector == ALPHA_PMPC_VECTOR_IACV || vector == ALPHA_PMPC_VECTOR_ITB_MISS ||
	       vector == ALPHA_PMPC_VECTOR_INTERRUPT;
}

/* A mispredicted jump retires as well, whatever this says of it. */
static inline int alpha_profileme_retired(const struct alpha_profileme_sample *s)
{
	int type = alpha_profileme_trap_type(s);

	if (alpha_profileme_killed_early(s) || alpha_profileme_killed_late(s))
		return 0;
	return type != ALPHA_TRAP_REPLAY &&
	       (type < ALPHA_TRAP_DTB_DOUBLE_MISS_3 || type > ALPHA_TRAP_OPCDEC);
}

/* JMP, JSR, RET, JSR_COROUTINE, or their HW_ forms. */
static inline int alpha_insn_is_jump(__u32 insn)
{
	return insn >> 26 == 0x1a || insn >> 26 == 0x1e;
}

enum alpha_insn_access {
	ALPHA_ACCESS_NONE,
	ALPHA_ACCESS_LOAD,
	ALPHA_ACCESS_STORE,
	ALPHA_ACCESS_PREFETCH,
};

static inline enum alpha_insn_access alpha_insn_access_of(__u32 insn)
{
	const __u64 loads = 0x7ULL << 0x0a | 0xfULL << 0x20 | 0xfULL << 0x28;
	const __u64 stores = 0x7ULL << 0x0d | 0xfULL << 0x24 | 0xfULL << 0x2c;
	const __u32 opcode = insn >> 26, ra = insn >> 21 & 31;

	if (stores >> opcode & 1)
		return ALPHA_ACCESS_STORE;
	if (!(loads >> opcode & 1))
		return ALPHA_ACCESS_NONE;
	/* Into R31, LDL_L and LDQ_L still load, and LDQ_U is UNOP. */
	if (ra != 31 || opcode == 0x2a || opcode == 0x2b)
		return ALPHA_ACCESS_LOAD;
	return opcode == 0x0b ? ALPHA_ACCESS_NONE : ALPHA_ACCESS_PREFETCH;
}

#endif /* _UAPI_LINUX_ALPHA_PROFILEME_H */
