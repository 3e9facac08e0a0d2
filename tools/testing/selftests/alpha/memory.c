// SPDX-License-Identifier: GPL-2.0
/* A sample's data source and weight. */
#include "lib/harness.h"

#define DTB_HIT		(PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT)
#define DTB_MISS	(PERF_MEM_TLB_L1 | PERF_MEM_TLB_MISS)

/* The kernel's PERF_MEM_NA. */
#define NO_SOURCE	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |	\
			 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

static struct recorder recorder;
static struct sample sample;
static void (*page_loop)(void *start, long stride, long count);

static void run_page_loop(void)
{
	run_over_pages(page_loop);
}

struct accesses {
	int samples, hits, misses;	/* of the loop's access */
	int misses_elsewhere;		/* in the loop */
	uint64_t operations;		/* all that its access was said to be */
};

/* Takes 300 samples of the loop's access, and more until @results of them are hits or misses. */
static struct accesses stride_over_pages(void (*loop)(void *, long, long), uint64_t filters,
					 int results)
{
	struct perf_event_attr attr = profileme_event(CYCLES, filters);
	struct accesses seen = {};

	page_loop = loop;
	run_page_loop();
	attr.exclude_kernel = 1;
	attr.sample_period = 503;
	recorder_open(&recorder, &attr);
	while (seen.samples < (seen.hits + seen.misses < results ? 20000 : 300)) {
		recorder_await(&recorder, run_page_loop, &sample);
		if (sample.ip == (uint64_t)loop + 4) {
			seen.samples++;
			seen.hits += sample.source.mem_dtlb == DTB_HIT;
			seen.misses += sample.source.mem_dtlb == DTB_MISS;
			seen.operations |= sample.source.mem_op;
		} else if (sample.ip - (uint64_t)loop < 16) {
			seen.misses_elsewhere += sample.source.mem_dtlb == DTB_MISS;
		}
	}
	recorder_close(&recorder);
	return seen;
}

TEST_F(pmu, dtb_misses_land_on_the_load)
{
	struct accesses seen = stride_over_pages(load_loop, TRAPPED, 0);

	EXPECT_EQ(PERF_MEM_OP_LOAD, seen.operations);
	EXPECT_BETWEEN(270, seen.misses, 300);
	EXPECT_EQ(0, seen.hits + seen.misses_elsewhere);
}

TEST_F(pmu, dtb_misses_land_on_the_store)
{
	struct accesses seen = stride_over_pages(store_loop, TRAPPED, 0);

	EXPECT_EQ(PERF_MEM_OP_STORE, seen.operations);
	EXPECT_BETWEEN(270, seen.misses, 300);
	EXPECT_EQ(0, seen.hits + seen.misses_elsewhere);
}

/*
 * After a miss the access is fetched again, and then hits. Most of its samples
 * are of killed fetches, which are neither. Of 100 that are one or the other,
 * 50 are misses, give or take 5, so the bounds are 5 standard deviations away.
 */
TEST_F(pmu, each_miss_also_offers_a_hit)
{
	struct accesses seen = stride_over_pages(load_loop, 0, 100);

	EXPECT_BETWEEN(25, figure("load_miss_share", percent(seen.misses, seen.hits + seen.misses)),
		       75);
}

TEST_F(pmu, a_retired_access_is_a_hit)
{
	EXPECT_BETWEEN(300, stride_over_pages(load_loop, RETIRED, 0).hits, 300);
}

/* The bounds are those of each_miss_also_offers_a_hit. */
TEST_F(pmu, a_prefetch_is_no_load)
{
	struct accesses seen = stride_over_pages(prefetch_loop, 0, 100);

	EXPECT_EQ(PERF_MEM_OP_PFETCH, seen.operations);
	EXPECT_BETWEEN(25,
		       figure("prefetch_miss_share", percent(seen.misses, seen.hits + seen.misses)),
		       75);
}

TEST_F(pmu, unop_lda_and_ldah_access_nothing)
{
	void (*const loops[])(void *, long, long) = { unop_loop, lda_loop, ldah_loop };

	for (int i = 0; i < ARRAY_SIZE(loops); i++) {
		struct accesses seen = stride_over_pages(loops[i], 0, 0);

		EXPECT_EQ(PERF_MEM_OP_NA, seen.operations);
		EXPECT_EQ(0, seen.hits + seen.misses);
	}
}

TEST_F(pmu, no_cache_level_is_invented)
{
	struct perf_event_attr attr = profileme_event(BCACHE_MISSES, 0);

	run_mixture();
	recorder_open(&recorder, &attr);
	for_samples(1000, &sample, &recorder, run_mixture) {
		sample.source.mem_op = PERF_MEM_OP_NA;
		sample.source.mem_dtlb = PERF_MEM_TLB_NA;
		ASSERT_EQ(NO_SOURCE, sample.source.val);
	}
}

TEST_F(pmu, an_early_kill_has_no_dtb_result)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);
	int early = 0;

	run_page_loads();
	recorder_open(&recorder, &attr);
	for_samples_until(2000, early > 20, &sample, &recorder, run_page_loads) {
		if (!KILLED_EARLY(sample))
			continue;
		early++;
		ASSERT_EQ(PERF_MEM_TLB_NA, (int)sample.source.mem_dtlb);
	}
	EXPECT_GT(early, 20);
}

/* As a struct, the weight's other fields are the upper half of the same word. */
TEST_F(pmu, weight_is_pctr1_when_exact_and_0_in_palmode)
{
	static const uint64_t forms[] = { PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT };

	run_mixture();
	for (int i = 0; i < ARRAY_SIZE(forms); i++) {
		struct perf_event_attr attr = profileme_event(INSTRUCTIONS, 0);
		int weighty_exact = 0, weighty_pal = 0;

		attr.sample_type = (attr.sample_type & ~PERF_SAMPLE_WEIGHT) | forms[i];
		recorder_open(&recorder, &attr);
		for_samples_until(2000, weighty_exact > 50 && weighty_pal > 5, &sample, &recorder,
				  run_mixture) {
			if (sample.exact) {
				ASSERT_FALSE(IN_PALMODE(sample));
				ASSERT_EQ(sample.raw.pmpc, sample.ip);
				ASSERT_EQ(PCTR1(sample), sample.weight);
				weighty_exact += PCTR1(sample) > 0;
			} else {
				ASSERT_EQ(0, sample.weight);
				ASSERT_EQ(NO_SOURCE, sample.source.val);
				weighty_pal += IN_PALMODE(sample) && PCTR1(sample) > 0;
			}
		}
		EXPECT_GT(weighty_exact, 50);
		EXPECT_GT(weighty_pal, 5);
		recorder_close(&recorder);
	}
}

/*
 * A multiply takes 7 cycles, and here each waits for the last. The two other
 * instructions can hold up retiring for a cycle each, which leaves it 5 of 7.
 * With 300 samples of each, 60% is 6 standard deviations below that.
 */
TEST_F(pmu, retire_delay_finds_the_slow_instruction)
{
	struct perf_event_attr attr = precise_cycles();
	double multiply = 0, all = 0;

	attr.exclude_kernel = 1;
	recorder_open(&recorder, &attr);
	for_samples(900, &sample, &recorder, run_multiplies) {
		all += INSIDE(sample.ip, multiply_loop) ? sample.weight : 0;
		multiply += sample.ip == (uint64_t)multiply_loop ? sample.weight : 0;
	}
	EXPECT_BETWEEN(60, figure("multiply_weight_share", percent(multiply, all)), 100);
}

TEST_HARNESS_MAIN
