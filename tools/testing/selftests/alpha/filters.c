// SPDX-License-Identifier: GPL-2.0
/* Which samples an event keeps. */
#include "lib/harness.h"

static struct recorder recorder;
static struct sample sample;

static bool redirected(void)
{
	uint64_t vector = sample.raw.pmpc & 0x7fff;

	return vector == 0x481 || vector == 0x581 || vector == 0x681;
}

/* JMP, JSR, RET or JSR_COROUTINE. A kernel instruction cannot be read, and may be one. */
static bool may_be_jump(void)
{
	return sample.mode == PERF_RECORD_MISC_KERNEL || *(uint32_t *)sample.ip >> 26 == 0x1a;
}

static bool may_have_retired(void)
{
	if (!trapped(&sample))
		return VAL(sample) && !KILLED_EARLY(sample);
	return MIS(sample) || TRAP_TYPE(sample) == 1 || TRAP_TYPE(sample) > 8 || may_be_jump();
}

static bool may_pass(uint64_t filters)
{
	return (!(filters & RETIRED) || may_have_retired()) &&
	       (!(filters & MISPREDICT) || mispredicted(&sample)) &&
	       (!(filters & TRAPPED) || trapped(&sample) || redirected());
}

/* After an early kill the trap bits are stale, and pass no filter. */
TEST_F(pmu, a_sample_matches_every_filter_that_is_set)
{
	run_mixture();
	for (uint64_t filters = 1; filters <= (RETIRED | MISPREDICT | TRAPPED); filters++) {
		struct perf_event_attr attr = profileme_event(CYCLES, filters);
		int clean = 0, mispredicts = 0, misses = 0;

		attr.sample_period = 307;
		recorder_open(&recorder, &attr);
		for_samples(100, &sample, &recorder, run_mixture) {
			ASSERT_TRUE(may_pass(filters))
				TH_LOG("filters %lu kept %#lx %#lx", filters,
				       (long)sample.raw.i_stat, (long)sample.raw.pctr_ctl);
		}
		/*
		 * The filter also keeps each kind of sample that matches it. The rarest
		 * is about 1% of the samples. Throttling makes them come in bursts of up
		 * to 100 from one part of the workload, so the limit allows 300 bursts.
		 */
		recorder_drain(&recorder);
		for (int i = 0; i < 30000 && !(clean && mispredicts && misses); i++) {
			recorder_await(&recorder, run_mixture, &sample);
			clean += filters != RETIRED || !trapped(&sample);
			mispredicts += mispredicted(&sample);
			misses += filters != TRAPPED || sample.source.mem_dtlb & PERF_MEM_TLB_MISS;
		}
		EXPECT_GT(mispredicts, 0);
		EXPECT_GT(clean, 0);
		EXPECT_GT(misses, 0);
		recorder_close(&recorder);
	}
}

TEST_F(pmu, mispredict_finds_the_branch_on_random_data)
{
	struct perf_event_attr attr = profileme_event(CYCLES, MISPREDICT);
	int on_branch = 0;

	attr.exclude_kernel = 1;
	recorder_open(&recorder, &attr);
	for_samples(200, &sample, &recorder, run_random_branches)
		on_branch += sample.ip == PLACE(data_branch);
	/* Other branches have under 1% of the mispredicts: over 10 of 200 once in 10^5 runs. */
	EXPECT_GE(on_branch, 190);
}

static int samples_from(struct perf_event_attr attr, void (*workload)(void), int runs)
{
	int samples;

	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	while (runs--)
		workload();
	disable_event(recorder.fd);
	samples = recorder_drain(&recorder);
	recorder_close(&recorder);
	return samples;
}

TEST_F(pmu, mispredict_finds_almost_nothing_in_sorted_data)
{
	struct perf_event_attr attr = profileme_event(CYCLES, MISPREDICT);
	int random;

	attr.exclude_kernel = 1;
	/*
	 * 90 runs take over 30 ticks, with about 100 picks each before throttling.
	 * One fetch in 36 is a mispredicted branch, so 90 samples are due, give or
	 * take 10. Sorted data has one in 10,000 at most, so 0.3 samples are due.
	 */
	random = samples_from(attr, run_random_branches, 90);
	EXPECT_GT(random, 30);
	EXPECT_LE(samples_from(attr, run_sorted_branches, 90), random / 10);
}

static int killed_among_500(struct perf_event_attr attr)
{
	int killed = 0;

	recorder_open(&recorder, &attr);
	for_samples(500, &sample, &recorder, run_random_branches)
		killed += KILLED_EARLY(sample) || killed_late(&sample);
	recorder_close(&recorder);
	return killed;
}

TEST_F(pmu, precise_means_retired_unless_the_profileme_bit_is_set)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);

	attr.precise_ip = 2;
	/* 60% of the fetches or more are killed (see counting.c): 300, give or take 11. */
	EXPECT_GT(killed_among_500(attr), 200);
	attr.config &= ~PROFILEME;
	EXPECT_EQ(0, killed_among_500(attr));
}

/* cpu/cycles,trapped/p */
TEST_F(pmu, a_filter_replaces_what_precise_implies)
{
	struct perf_event_attr attr = profileme_event(CYCLES, TRAPPED);
	int misses = 0;

	run_page_loads();
	attr.config &= ~PROFILEME;
	attr.precise_ip = 1;
	recorder_open(&recorder, &attr);
	for_samples(50, &sample, &recorder, run_page_loads)
		misses += !!(sample.source.mem_dtlb & PERF_MEM_TLB_MISS);
	/* Nine traps in ten or more are the loads' misses: 45 of 50, give or take 2. */
	EXPECT_GE(misses, 25);
}

TEST_F(pmu, exclude_user_keeps_kernel_and_palmode)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);
	int pal = 0;

	run_mixture();
	attr.exclude_user = 1;
	recorder_open(&recorder, &attr);
	for_samples_until(500, pal, &sample, &recorder, run_mixture) {
		ASSERT_EQ(PERF_RECORD_MISC_KERNEL, sample.mode);
		ASSERT_GE(sample.ip, 1UL << 42);
		ASSERT_TRUE(IN_PALMODE(sample) || sample.raw.pmpc >= 1UL << 42);
		pal += IN_PALMODE(sample);
	}
	EXPECT_GT(pal, 0);
}

TEST_F(pmu, an_ordinary_user_samples_user_code_only)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);

	write_sysctl("perf_event_paranoid", 2);
	become_ordinary_user();
	EXPECT_EQ(-EACCES, open_event(&attr, 0, -1, -1));

	/* As perf's :u sets them. */
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.exclude_guest = 1;
	run_mixture();
	recorder_open(&recorder, &attr);
	for_samples(2000, &sample, &recorder, run_mixture) {
		ASSERT_EQ(PERF_RECORD_MISC_USER, sample.mode);
		ASSERT_LT(sample.ip, 1UL << 42);
		ASSERT_EQ(sample.ip, sample.raw.pmpc);
	}
}

TEST_HARNESS_MAIN
