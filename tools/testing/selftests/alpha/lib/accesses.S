/* SPDX-License-Identifier: GPL-2.0 */
/* accesses.h describes these. */

#include "accesses.h"
#include "macros.inc"

.macro	filler count
	.rept	\count
	addq	$2, 1, $2
	.endr
.endm

	begin	walk_pages
	mov	$9, $3
	mov	$16, $9
	label	walk_pages_access
	.rept	WALK_PAGES
	ldq	$1, WALK_OFFSET($9)
	lda	$9, 8192($9)
	.endr
	mov	$3, $9
	finish	walk_pages

/* An interrupt cannot skid past the last filler. */
.macro	loop name, step, instruction:vararg
	begin	\name
	.if	\step
	lda	$16, \step($16)
	.endif
	label	\name\()_access
	\instruction
	filler	5
	subq	$17, 1, $17
	bne	$17, \name
	filler	128
	finish	\name
.endm

	loop	fixed_base, 0, ldq $1, FIELD_OFFSET($16)
	loop	moving_base, 8, ldq $1, FIELD_OFFSET($16)
	loop	fixed_prefetch, 0, ldl $31, FIELD_OFFSET($16)

	begin	getter
	label	getter_access
	ldq	$0, 0($19)
	addq	$3, 1, $3
	addq	$4, 1, $4
	finish	getter

	begin	call_getter
	mov	$26, $5
1:	mov	$16, $19
	bsr	$26, getter
	mov	$17, $19
	bsr	$26, getter
	subq	$18, 1, $18
	bne	$18, 1b
	mov	$5, $26
	finish	call_getter

	begin	load_once
	mov	$26, $0
	label	load_once_access
	ldq	$1, 0($16)
	finish	load_once

	begin	square_once
	mov	$26, $0
	label	square_once_multiply
	mult/su	$f16, $f16, $f0
	trapb
	finish	square_once

	.section .note.GNU-stack, "", @progbits
