// SPDX-License-Identifier: GPL-2.0

#include "util/perf-regs-arch/perf_regs_alpha.h"

uint64_t arch__intr_reg_mask(void)
{
	return SMPL_REG_MASK(PERF_REG_ALPHA_MAX) - 1;
}

uint64_t arch__user_reg_mask(void)
{
	return arch__intr_reg_mask();
}

const struct sample_reg *arch__sample_reg_masks(void)
{
	return alpha_sample_regs;
}
