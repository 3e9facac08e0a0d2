// SPDX-License-Identifier: GPL-2.0
/* three-tables N: one function reads three tables. Only the 16 MB one misses the DTB. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long small_table[2048], middle_table[32768];

static __attribute__((noipa)) long probe(long *table, unsigned long mask, unsigned long *seed,
					 int n)
{
	long sum = 0;

	while (n--) {
		*seed = *seed * 6364136223846793005UL + 1442695040888963407UL;
		sum += table[(*seed >> 33) & mask];
	}
	return sum;
}

int main(int argc, char **argv)
{
	long *big = malloc(16 << 20), sum = 0;
	unsigned long seed = 1;

	memset(big, 1, 16 << 20);
	printf("small %p middle %p big %p\n", small_table, middle_table, big);
	for (int n = atoi(argv[1]); n--;)
		sum += probe(small_table, 2047, &seed, 10000) +
		       probe(middle_table, 32767, &seed, 10000) +
		       probe(big, (2 << 20) - 1, &seed, 10000);
	return sum == 42;
}
