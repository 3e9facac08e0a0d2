// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workloads.h"

#define WORDS		65536
#define PAGES_BYTES	(64 << 20)

static uint32_t random_words[WORDS], sorted_words[WORDS];

uint32_t next_random(uint64_t *state)
{
	/* Knuth's MMIX generator, whose high bits are the good ones. */
	*state = *state * 6364136223846793005UL + 1442695040888963407UL;
	return *state >> 32;
}

static void __attribute__((constructor)) fill_words(void)
{
	uint64_t state = 1;

	for (int i = 0; i < WORDS; i++) {
		random_words[i] = next_random(&state) >> 31;
		sorted_words[i] = i >= WORDS / 2;
	}
}

void run_loop16(void)
{
	loop16(25000);
}

void run_multiplies(void)
{
	multiply_loop(100000);
}

void run_random_branches(void)
{
	branch_loop(random_words, WORDS);
}

void run_sorted_branches(void)
{
	branch_loop(sorted_words, WORDS);
}

void run_random_jumps(void)
{
	jump_loop(random_words, WORDS);
}

void run_unaligned_loads(void)
{
	prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT);
	load_loop((char *)random_words + 1, 8, 2000);
}

void run_system_calls(void)
{
	for (int i = 0; i < 2000; i++)
		syscall(SYS_getppid);
}

void run_over_pages(void (*loop)(void *start, long stride, long count))
{
	static void *pages;
	long size = getpagesize();

	if (!pages) {
		pages = mmap(NULL, PAGES_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (pages == MAP_FAILED)
			err(1, "cannot map %d bytes", PAGES_BYTES);
	}
	for (int i = 0; i < 4; i++)
		loop(pages, size, PAGES_BYTES / size);
}

void run_page_loads(void)
{
	run_over_pages(load_loop);
}

void run_page_stores(void)
{
	run_over_pages(store_loop);
}

void run_mixture(void)
{
	branch_loop(random_words, WORDS / 4);
	run_page_loads();
	for (int i = 0; i < 500; i++)
		syscall(SYS_getppid);
}
