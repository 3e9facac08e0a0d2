// SPDX-License-Identifier: GPL-2.0
/* Call chains in samples. */

#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/perf_regs.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/perf_entry.h>
#include <asm/sections.h>

#include "site.h"
#include "unwind/unwind.h"

/* The most frames between recover_user_frame() and the kernel's entry, with nested interrupts. */
#define MAX_OWN_FRAMES	64

/* Interrupts must be disabled while this is in use, or a sample could interrupt another's walk. */
static DEFINE_PER_CPU(struct alpha_unwinder, unwinders);

static bool read_kernel_code(const struct alpha_unwind_space *space, u64 address, u32 *insn)
{
	if (address >= (unsigned long)_stext && address < (unsigned long)_etext) {
		*insn = *(u32 *)address;
		return true;
	}
	return kernel_text_address(address) && !get_kernel_nofault(*insn, (u32 *)address);
}

static bool read_kernel_stack(const struct alpha_unwind_space *space, u64 address, u64 *value)
{
	if (address - (unsigned long)task_stack_page(current) >= THREAD_SIZE)
		return false;
	*value = *(u64 *)address;
	return true;
}

/* The unwinder reads the GOT to find the target of a call. */
static bool read_kernel_data(const struct alpha_unwind_space *space, u64 address, u64 *value)
{
	if (!is_kernel_core_data(address))
		return false;
	*value = *(u64 *)address;
	return true;
}

/* Both readers of user memory run with page faults disabled. */
static bool read_user_code(const struct alpha_unwind_space *space, u64 address, u32 *insn)
{
	return address < TASK_SIZE && !__get_user(*insn, (u32 __user *)address);
}

static bool read_user_data(const struct alpha_unwind_space *space, u64 address, u64 *value)
{
	return address < TASK_SIZE && !__get_user(*value, (u64 __user *)address);
}

static const struct alpha_unwind_space kernel_space = {
	.read_code	= read_kernel_code,
	.read_stack	= read_kernel_stack,
	.read_data	= read_kernel_data,
	.trap_return	= (unsigned long)ret_from_sys_call,
};

static void frame_of_trap(struct alpha_frame *frame, struct pt_regs *regs)
{
	*frame = (struct alpha_frame) {
		.pc = regs->pc,
		.regs = {
			[ALPHA_UNWIND_SP] = perf_reg_value(regs, PERF_REG_ALPHA_SP),
			[ALPHA_UNWIND_FP] = perf_reg_value(regs, PERF_REG_ALPHA_R15),
			[ALPHA_UNWIND_RA] = regs->r26,
			[ALPHA_UNWIND_T9] = regs->r23,
			[ALPHA_UNWIND_AT] = regs->r28,
			[ALPHA_UNWIND_T8] = regs->r22,
		},
		.pv = regs->r27,
		.gp = regs->gp,
		.known = BIT(ALPHA_UNWIND_NR_REGS) - 1,
	};
}

/* The frame of the function that filled in @regs. Their pc is its return address. */
static void frame_of_caller(struct alpha_frame *frame, struct pt_regs *regs)
{
	*frame = (struct alpha_frame) {
		.pc = regs->trap_a0,
		.regs = {
			[ALPHA_UNWIND_SP] = regs->trap_a1,
			[ALPHA_UNWIND_FP] = regs->trap_a2,
			[ALPHA_UNWIND_RA] = regs->pc,
		},
		.known = BIT(ALPHA_UNWIND_SP) | BIT(ALPHA_UNWIND_FP) | BIT(ALPHA_UNWIND_RA),
	};
}

/* Adds @returns to the chain. Returns false if the chain is full. */
static bool store_returns(struct perf_callchain_entry_ctx *entry,
			  const struct alpha_returns *returns)
{
	int i;

	for (i = 0; i < returns->count; i++) {
		if (perf_callchain_store(entry, returns->addresses[i]))
			return false;
	}
	return true;
}

/* Finds the frame of the function that regs->pc is in, or of the one that it has returned to. */
static bool first_kernel_frame(struct alpha_unwinder *unwinder, struct alpha_frame *frame,
			       struct pt_regs *regs, struct alpha_returns *returns)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);

	if (regs->ps & PERF_PS_CALLER_REGS) {
		frame_of_caller(frame, regs);
		return alpha_unwind_step(unwinder, frame) && frame->pc == regs->pc;
	}
	if (regs != site->regs) {
		frame_of_trap(frame, regs);
		return true;
	}

	if (alpha_regs_are_synthetic(regs)) {
		/*
		 * The kernel has returned to user mode since, so its frames are gone.
		 * A PC in entry.S loses nothing: its caller is the user's code.
		 */
		site->lost_callers = !alpha_in_entry_text(regs->pc);
		return false;
	}
	frame_of_trap(frame, regs);
	frame->pc = site->interrupted_pc;
	site->lost_callers = !alpha_unwind_back_to(unwinder, frame, regs->pc, returns) ||
			     frame->pc < TASK_SIZE;
	/* The frame of a handler that entry.S has jumped to lies on top of entry.S's own. */
	if (!site->lost_callers && alpha_entering_kernel(regs->pc) &&
	    !alpha_in_entry_text(frame->pc))
		site->lost_callers = !alpha_unwind_step(unwinder, frame);
	return !site->lost_callers;
}

