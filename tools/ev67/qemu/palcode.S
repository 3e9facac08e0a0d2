/* SPDX-License-Identifier: GPL-2.0 */
/* The counters' part of QEMU's PALcode: two macros for its pal.S. */

#define qemu_wrperfmon	248
#define SCB_K_PERF	0x650

/* a0 is the function and a1 its argument. Every register that may be clobbered is. */
.macro	WRPERFMON
	mfpr	v0, qemu_wrperfmon
	lda	t0, -1
	lda	t8, -1
	lda	t9, -1
	lda	t10, -1
	mtpr	t0, qemu_shadow7	/* t11 */
	lda	a0, -1
	lda	a1, -1
.endm

/* Enters entInt as the Alpha Architecture Handbook's E.2.3.1 says. trap_arg2 is the counter. */
.macro	PERF_INTERRUPT
	.org	0x0500
Pal_Perf_Interrupt:
	mfpr	p0, qemu_ps
	mfpr	p6, qemu_exc_addr
	STACK_FRAME p0, p6, p2, 0
	lda	a0, INT_K_PERF
	lda	a1, SCB_K_PERF
	mfpr	a2, qemu_trap_arg2
	lda	p1, IPL_K_PERF
	mtpr	p1, qemu_ps
	mfpr	$gp, ptKgp
	mfpr	p6, ptEntInt
	hw_ret	(p6)
ENDFN	Pal_Perf_Interrupt
.endm
