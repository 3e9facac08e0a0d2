// SPDX-License-Identifier: GPL-2.0
/* Five functions, each slow for one reason. */

#define SEPARATE	__attribute__((noipa))
#define PAGES		512
#define PAGE_WORDS	1024
#define ROUNDS		100000

static long pages[PAGES][PAGE_WORDS];

static SEPARATE unsigned long next(unsigned long state)
{
	state ^= state << 13;
	state ^= state >> 7;
	return state ^ state << 17;
}

/* Four times the DTB's reach, but a different cache line of each page. */
static SEPARATE long stride(void)
{
	long sum = 0;

	for (unsigned long i = 0; i < 3 * ROUNDS; i++)
		sum += pages[i % PAGES][i % PAGES / 8 * 8];
	return sum;
}

/* The tosses are bits in a register, so that no load competes with the branch. */
static SEPARATE void coin(void)
{
	unsigned long state = 1;

	for (int i = 0; i < 14 * ROUNDS / 64; i++) {
		state = next(state);
		for (unsigned long tosses = state; tosses; tosses >>= 1) {
			/* The compiler cannot turn this into a conditional move. */
			if (tosses & 1)
				asm volatile("addq $31, 1, $1" ::: "$1");
		}
	}
}

static SEPARATE void one(void)
{
}

static SEPARATE void other(void)
{
}

/* The targets alternate in registers, so that no load competes with the jump. */
static SEPARATE void dispatch(void (*target)(void), void (*later)(void))
{
	for (int i = 0; i < 3 * ROUNDS; i++) {
		void (*called)(void) = target;

		called();
		target = later;
		later = called;
	}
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
	coin();
	dispatch(one, other);
	return stride() + misaligned((long *)((char *)pages + 1)) + (divide(2) < 0);
}
