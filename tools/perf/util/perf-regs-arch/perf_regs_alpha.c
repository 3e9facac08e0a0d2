// SPDX-License-Identifier: GPL-2.0

#include <strings.h>

#include "perf_regs_alpha.h"

#define REG(name, index)	{ #name, PERF_REG_ALPHA_##index }

const struct alpha_reg_name alpha_reg_names[] = {
	REG(v0, R0), REG(t0, R1), REG(t1, R2), REG(t2, R3), REG(t3, R4),
	REG(t4, R5), REG(t5, R6), REG(t6, R7), REG(t7, R8), REG(s0, R9),
	REG(s1, R10), REG(s2, R11), REG(s3, R12), REG(s4, R13), REG(s5, R14),
	REG(fp, R15), REG(a0, R16), REG(a1, R17), REG(a2, R18), REG(a3, R19),
	REG(a4, R20), REG(a5, R21), REG(t8, R22), REG(t9, R23), REG(t10, R24),
	REG(t11, R25), REG(ra, R26), REG(t12, R27), REG(at, R28), REG(gp, GP),
	REG(sp, SP), REG(pc, PC), REG(ps, PS),

	REG(r0, R0), REG(r1, R1), REG(r2, R2), REG(r3, R3), REG(r4, R4),
	REG(r5, R5), REG(r6, R6), REG(r7, R7), REG(r8, R8), REG(r9, R9),
	REG(r10, R10), REG(r11, R11), REG(r12, R12), REG(r13, R13), REG(r14, R14),
	REG(r15, R15), REG(r16, R16), REG(r17, R17), REG(r18, R18), REG(r19, R19),
	REG(r20, R20), REG(r21, R21), REG(r22, R22), REG(r23, R23), REG(r24, R24),
	REG(r25, R25), REG(r26, R26), REG(r27, R27), REG(r28, R28), REG(r29, GP),
	REG(r30, SP), REG(s6, R15), REG(pv, R27),
};

const char *__perf_reg_name_alpha(int id)
{
	return id >= 0 && id < PERF_REG_ALPHA_MAX ? alpha_reg_names[id].name : NULL;
}

uint64_t __perf_reg_find_alpha(const char *name)
{
	for (int i = 0; i < ALPHA_NR_REG_NAMES; i++) {
		if (!strcasecmp(name, alpha_reg_names[i].name))
			return 1ULL << alpha_reg_names[i].id;
	}
	return 0;
}

void __perf_reg_print_other_names_alpha(FILE *fp)
{
	for (int i = PERF_REG_ALPHA_MAX; i < ALPHA_NR_REG_NAMES; i++)
		fprintf(fp, " %s", alpha_reg_names[i].name);
}
