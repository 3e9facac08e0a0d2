// SPDX-License-Identifier: GPL-2.0
/* Connects each of QEMU's Alpha processors to its own EV67 model. */

#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"

#define PERF_IPL		6

/* QEMU's PALcode has 0x80 bytes for each trap, in an order of its own, then CALL_PAL's entries. */
#define PAL_VECTOR_SIZE		0x80
#define PAL_CALL_SIZE		0x40
#define PAL_CALLS_START		0x1000
#define PAL_SUBROUTINES_START	0x3000
#define CHIP_CALLS_START	0x2000

/* The chip's entry points, HRM table 6-8. */
enum chip_vector {
	VECTOR_FEN = 0x200,
	VECTOR_UNALIGN = 0x280,
	VECTOR_DFAULT = 0x380,
	VECTOR_OPCDEC = 0x400,
	VECTOR_IACV = 0x480,
	VECTOR_MCHK = 0x500,
	VECTOR_ITB_MISS = 0x580,
	VECTOR_ARITH = 0x600,
	VECTOR_INTERRUPT = 0x680,
};

static const struct {
	enum chip_vector vector;
	enum ev67_trap_type type;
} traps[EXCP_PERF_INTERRUPT + 1] = {
	[EXCP_MCHK]	= { VECTOR_MCHK, EV67_TRAP_MACHINE_CHECK },
	[EXCP_MMFAULT]	= { VECTOR_DFAULT, EV67_TRAP_DSTREAM_FAULT },
	[EXCP_UNALIGN]	= { VECTOR_UNALIGN, EV67_TRAP_UNALIGNED },
	[EXCP_OPCDEC]	= { VECTOR_OPCDEC, EV67_TRAP_ILLEGAL_OPCODE },
	[EXCP_ARITH]	= { VECTOR_ARITH, EV67_TRAP_ARITHMETIC },
	[EXCP_FEN]	= { VECTOR_FEN, EV67_TRAP_FLOAT_DISABLED },
};

static const void *code_page(void *cpu, uint64_t pc)
{
	CPUAlphaState *env = cpu;
	bool in_pal = env->flags & ENV_FLAG_PAL_MODE;
	bool user = (env->flags & ENV_FLAG_PS_USER) && !(in_pal && (pc & 1));

	return tlb_vaddr_to_host(env, pc & TARGET_PAGE_MASK, MMU_INST_FETCH,
				 user ? MMU_USER_IDX : MMU_KERNEL_IDX);
}

static uint64_t chip_pal_pc(void *cpu, uint64_t pc)
{
	CPUAlphaState *env = cpu;
	uint64_t offset = pc - env->palbr;
	uint64_t on_chip = CHIP_CALLS_START + offset - PAL_CALLS_START;

	if (offset < PAL_CALLS_START)
		return ev67_pal_flow_pc(env->counters.chip_vector, offset % PAL_VECTOR_SIZE);
	if (offset < PAL_SUBROUTINES_START)
		return ev67_pal_flow_pc(ROUND_DOWN(on_chip, PAL_CALL_SIZE), offset % PAL_CALL_SIZE);
	return EV67_PAL_BASE + on_chip;
}

static void restriction_broken(void *cpu, const char *message)
{
	CPUAlphaState *env = cpu;

	error_report("EV67 model: CPU %d broke a hardware restriction: %s",
		     env_cpu(env)->cpu_index, message);
	_exit(EXIT_FAILURE);
}

static void request_interrupt(CPUAlphaState *env)
{
	CPUState *cpu = env_cpu(env);
	bool could_do_io = cpu->neg.can_do_io;

	if (cpu->interrupt_request & CPU_INTERRUPT_PERF)
		return;

	BQL_LOCK_GUARD();
	/* -icount forbids a request in mid-block, as it would be taken late. Ours is not. */
	cpu->neg.can_do_io = true;
	cpu_interrupt(cpu, CPU_INTERRUPT_PERF);
	cpu->neg.can_do_io = could_do_io;
}

/* QEMU looks for interrupts between blocks only. The chip takes one before any instruction. */
static void interrupt_due(void *cpu, uintptr_t host_pc)
{
	CPUAlphaState *env = cpu;

	request_interrupt(env);
	if ((env->flags & ENV_FLAG_PAL_MODE) ||
	    (env->flags >> ENV_FLAG_PS_SHIFT & PS_INT_MASK) >= PERF_IPL)
		return;

	ev67_abandon_step(env->counters.model);
	cpu_loop_exit_restore(env_cpu(env), host_pc);
}

static void fail_on(const char *error)
{
	if (!error)
		return;
	error_report("EV67 model: %s", error);
	_exit(EXIT_FAILURE);
}

static void finish(void)
{
	fail_on(ev67_finish());
}

void alpha_counters_realize(CPUAlphaState *env)
{
	struct ev67_host host = { env, code_page, chip_pal_pc, restriction_broken, interrupt_due };

	if (env_cpu(env)->cpu_index == 0) {
		fail_on(ev67_configure(getenv("EV67_MODEL") ?: ""));
		atexit(finish);
	}
	/* The count extension came with the EV67. */
	if (env->amask & AMASK_CIX)
		env->counters.model = ev67_create(&host);
}

static void follow_model(CPUAlphaState *env)
{
	env->counters.tb_flags = ev67_counting(env->counters.model) ? TB_FLAG_COUNTING : 0;
	if (ev67_interrupt_pending(env->counters.model))
		request_interrupt(env);
}

void alpha_counters_exception(CPUAlphaState *env, int exception)
{
	struct ev67_cpu *model = env->counters.model;
	uint64_t pc = env->pc | (env->flags & ENV_FLAG_PAL_MODE);
	enum chip_vector vector = VECTOR_INTERRUPT;

	if (!model)
		return;

	if (exception == EXCP_PERF_INTERRUPT) {
		env->trap_arg2 = ev67_take_interrupt(model, pc);
		cpu_reset_interrupt(env_cpu(env), CPU_INTERRUPT_PERF);
	} else if (exception == EXCP_MMFAULT && env->trap_arg2 == -1) {
		ev67_fetch_fault(model, pc);
		vector = env->trap_arg1 == MM_K_TNV ? VECTOR_ITB_MISS : VECTOR_IACV;
	} else if (traps[exception].vector) {
		ev67_trap(model, traps[exception].type);
		vector = traps[exception].vector;
	} else {
		ev67_other_interrupt(model, pc);
	}
	env->counters.chip_vector = vector;
	follow_model(env);
}

void alpha_counters_tbia(CPUAlphaState *env)
{
	if (env->counters.model)
		ev67_flush_tlbs(env->counters.model, env->ptbr);
}

void alpha_counters_tbis(CPUAlphaState *env, uint64_t address)
{
	if (env->counters.model)
		ev67_invalidate_page(env->counters.model, address);
}

uint64_t helper_wrperfmon(CPUAlphaState *env, uint64_t function, uint64_t argument)
{
	struct ev67_cpu *model = env->counters.model;
	uint64_t result;

	if (!model)
		return 0;

	result = ev67_wrperfmon(model, function, argument);
	follow_model(env);
	return result;
}
