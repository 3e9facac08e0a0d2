// SPDX-License-Identifier: GPL-2.0
/* A sample's data address. In each workload, the right one follows from the sample's IP. */
#include <err.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "lib/accesses.h"
#include "lib/harness.h"

#define PAGE		8192
#define ROUNDS		20000
/* Few, because only one in some hundred page faults gives a sample. */
#define SAMPLES		24
#define KERNEL_START	((void *)0xfffffc0000310000UL)

static struct recorder recorder;
static struct sample sample;
static char *pages;
static uint64_t words[ROUNDS + 16];

static void record(uint64_t filters)
{
	struct perf_event_attr attr = profileme_event(CYCLES, filters);

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
	attr.sample_period = 503;
	attr.exclude_kernel = 1;
	recorder_open(&recorder, &attr);
}

static void walk_once(void)
{
	if (!pages) {
		pages = mmap(NULL, WALK_PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
			     -1, 0);
		if (pages == MAP_FAILED)
			err(1, "cannot map %d pages", WALK_PAGES);
	}
	walk_pages(pages + 64);
}

static void run_walk(void)
{
	for (int i = 0; i < 50; i++)
		walk_once();
}

static void run_faulting_walk(void)
{
	walk_once();
	madvise(pages, WALK_PAGES * PAGE, MADV_DONTNEED);
}

/* What the sample's instruction loads, if it is a load of walk_pages(); otherwise 0. */
static uint64_t walk_address(void)
{
	uint64_t offset = sample.ip - PLACE(walk_pages_access);

	if (offset >= WALK_PAGES * 8 || offset % 8)
		return 0;
	return (uint64_t)pages + 64 + offset / 8 * PAGE + WALK_OFFSET;
}

struct tally {
	int samples, right, wrong;
};

static void count(struct tally *tally, uint64_t expected)
{
	tally->samples++;
	tally->right += sample.address && sample.address == expected;
	tally->wrong += sample.address && sample.address != expected;
}

/* Of the walk's loads that trapped. */
static struct tally walk_traps(void (*workload)(void))
{
	struct tally tally = {};

	workload();
	record(TRAPPED);
	for_samples_until(SAMPLES, tally.samples >= SAMPLES, &sample, &recorder, workload) {
		if (walk_address())
			count(&tally, walk_address());
	}
	return tally;
}

/* Of the access at @pc. With the trapped filter, nearly every sample is of that. */
static struct tally samples_at(uint64_t pc, uint64_t filters, void (*workload)(void), void *address)
{
	int taken = filters == TRAPPED ? SAMPLES : 1000;
	struct tally tally = {};

	workload();
	record(filters);
	for_samples_until(taken, tally.samples >= SAMPLES, &sample, &recorder, workload) {
		if (sample.ip == pc)
			count(&tally, (uint64_t)address);
	}
	return tally;
}

#define EXPECT_ADDRESSES(tally_, least_percent, most_percent)				\
do {											\
	struct tally seen = (tally_);							\
											\
	EXPECT_GE(seen.samples, SAMPLES);						\
	EXPECT_EQ(0, seen.wrong);							\
	EXPECT_BETWEEN(least_percent, percent(seen.right, seen.samples), most_percent);	\
} while (0)

TEST_F(pmu, a_dtb_miss_has_base_plus_displacement)
{
	EXPECT_ADDRESSES(walk_traps(run_walk), 90, 100);
}

/* This holds however late the interrupts are. */
TEST_F(pmu, no_address_comes_from_a_base_that_has_moved_on)
{
	struct tally tally = {};

	run_walk();
	record(0);
	for_samples(3000, &sample, &recorder, run_walk) {
		if (INSIDE(sample.ip, walk_pages))
			count(&tally, walk_address());
	}
	EXPECT_ADDRESSES(tally, 0, 100);
}

/* A chip reports a missing page as a DTB miss, and the model also as a fault. */
TEST_F(pmu, a_page_fault_has_its_address)
{
	EXPECT_ADDRESSES(walk_traps(run_faulting_walk), 90, 100);
}

static void run_unaligned(void)
{
	prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT);
	fixed_base((char *)words + 3, 500);
}

TEST_F(pmu, an_unaligned_access_has_its_address)
{
	EXPECT_ADDRESSES(samples_at(PLACE(fixed_base_access), TRAPPED, run_unaligned,
				    (char *)words + 3 + FIELD_OFFSET), 90, 100);
}

static void run_fixed_base(void)
{
	fixed_base(words, ROUNDS);
}

TEST_F(pmu, a_retired_access_has_an_address_if_its_base_stays)
{
	EXPECT_ADDRESSES(samples_at(PLACE(fixed_base_access), RETIRED, run_fixed_base,
				    (char *)words + FIELD_OFFSET), 90, 100);
}

static void run_moving_base(void)
{
	moving_base(words, ROUNDS);
}

/* Nothing shows how often the loop has turned before the interrupt. */
TEST_F(pmu, a_loop_that_moves_the_base_gives_no_address)
{
	EXPECT_ADDRESSES(samples_at(PLACE(moving_base_access), RETIRED, run_moving_base, NULL),
			 0, 0);
}

static void run_getter(void)
{
	call_getter(words, words + 1, ROUNDS);
}

TEST_F(pmu, a_function_that_may_have_been_called_again_gives_no_address)
{
	EXPECT_ADDRESSES(samples_at(PLACE(getter_access), RETIRED, run_getter, NULL), 0, 0);
}

/* A prefetch never faults. */
static void run_kernel_prefetch(void)
{
	fixed_prefetch(KERNEL_START, ROUNDS);
}

TEST_F(pmu, user_code_never_has_a_kernel_address)
{
	become_ordinary_user();
	EXPECT_ADDRESSES(samples_at(PLACE(fixed_prefetch_access), 0, run_kernel_prefetch, NULL),
			 0, 0);
}

static void run_short_loops(void)
{
	for (int i = 0; i < 500; i++)
		fixed_base(words, 1 + (i * i * i >> 7 & 15));
}

/* The last round's branch is mispredicted, so the load is fetched once more. */
TEST_F(pmu, a_killed_access_has_no_address)
{
	struct tally tally = {};

	record(0);
	for_samples_until(1000, tally.samples >= SAMPLES, &sample, &recorder, run_short_loops) {
		if (sample.source.mem_op == PERF_MEM_OP_LOAD &&
		    (KILLED_EARLY(sample) || killed_late(&sample)))
			count(&tally, 0);
	}
	EXPECT_ADDRESSES(tally, 0, 0);
}

TEST_F(pmu, an_address_comes_with_its_page_size)
{
	int with_address = 0;

	run_walk();
	record(0);
	for_samples_until(500, with_address >= 10, &sample, &recorder, run_walk) {
		with_address += !!sample.address;
		ASSERT_EQ(sample.address ? PAGE : 0, sample.page_size);
	}
	EXPECT_GE(with_address, 10);
}

TEST_HARNESS_MAIN
