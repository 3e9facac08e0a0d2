/* SPDX-License-Identifier: GPL-2.0 */
/*
 * WTINT while a counter is enabled. Part of QEMU's target/alpha/translate.c.
 *
 * A halted processor would count no cycles, and a profile would lose its idle
 * time. The instruction repeats instead, until there is an interrupt.
 */

static DisasJumpType gen_counted_wait(DisasContext *ctx)
{
	TCGv requests = tcg_temp_new(), again = tcg_temp_new(), next = tcg_temp_new();

	tcg_gen_movi_i64(ctx->ir[IR_V0], 0);
	tcg_gen_ld32u_i64(requests, tcg_env,
			  offsetof(CPUState, interrupt_request) - offsetof(AlphaCPU, env));
	gen_pc_disp(ctx, again, -4);
	gen_pc_disp(ctx, next, 0);
	tcg_gen_movcond_i64(TCG_COND_EQ, cpu_pc, requests, tcg_constant_i64(0), again, next);
	return DISAS_PC_UPDATED;
}
