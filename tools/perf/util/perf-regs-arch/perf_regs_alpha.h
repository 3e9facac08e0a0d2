/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REGS_ALPHA_H
#define __PERF_REGS_ALPHA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "../../../../arch/alpha/include/uapi/asm/perf_regs.h"

#define PERF_REG_ALPHA_MASK	((1ULL << PERF_REG_ALPHA_MAX) - 1)
#define ALPHA_NR_REG_NAMES	66

/* First each register, in order, as the disassembler calls it; then other names. */
extern const struct alpha_reg_name {
	const char *name;
	int id;
} alpha_reg_names[ALPHA_NR_REG_NAMES];

const char *__perf_reg_name_alpha(int id);
/* The mask of the register that has this name, among others; or 0. */
uint64_t __perf_reg_find_alpha(const char *name);
void __perf_reg_print_other_names_alpha(FILE *fp);

/* Neither libdw nor libunwind can unwind a dump of an Alpha's stack. Its kernel needs no dump. */
static inline bool perf_arch_unwinds_in_kernel(const char *arch)
{
	return !strcmp(arch, "alpha");
}

#endif /* __PERF_REGS_ALPHA_H */
