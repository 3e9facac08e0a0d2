/* SPDX-License-Identifier: GPL-2.0 */
/* Included by kernel/entry.S, to do what asm/perf_entry.h describes. */

#include <asm/perf_entry.h>

/* Defines a variable that holds this address. A label would compete with a function's name. */
.macro	PERF_MARK name
#ifdef CONFIG_PERF_EVENTS
$\name:
	.pushsection .rodata
	.align	3
	.globl	\name
\name:	.quad	$\name
	.popsection
#endif
.endm

#ifdef CONFIG_ALPHA_PERF_UNWIND

/* From the pt_regs of user mode to thread_info. */
#define PERF_TI			(SIZEOF_PT_REGS - TI_STACK_SIZE)

.macro	PERF_STORE_PRESERVED offset, base
	.irp	reg, 9, 10, 11, 12, 13, 14, 15
	stq	$\reg, \offset + (\reg - 9) * 8(\base)
	.endr
.endm

/* After SAVE_ALL in user mode. $sp, as a value, is just not zero. */
.macro	PERF_ENTER_FROM_USER
	PERF_STORE_PRESERVED (PERF_TI + TI_USER_PRESERVED), $sp
	stq	$sp, PERF_TI + TI_USER_REGS_SAVED($sp)
.endm

/* After SAVE_ALL in either mode. Clobbers $1. */
.macro	PERF_ENTER
	ldq	$1, SP_OFF($sp)
	and	$1, 8, $1
	beq	$1, 98f
	PERF_ENTER_FROM_USER
98:
.endm

/* The tail of entInt: calls the handler, which returns to ret_from_sys_call. */
.macro	PERF_CALL_INTERRUPT handler
	ldq	$1, SP_OFF($sp)
	and	$1, 8, $1
	beq	$1, 98f
	PERF_ENTER_FROM_USER
	jsr	$31, \handler
98:	subq	$sp, PERF_PRESERVED_SIZE, $sp
	.cfi_adjust_cfa_offset	PERF_PRESERVED_SIZE
	PERF_STORE_PRESERVED 0, $sp
	jsr	$26, \handler
	addq	$sp, PERF_PRESERVED_SIZE, $sp
	.cfi_adjust_cfa_offset	-PERF_PRESERVED_SIZE
	br	ret_from_sys_call
.endm

/* On the way to user mode, with interrupts disabled. */
.macro	PERF_LEAVE_TO_USER
	stq	$31, TI_USER_REGS_SAVED($8)
.endm

#else /* !CONFIG_ALPHA_PERF_UNWIND */

.macro	PERF_ENTER_FROM_USER
.endm
.macro	PERF_ENTER
.endm
.macro	PERF_CALL_INTERRUPT handler
	jsr	$31, \handler
.endm
.macro	PERF_LEAVE_TO_USER
.endm

#endif /* CONFIG_ALPHA_PERF_UNWIND */
