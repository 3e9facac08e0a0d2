// SPDX-License-Identifier: GPL-2.0
/* An unaligned load and an unaligned store, each as often as the argument says. */
#include <stdlib.h>

static char bytes[64] __attribute__((aligned(16)));

static __attribute__((noipa)) long load(const volatile long *word, long times)
{
	long sum = 0;

	while (times--)
		sum += *word;
	return sum;
}

static __attribute__((noipa)) void store(volatile int *word, long times)
{
	while (times--)
		*word = times;
}

int main(int argc, char **argv)
{
	long times = argc > 1 ? atol(argv[1]) : 0;

	load((void *)(bytes + 3), times);
	store((void *)(bytes + 17), times);
	/* An aligned loop, to which none of the handler's time belongs. */
	return load((void *)(bytes + 32), 10 * times);
}
