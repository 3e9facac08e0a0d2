// SPDX-License-Identifier: GPL-2.0
/* Accesses of every kind that ProfileMe tells apart, in compiled code. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAGE	8192
#define PAGES	256

static char table[PAGES * PAGE] __attribute__((aligned(PAGE)));

static __attribute__((noipa)) long get(const long *word)
{
	return *word;
}

/* A load that is wider than the store before it is replayed. */
static __attribute__((noipa)) long replay(char *words, int count)
{
	long sum = 0;

	for (; count--; words += 8) {
		*(volatile int *)words = count;
		sum += *(volatile long *)words;
	}
	return sum;
}

int main(void)
{
	unsigned long seed = 1, sum = 0;
	int ends[2];

	if (prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT) || pipe(ends))
		return 1;
	for (int i = 0; i < 20000; i++) {
		char *page = table + i % PAGES * PAGE, *written = table + i % 16 * PAGE;

		/* A page fault at first, and later a DTB miss of a word or of a byte. */
		seed = seed * 6364136223846793005UL + 1442695040888963407UL;
		sum += get((long *)(page + (seed >> 58) * 8));
		sum += table[(i + PAGES / 2) % PAGES * PAGE + (seed >> 52)];
		if (i % 8 == 0)
			*(long *)(written + (seed >> 58) * 8) = i;
		if (i % 64 == 0)
			sum += get((long *)(written + 1)) + replay(written, 20);
		/* The kernel misses the DTB too. */
		if (i % 1000 == 0 &&
		    (write(ends[1], table + i * 100, 64) < 0 || read(ends[0], written, 64) < 0))
			return 1;
	}
	return sum == 42;
}
