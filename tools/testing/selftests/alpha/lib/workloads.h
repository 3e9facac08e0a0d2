/* SPDX-License-Identifier: GPL-2.0 */
/* Work of which the right profile is known. */
#ifndef ALPHA_SELFTEST_WORKLOADS_H
#define ALPHA_SELFTEST_WORKLOADS_H

#include <stdint.h>

/* 16 instructions a round, none of which waits. */
void loop16(long rounds);
/* Each multiply waits for the last. */
void multiply_loop(long rounds);
/* At data_branch or data_jump, each goes one of two ways by a word's lowest bit. */
void branch_loop(const uint32_t *words, long count);
void jump_loop(const uint32_t *words, long count);

/* Four instructions a round, of which the one at NAME_access is what the name says. */
void load_loop(void *start, long stride, long count);
void store_loop(void *start, long stride, long count);
void prefetch_loop(void *start, long stride, long count);
void unop_loop(void *start, long stride, long count);
void lda_loop(void *start, long stride, long count);
void ldah_loop(void *start, long stride, long count);

/* Places in the code. */
#define PLACE(name)	({ extern void name(void); (uint64_t)name; })
#define INSIDE(pc, loop) ((uint64_t)(pc) - (uint64_t)(loop) < PLACE(loop##_end) - (uint64_t)(loop))

/* These each run for some hundred thousand instructions. */
void run_loop16(void);
void run_multiplies(void);
void run_random_branches(void);
void run_sorted_branches(void);
void run_random_jumps(void);
void run_unaligned_loads(void);
void run_system_calls(void);
/* One word in each page of 64 MB. The DTB maps 1 MB. */
void run_page_loads(void);
void run_page_stores(void);
void run_over_pages(void (*loop)(void *start, long stride, long count));
/* Branches, page loads and system calls: samples of every kind. */
void run_mixture(void);

/* The same sequence for the same first @state. */
uint32_t next_random(uint64_t *state);

#endif /* ALPHA_SELFTEST_WORKLOADS_H */
