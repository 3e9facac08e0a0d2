/* SPDX-License-Identifier: GPL-2.0 */
/* The code that QEMU generates for the model. Part of its target/alpha/translate.c. */

/* The internal register that palcode.S reads to call the model's wrperfmon. */
#define IPR_WRPERFMON 248

static void gen_counters_step(DisasContext *ctx, uint32_t insn)
{
	uint64_t decoded = ev67_decode(insn);
	TCGv address = tcg_constant_i64(0);
	TCGv pc = tcg_temp_new();

	gen_pc_disp(ctx, pc, ctx->tbflags & ENV_FLAG_PAL_MODE);
	if (ev67_accesses_memory(decoded)) {
		int opcode = extract32(insn, 26, 6);

		address = tcg_temp_new();
		tcg_gen_addi_i64(address, load_gpr(ctx, extract32(insn, 16, 5)),
				 sextract32(insn, 0, 16));
		if (opcode == 0x0b || opcode == 0x0f)	/* LDQ_U, STQ_U */
			tcg_gen_andi_i64(address, address, ~7);
	}
	gen_helper_counters_step(tcg_env, pc, tcg_constant_i64(decoded), address);
}

static DisasJumpType gen_wrperfmon(DisasContext *ctx, TCGv result)
{
	gen_helper_wrperfmon(result, tcg_env, ctx->ir[IR_A0], ctx->ir[IR_A1]);
	/* TB_FLAG_COUNTING may have changed. */
	return DISAS_PC_STALE;
}
