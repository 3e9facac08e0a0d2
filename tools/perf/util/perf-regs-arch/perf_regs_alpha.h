/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REGS_ALPHA_H
#define __PERF_REGS_ALPHA_H

#include <stdbool.h>
#include <string.h>

#include "../perf_regs.h"
#include "../../../../arch/alpha/include/uapi/asm/perf_regs.h"

/* First each register, in order, as the disassembler calls it; then other names. */
extern const struct sample_reg alpha_sample_regs[];

const char *__perf_reg_name_alpha(int id);

/* Neither libdw nor libunwind can unwind a dump of an Alpha's stack. Its kernel needs no dump. */
static inline bool perf_arch_unwinds_in_kernel(const char *arch)
{
	return !strcmp(arch, "alpha");
}

#endif /* __PERF_REGS_ALPHA_H */
