/* SPDX-License-Identifier: GPL-2.0 */
/* Loops of which every instruction is known. workloads.h describes them. */

#include "macros.inc"

	begin	loop16
	.irp	reg, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2
	addq	$\reg, 1, $\reg
	.endr
	subq	$16, 1, $16
	bne	$16, loop16
	finish	loop16

	begin	multiply_loop
	mulq	$1, $1, $1
	subq	$16, 1, $16
	bne	$16, multiply_loop
	finish	multiply_loop

	begin	branch_loop
	ldl	$1, 0($16)
	lda	$16, 4($16)
	subq	$17, 1, $17
	label	data_branch
	blbc	$1, 1f
	addq	$0, $1, $0
1:	bne	$17, branch_loop
	finish	branch_loop

	begin	jump_loop
	br	$2, 1f
1:	ldl	$1, 0($16)
	lda	$16, 4($16)
	subq	$17, 1, $17
	and	$1, 1, $1
	s8addq	$1, $2, $1
	lda	$1, 7 * 4($1)
	label	data_jump
	jmp	$31, ($1)
	bne	$17, 1b
	ret	$31, ($26), 1
	bne	$17, 1b
	finish	jump_loop

/* One instruction, at NAME_access, with $16 going through $18 places that are $17 apart. */
.macro	stride name, instruction:vararg
	begin	\name
	subq	$18, 1, $18
	label	\name\()_access
	\instruction
	addq	$16, $17, $16
	bne	$18, \name
	finish	\name
.endm

	stride	load_loop, ldq $1, 0($16)
	stride	store_loop, stq $18, 0($16)
	stride	prefetch_loop, ldl $31, 0($16)
	stride	unop_loop, ldq_u $31, 0($16)
	stride	lda_loop, lda $1, 0($16)
	stride	ldah_loop, ldah $1, 0($16)

	.section .note.GNU-stack, "", @progbits
