// SPDX-License-Identifier: GPL-2.0
/*
 * Two bytecode loops that neither call nor return while they are sampled: one
 * jumps through a switch's table, and one through the addresses of labels.
 */
#include <stdlib.h>

#define CODE_SIZE	4096
#define STEPS		1000000

static unsigned char code[CODE_SIZE];

static __attribute__((noipa)) long run(long steps)
{
	long a = 1;

	for (long i = 0;; i++) {
		switch (code[i % CODE_SIZE]) {
		case 0:
			a += i;
			break;
		case 1:
			a ^= i;
			break;
		case 2:
			a <<= 1;
			break;
		case 3:
			a -= 7;
			break;
		case 4:
			a |= i;
			break;
		case 5:
			a >>= 1;
			break;
		case 6:
			a = ~a;
			break;
		case 7:
			if (i > steps) {
				srand(a);
				return a;
			}
			break;
		default:
			__builtin_unreachable();
		}
	}
}

static __attribute__((noipa)) long run_threaded(long steps)
{
	static const void *const labels[] = { &&add, &&flip, &&shift, &&check };
	unsigned long a = 1, i = 0;

add:
	a += i;
	goto *labels[code[++i % CODE_SIZE] / 2];
flip:
	a = ~a;
	goto *labels[code[++i % CODE_SIZE] / 2];
shift:
	a >>= 1;
	goto *labels[code[++i % CODE_SIZE] / 2];
check:
	if (i <= steps)
		goto *labels[code[++i % CODE_SIZE] / 2];
	srand(a);
	return a;
}

int main(void)
{
	for (int i = 0; i < CODE_SIZE; i++)
		code[i] = (i * i >> 3) & 7;
	code[1] = 7;
	run(STEPS);
	run_threaded(STEPS);
	return 0;
}
