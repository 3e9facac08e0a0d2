// SPDX-License-Identifier: GPL-2.0
/* Adds up a year of readings for each of many meters. Slowly: see ../profileme-tutorial.md. */
#include <stdio.h>

#define DAYS	365
#define METERS	2000

static int readings[DAYS][METERS];
static long totals[METERS];

static __attribute__((noinline)) void read_meters(void)
{
	for (int day = 0; day < DAYS; day++)
		for (int meter = 0; meter < METERS; meter++)
			readings[day][meter] = (day ^ meter) & 63;
}

static __attribute__((noinline)) void add_up(void)
{
	for (int meter = 0; meter < METERS; meter++)
		for (int day = 0; day < DAYS; day++)
			totals[meter] += readings[day][meter];
}

int main(void)
{
	read_meters();
	for (int year = 0; year < 10; year++)
		add_up();
	printf("the last meter used %ld\n", totals[METERS - 1]);
	return 0;
}
