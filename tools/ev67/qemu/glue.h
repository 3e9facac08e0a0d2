/* SPDX-License-Identifier: GPL-2.0 */
/* What QEMU's Alpha target calls to have performance counters. Part of its cpu.h. */
#ifndef EV67_QEMU_GLUE_H
#define EV67_QEMU_GLUE_H

#include "tools/ev67/ev67.h"

#define CPU_INTERRUPT_PERF	CPU_INTERRUPT_TGT_EXT_3

/* Translated code with this flag reports each instruction to the model. */
#define TB_FLAG_COUNTING	BIT(2)

struct CPUArchState;

struct alpha_counters {
	struct ev67_cpu *model;		/* NULL on processors before the EV67 */
	uint32_t tb_flags;
	uint32_t chip_vector;		/* of the latest trap or interrupt */
};

void alpha_counters_realize(struct CPUArchState *env);
/* PALcode is about to be entered for this EXCP_*. */
void alpha_counters_exception(struct CPUArchState *env, int exception);
void alpha_counters_tbia(struct CPUArchState *env);
void alpha_counters_tbis(struct CPUArchState *env, uint64_t address);

#endif /* EV67_QEMU_GLUE_H */
