// SPDX-License-Identifier: GPL-2.0
/* Arithmetic that the processor leaves to the kernel, through entArith. Build it with -mieee. */

#include <float.h>

static double product;

static __attribute__((noipa)) void multiply(double tiny)
{
	product = tiny * 1.5;
}

int main(void)
{
	for (int i = 0; i < 80000; i++)
		multiply(DBL_MIN / 1024);
	return product == 0;
}
