// SPDX-License-Identifier: GPL-2.0
/*
 * The data address of a profiled load, store or prefetch.
 *
 * The hardware records none, so it is worked out from the registers at the
 * interrupt. They must be known to hold what the instruction used. In any doubt
 * the address is 0.
 */

#include <linux/perf_regs.h>
#include <linux/uaccess.h>

#include "pmu.h"
#include "site.h"
#include "unwind/code.h"

/*
 * The most instructions that retire between the profiled one and the interrupt.
 * An interrupt aborts nothing, so these are the 80 in flight, and four for each
 * of the eight cycles in which the window closes and the interrupt is raised.
 */
#define MAX_SKID	112

/* This bounds the time that a sample takes. */
#define MAX_PATHS	4

/* Loads, stores and arithmetic. */
#define PLAIN_OPCODES	(GENMASK_ULL(OP_MISC, OP_LDA) | BIT_ULL(OP_FPTI) | GENMASK_ULL(0x2f, 0x20))

/* What PALcode pushes on the way into the kernel. */
struct pal_frame {
	unsigned long ps, pc, gp, a0, a1, a2;
};

/* Where execution may have gone after the profiled instruction. */
struct skid_paths {
	struct {
		unsigned long pc;
		long left;	/* instructions, until the interrupt must have come */
	} starts[MAX_PATHS];
	int count;
};

/* Returns false if there is no room. A path that can show nothing new is left out. */
static bool add_path(struct skid_paths *paths, unsigned long pc, long left)
{
	int i;

	for (i = 0; i < paths->count; i++) {
		if (paths->starts[i].pc == pc && paths->starts[i].left >= left)
			return true;
	}
	if (i == MAX_PATHS)
		return false;
	paths->starts[i].pc = pc;
	paths->starts[i].left = left;
	paths->count++;
	return true;
}

/*
 * Whether user code that has gone from the instruction at @from to the interrupt
 * at @to must have left register @base alone. The shortest way there proves
 * nothing: a loop may have turned, or the function may have returned and been
 * called again. So every path is followed for MAX_SKID instructions. None may
 * write @base or lead to unknown code. Page faults must be disabled.
 */
static noinline bool base_is_unchanged(unsigned long from, unsigned long to, unsigned int base)
{
	struct skid_paths paths __uninitialized;
	bool arrives = false;
	int i;

	paths.count = 0;
	add_path(&paths, from, MAX_SKID);
	for (i = 0; i < paths.count; i++) {
		unsigned long pc = paths.starts[i].pc;
		long left = paths.starts[i].left;
		enum flow flow;
		u32 insn;

		if (pc >= TASK_SIZE - 4 * MAX_SKID)
			return false;
		for (; left-- >= 0; pc += 4) {
			arrives |= pc == to;
			if (__get_user(insn, (u32 __user *)pc) || insn_destination(insn) == base)
				return false;
			if (likely(PLAIN_OPCODES >> insn_op(insn) & 1))
				continue;
			flow = insn_flow(insn);
			if (flow != FLOW_BRANCH && flow != FLOW_GOTO)
				return false;
			if (!add_path(&paths, branch_target(pc, insn), left))
				return false;
			if (flow == FLOW_GOTO)
				break;
		}
	}
	return arrives;
}

/*
 * After a fault or an unaligned access, PALcode enters the kernel with the address
 * in a0. An interrupt on the first instruction there finds it, above PALcode's frame.
 */
static u64 address_at_entry(const struct alpha_profileme_sample *sample, unsigned long pc,
			    struct pt_regs *regs)
{
	const struct pal_frame *trap = (void *)(regs + 1);
	int type = alpha_profileme_trap_type(sample);

	if (regs->pc == (unsigned long)alpha_unaligned_entry)
		return type == ALPHA_TRAP_UNALIGNED && trap->pc == pc + 4 ? regs->r16 : 0;
	if (type != ALPHA_TRAP_DFAULT && !alpha_profileme_dtb_miss(sample))
		return 0;
	/* A negative a2 means that the instruction itself could not be fetched. */
	return trap->pc == pc && (long)regs->r18 >= 0 ? regs->r16 : 0;
}

/* The kernel holds the interrupt off at times. It then comes after the call that lowers the IPL. */
static bool follows_pal_call(unsigned long pc)
{
	u32 insn;

	return get_kernel_nofault(insn, (u32 *)pc - 1) || insn_op(insn) == OP_PAL;
}

static bool regs_hold_base(const struct alpha_profileme_sample *sample, unsigned long pc, u32 insn,
			   struct pt_regs *regs)
{
	bool unchanged;

	/* The interrupt waits for PALcode to fill the DTB, and comes before the second try. */
	if (alpha_profileme_dtb_miss(sample))
		return regs->pc == pc && (user_mode(regs) || !follows_pal_call(pc));

	/*
	 * A replayed access is fetched again at once, so even an interrupt at its PC
	 * may be a turn of a loop later. In the kernel, nothing bounds the skid.
	 */
	if (pc >= TASK_SIZE || !user_mode(regs))
		return false;
	if (alpha_profileme_trap_type(sample) != ALPHA_TRAP_REPLAY) {
		if (!alpha_profileme_retired(sample) || insn_destination(insn) == insn_rb(insn))
			return false;
		pc += 4;
	}
	pagefault_disable();
	unchanged = base_is_unchanged(pc, regs->pc, insn_rb(insn));
	pagefault_enable();
	return unchanged;
}

/* @insn is the access that an exact @sample has profiled, and @regs are the interrupt's. */
u64 alpha_data_address(const struct alpha_profileme_sample *sample, u32 insn, struct pt_regs *regs)
{
	unsigned long pc = sample->pmpc & ALPHA_PMPC_PC;
	unsigned int base = insn_rb(insn);
	u64 address = 0;

	if (regs->pc == (unsigned long)alpha_fault_entry ||
	    regs->pc == (unsigned long)alpha_unaligned_entry)
		address = address_at_entry(sample, pc, regs);
	else if (base != REG_ZERO && regs_hold_base(sample, pc, insn, regs))
		address = perf_reg_value(regs, base) + insn_disp(insn);

	/* User code can name a kernel address, but it cannot access one. */
	return pc < TASK_SIZE && address >= TASK_SIZE ? 0 : address;
}
