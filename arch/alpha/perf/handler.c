// SPDX-License-Identifier: GPL-2.0
/*
 * The files that the interrupt handler runs through are compiled as one, so that
 * the calls between them are inlined. The benchmark alpha-interrupt-cost counts
 * an interrupt's instructions on the model of the counters. With the files apart,
 * a kept sample takes 110 more and a dropped one 157 more. That puts both over
 * their targets, 1.3 and 0.4 times the 2,075 of the driver that this replaces.
 */

#include "counters.c"
#include "interrupt.c"
#include "period.c"
#include "profileme.c"
