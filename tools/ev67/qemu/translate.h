/* SPDX-License-Identifier: GPL-2.0 */
/* The code that QEMU generates for the model. Part of its target/alpha/translate.c. */

/* The internal register that palcode.S reads to call the model's wrperfmon. */
#define IPR_WRPERFMON 248

/* Translated code calls the model directly. An interrupt may end the block there. */
static TCGHelperInfo step_info = {
	.name = "ev67_step",
	.flags = TCG_CALL_NO_WG,
	.typemask = dh_typemask(void, 0) | dh_typemask(ptr, 1) | dh_typemask(i64, 2) |
		    dh_typemask(i64, 3) | dh_typemask(i64, 4),
};

static void gen_counters_step(DisasContext *ctx, uint32_t insn)
{
	static __thread uint64_t previous;
	uint64_t decoded = ev67_decode(insn);
	TCGv address = tcg_constant_i64(0);
	TCGv pc = tcg_temp_new();
	TCGv_ptr model = tcg_temp_new_ptr();

	gen_pc_disp(ctx, pc, ctx->tbflags & ENV_FLAG_PAL_MODE);
	if (ev67_accesses_memory(decoded)) {
		int opcode = extract32(insn, 26, 6);

		address = tcg_temp_new();
		tcg_gen_addi_i64(address, load_gpr(ctx, extract32(insn, 16, 5)),
				 sextract32(insn, 0, 16));
		if (opcode == 0x0b || opcode == 0x0f)	/* LDQ_U, STQ_U */
			tcg_gen_andi_i64(address, address, ~7);
	}
	tcg_gen_ld_ptr(model, tcg_env, offsetof(CPUAlphaState, counters.model));
	tcg_gen_call4(ctx->base.num_insns == 1 ? ev67_step : ev67_step_after(previous, decoded),
		      &step_info, NULL, tcgv_ptr_temp(model), tcgv_i64_temp(pc),
		      tcgv_i64_temp(tcg_constant_i64(decoded)), tcgv_i64_temp(address));
	previous = decoded;
}

static DisasJumpType gen_wrperfmon(DisasContext *ctx, TCGv result)
{
	gen_helper_wrperfmon(result, tcg_env, ctx->ir[IR_A0], ctx->ir[IR_A1]);
	/* TB_FLAG_COUNTING may have changed. */
	return DISAS_PC_STALE;
}
