/* SPDX-License-Identifier: GPL-2.0 */
/* Loops in which the registers are known. frames.h describes them. */

#include <asm/unistd.h>

	.set	noreorder
	.set	nomacro
	.set	noat
	.text

.macro	label name
	.globl	\name
\name:
.endm

.macro	mark_registers
	.irp	reg, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27
	lda	$\reg, \reg - 28($28)
	.endr
.endm

.macro	preserved operation
	\operation $26, 0($30)
	.irp	reg, 9, 10, 11, 12, 13, 14, 15
	\operation $\reg, (\reg - 8) * 8($30)
	.endr
.endm

.macro	marked_loop name, action:vararg
	.align	4
	label	\name
	lda	$30, -64($30)
	preserved stq
	stq	$30, 0($16)
	lda	$28, 0x5a5a($31)
	sll	$28, 32, $28
	lda	$28, 28($28)
	mark_registers
	label	\name\()_body
	lda	$28, 64($28)
	mark_registers
	lda	$0, __NR_gettid($31)
	label	\name\()_action
	\action
	zapnot	$28, 4, $0		/* 1024 rounds */
	beq	$0, \name\()_body
	label	\name\()_body_end
	preserved ldq
	lda	$30, 64($30)
	ret	$31, ($26), 1
.endm

	marked_loop marked_spin, unop
	marked_loop marked_syscalls, callsys
	marked_loop marked_unaligned, ldq $0, 1($30)

	.align	4
	label	spin_on_stack
	mov	$30, $1
	mov	$15, $2
	mov	$16, $30
	mov	$17, $15
	label	spin_on_stack_body
	subq	$18, 1, $18
	ble	$18, spin_on_stack_body_end
	/* Never taken, but the first ways out that an unwinder finds. */
	beq	$18, 1f
	br	spin_on_stack_body
1:	mov	$15, $30
	ldq	$26, 0($30)
	ldq	$15, 8($30)
	lda	$30, 16($30)
	ret	$31, ($26), 1
	label	spin_on_stack_body_end
	mov	$1, $30
	mov	$2, $15
	ret	$31, ($26), 1
	label	false_call
	bsr	$26, spin_on_stack
	br	1b

	.section .note.GNU-stack, "", @progbits
