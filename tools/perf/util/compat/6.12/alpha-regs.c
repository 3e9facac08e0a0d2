// SPDX-License-Identifier: GPL-2.0
/* Linux 6.12 asks the architecture that perf is built for which registers it can sample. */

#include <dwarf-regs.h>

#include "util/perf-regs-arch/perf_regs_alpha.h"
#include "util/perf_regs.h"

uint64_t arch__intr_reg_mask(void)
{
	return PERF_REG_ALPHA_MASK;
}

uint64_t arch__user_reg_mask(void)
{
	return PERF_REG_ALPHA_MASK;
}

const struct sample_reg *arch__sample_reg_masks(void)
{
	static struct sample_reg regs[ALPHA_NR_REG_NAMES + 1];

	for (int i = 0; i < ALPHA_NR_REG_NAMES; i++) {
		regs[i].name = alpha_reg_names[i].name;
		regs[i].mask = SMPL_REG_MASK(alpha_reg_names[i].id);
	}
	return regs;
}

#ifdef HAVE_DWARF_SUPPORT
/* The name is for a probe's argument, and an Alpha's kernel has no probes. */
const char *get_arch_regstr(unsigned int n __maybe_unused)
{
	return NULL;
}
#endif
