/* SPDX-License-Identifier: GPL-2.0 */
/* Code whose data addresses are known. Its access, or the first of them, is at NAME_access. */
#ifndef ALPHA_SELFTEST_ACCESSES_H
#define ALPHA_SELFTEST_ACCESSES_H

/* More than the DTB's 128 entries. */
#define WALK_PAGES	256
#define WALK_OFFSET	(-24)
#define FIELD_OFFSET	40

#ifndef __ASSEMBLER__

#include <stdint.h>

/*
 * Every other instruction is a load, and the next adds a page to its base, which
 * is s0. Load n is from @start + n pages + WALK_OFFSET.
 */
void walk_pages(void *start);

/* Loops that load from @base + FIELD_OFFSET. No call or return is near them. */
void fixed_base(void *base, long rounds);
void moving_base(void *base, long rounds);	/* which rises by 8 before each load */
void fixed_prefetch(void *base, long rounds);

/* Calls a short function with @first and @second in turn. It loads from its argument. */
void call_getter(void *first, void *second, long rounds);

/* These return their return address. The second multiplies with software completion. */
uint64_t load_once(const void *address);
uint64_t square_once(double value);

#endif /* __ASSEMBLER__ */
#endif /* ALPHA_SELFTEST_ACCESSES_H */
