// SPDX-License-Identifier: GPL-2.0
/* Five functions, each slow for one reason. */

#define SEPARATE	__attribute__((noipa))
#define PAGES		512
#define PAGE_WORDS	1024
#define ROUNDS		100000

static long pages[PAGES][PAGE_WORDS];
static long heads;

static unsigned long next(unsigned long state)
{
	state ^= state << 13;
	state ^= state >> 7;
	return state ^ state << 17;
}

/* Four times the DTB's reach, but a different cache line of each page. */
static SEPARATE long stride(void)
{
	long sum = 0;

	for (unsigned long i = 0; i < ROUNDS; i++)
		sum += pages[i % PAGES][i % PAGES / 8 * 8];
	return sum;
}

static SEPARATE void coin(const unsigned char *tosses)
{
	for (int i = 0; i < 3 * ROUNDS; i++) {
		if (tosses[i] & 1)
			__atomic_store_n(&heads, i, __ATOMIC_RELAXED);
	}
}

static SEPARATE void one(void)
{
}

static SEPARATE void other(void)
{
}

static SEPARATE void dispatch(void (*const *targets)(void))
{
	for (int i = 0; i < ROUNDS; i++)
		targets[i & 1]();
}

static SEPARATE long misaligned(const long *word)
{
	long sum = 0;

	for (int i = 0; i < ROUNDS / 2; i++)
		sum += __atomic_load_n(word, __ATOMIC_RELAXED);
	return sum;
}

static SEPARATE double divide(double x)
{
	for (int i = 0; i < 2 * ROUNDS; i++)
		x = 3 / x;
	return x;
}

int main(void)
{
	static void (*const targets[])(void) = { one, other };
	static unsigned char tosses[3 * ROUNDS];
	unsigned long state = 1;

	for (int i = 0; i < 3 * ROUNDS; i++) {
		state = next(state);
		tosses[i] = state >> 32;
	}
	coin(tosses);
	dispatch(targets);
	return stride() + misaligned((long *)((char *)pages + 1)) + (divide(2) < 0);
}
