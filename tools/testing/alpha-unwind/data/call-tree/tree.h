/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CALL_TREE_H
#define CALL_TREE_H

/* Compiled as any other function, but neither inlined nor cloned. */
#define FUNCTION	__attribute__((noipa))

static inline __attribute__((always_inline)) long spin(long rounds)
{
	long sum = 0;

	for (long i = 0; i < rounds; i++) {
		sum += i ^ sum >> 3;
		asm volatile("" : "+r" (sum));
	}
	return sum;
}

long library_entry(long (*callback)(long), long rounds);

#endif /* CALL_TREE_H */
