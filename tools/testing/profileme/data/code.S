/* SPDX-License-Identifier: GPL-2.0 */
/* Never run: the tests' samples point into it. */
	.arch ev6
	.set noreorder
	.globl _start
	.ent _start
_start:	ldq	$1, 8($16)		/* the load */
	cmovne	$1, $2, $3
	beq	$1, _start
	unop
	bsr	$26, callee
	jsr	$26, ($27), 0
	fblt	$f1, 1f
	jmp	$31, ($1), 0
1:	br	callee
	.end _start

	.ent callee
callee:	addq	$1, 1, $1
	ret	$31, ($26), 1
	.end callee
