/* SPDX-License-Identifier: GPL-2.0 */
/* A program whose loop runs PASSES times. */
	.text
	.globl	main
	.ent	main
main:
	ldiq	$0, PASSES
	.globl	pass
pass:	subq	$0, 1, $0
	mulq	$1, $0, $1
	bne	$0, pass
	ret
	.end	main
	.section .note.GNU-stack, "", @progbits
