// SPDX-License-Identifier: GPL-2.0
/*
 * The files that the interrupt runs through, compiled as one. Most ProfileMe
 * samples may be dropped, and calls between these would be a quarter of their cost.
 */

#include "counters.c"
#include "interrupt.c"
#include "period.c"
#include "profileme.c"
