/* SPDX-License-Identifier: GPL-2.0 */
/* For assembly of which every instruction is as written. */

	.set	noreorder
	.set	nomacro
	.text

.macro	label name
	.globl	\name
\name:
.endm

.macro	begin name
	.align	6
	.ent	\name
	label	\name
	.frame	$30, 0, $26
	.prologue 0
.endm

.macro	finish name
	ret	$31, ($26), 1
	label	\name\()_end
	.end	\name
.endm