/* Below the user's pt_regs, entry.S may keep $9-$15 or a switch_stack, which is as large. */
static bool is_outermost(const struct alpha_frame *frame)
{
	return frame->regs[ALPHA_UNWIND_SP] >=
	       (unsigned long)current_pt_regs() - PERF_PRESERVED_SIZE &&
	       alpha_in_entry_text(frame->pc);
}

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct alpha_returns returns = {};
	struct alpha_unwinder *unwinder;
	struct alpha_frame frame;
	unsigned long flags;

	if (perf_callchain_store(entry, regs->pc))
		return;

	local_irq_save(flags);
	unwinder = this_cpu_ptr(&unwinders);
	alpha_unwind_begin(unwinder, &kernel_space);
	if (first_kernel_frame(unwinder, &frame, regs, &returns) &&
	    store_returns(entry, &returns)) {
		while (!is_outermost(&frame) && alpha_unwind_step(unwinder, &frame) &&
		       kernel_text_address(frame.pc) &&
		       !perf_callchain_store(entry, alpha_unwind_address(unwinder, &frame)))
			;
	}
	local_irq_restore(flags);
}

/*
 * An interrupt has come before entry.S had saved the user's registers. Some are
 * in task_pt_regs() and some in the interrupt's frame. Unwinding the kernel's
 * stack from here to user mode finds each of them.
 */
static noinline bool recover_user_frame(struct alpha_unwinder *unwinder, struct alpha_frame *frame)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);
	struct pt_regs here;
	int i;

	perf_fetch_caller_regs(&here);
	frame_of_caller(frame, &here);
	for (i = 0; i < MAX_OWN_FRAMES && alpha_unwind_step(unwinder, frame); i++) {
		/* While a precise sample is taken, the interrupt's frame holds the profiled PC. */
		if (site->regs && frame->regs[ALPHA_UNWIND_SP] == (unsigned long)(site->regs + 1))
			frame->pc = site->interrupted_pc;
		if (frame->regs[ALPHA_UNWIND_SP] == (unsigned long)(current_pt_regs() + 1)) {
			frame->regs[ALPHA_UNWIND_SP] = current_user_stack_pointer();
			return true;
		}
	}
	return false;
}

static bool interrupted_user_frame(struct alpha_unwinder *unwinder, struct alpha_frame *frame)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);
	struct pt_regs *saved = alpha_saved_user_regs();

	if (!saved)
		return recover_user_frame(unwinder, frame);
	frame_of_trap(frame, saved);
	if (saved == site->regs)
		frame->pc = site->interrupted_pc;
	return true;
}

static void walk_user_stack(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	const struct alpha_unwind_space space = {
		.read_code	= read_user_code,
		.read_stack	= read_user_data,
		.read_data	= read_user_data,
		.id		= current->self_exec_id << 32 | current->tgid,
		.calls_reload_gp = true,
	};
	struct alpha_unwinder *unwinder = this_cpu_ptr(&unwinders);
	struct alpha_returns returns;
	struct alpha_frame frame;

	/* One budget covers both recover_user_frame() and the user's frames. */
	alpha_unwind_begin(unwinder, &kernel_space);
	if (!interrupted_user_frame(unwinder, &frame))
		return;
	unwinder->space = &space;
	if (regs == this_cpu_read(alpha_sample_site.regs) &&
	    !(alpha_unwind_back_to(unwinder, &frame, regs->pc, &returns) &&
	      store_returns(entry, &returns)))
		return;
	while (alpha_unwind_step(unwinder, &frame) && frame.pc < TASK_SIZE &&
	       !perf_callchain_store(entry, alpha_unwind_address(unwinder, &frame)))
		;
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct alpha_sample_site *site = this_cpu_ptr(&alpha_sample_site);
	unsigned long flags;

	/* If the kernel's callers are lost, the user's frames would look like direct callers. */
	if (site->regs && entry->nr && site->lost_callers)
		return;
	/*
	 * PALcode writes ps and pc before any instruction of entry.S runs. A task
	 * that the kernel has started has neither until its exec is done.
	 */
	if (!user_mode(regs) || perf_callchain_store(entry, regs->pc))
		return;

	local_irq_save(flags);
	pagefault_disable();
	walk_user_stack(entry, regs);
	pagefault_enable();
	local_irq_restore(flags);
}
