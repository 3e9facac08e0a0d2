// SPDX-License-Identifier: GPL-2.0
/* ProfileMe names the right instructions, and says what became of them. */
#include "lib/harness.h"

static struct recorder recorder;
static struct sample sample;

static void count_loop16_samples(const struct perf_event_attr *attr, int counts[16], int wanted)
{
	recorder_open(&recorder, attr);
	while (wanted) {
		uint64_t slot;

		recorder_await(&recorder, run_loop16, &sample);
		slot = (sample.ip - (uint64_t)loop16) / 4;
		if (slot < 16) {
			counts[slot]++;
			wanted--;
		}
	}
	recorder_close(&recorder);
}

static int distinct(const int counts[16])
{
	int found = 0;

	for (int i = 0; i < 16; i++)
		found += counts[i] > 0;
	return found;
}

TEST_F(pmu, names_all_16_instructions_of_a_loop_evenly)
{
	for (int code = CYCLES; code <= MBOX_REPLAY; code++) {
		struct perf_event_attr attr = profileme_event(code, 0);
		int counts[16] = {};

		/* 100 each, give or take 9.7. One of the 64 fails once in 20,000 runs. */
		count_loop16_samples(&attr, counts, 1600);
		if (code == INSTRUCTIONS)
			figure("loop16_profileme_pcs", distinct(counts));
		for (int i = 0; i < 16; i++)
			EXPECT_BETWEEN(55, counts[i], 150);
	}
}

TEST_F(pmu, aggregate_samples_fall_in_the_loop_but_are_not_exact)
{
	struct perf_event_attr attr = raw_event(CYCLES, 2003);
	int counts[16] = {};

	count_loop16_samples(&attr, counts, 800);
	figure("loop16_aggregate_pcs", distinct(counts));
	EXPECT_FALSE(sample.exact);
}

TEST_F(pmu, each_event_selects_its_counter_input)
{
	static const int sl1[] = {
		[CYCLES] = 1, [INSTRUCTIONS] = 0, [BCACHE_MISSES] = 2, [MBOX_REPLAY] = 3,
	};

	for (int code = CYCLES; code <= MBOX_REPLAY; code++) {
		struct perf_event_attr attr = profileme_event(code, 0);

		recorder_open(&recorder, &attr);
		recorder_await(&recorder, run_loop16, &sample);
		EXPECT_EQ(sl1[code], SL1(sample));
		EXPECT_TRUE(sample.raw.pctr_ctl & 0x10);
		recorder_close(&recorder);
	}
}

struct fates {
	double all, early, late, branches, mispredicts;
};

static struct fates fates_of(struct perf_event_attr attr, void (*workload)(void))
{
	struct fates fates = {};

	recorder_open(&recorder, &attr);
	for_samples(3000, &sample, &recorder, workload) {
		fates.all++;
		fates.early += KILLED_EARLY(sample);
		fates.late += killed_late(&sample);
		if (sample.ip == PLACE(data_branch)) {
			fates.branches++;
			fates.mispredicts += mispredicted(&sample);
		}
	}
	recorder_close(&recorder);
	return fates;
}

TEST_F(pmu, the_unfiltered_view_shows_wrong_paths)
{
	struct fates fates = fates_of(profileme_event(CYCLES, 0), run_random_branches);
	double early = figure("killed_early", percent(fates.early, fates.all));
	double late = figure("killed_late", percent(fates.late, fates.all));

	ksft_print_msg("killed early %.0f%%, late %.0f%%; a real ES47 gave 19%% and 48%%\n",
		       early, late);
	/*
	 * counting.c derives 2.5 to 4.2 fetches for each retire, so 60% to 76% are
	 * killed. 3000 samples have a standard deviation under 0.9%. The branch has 500
	 * of them. Its mispredicts, half of its retires, are 12% to 20%, give or take 1.5.
	 */
	EXPECT_BETWEEN(56, early + late, 80);
	EXPECT_BETWEEN(5, early, 90);
	EXPECT_BETWEEN(5, late, 90);
	EXPECT_BETWEEN(5, figure("random_mispredicted", percent(fates.mispredicts, fates.branches)),
		       60);
}

TEST_F(pmu, precise_cycles_shows_only_what_was_executed)
{
	struct fates fates = fates_of(precise_cycles(), run_random_branches);

	EXPECT_BETWEEN(0, figure("killed_precise", percent(fates.early + fates.late, fates.all)),
		       0);
	/* Half of the branch's 545 samples are mispredicted, give or take 2.1%. */
	EXPECT_BETWEEN(40, percent(fates.mispredicts, fates.branches), 60);
}

/* A run mispredicts about 10 of 65,536 branches, so 545 samples hold 6 once in 10^9 runs. */
TEST_F(pmu, sorted_data_is_hardly_mispredicted)
{
	struct fates fates = fates_of(profileme_event(CYCLES, 0), run_sorted_branches);

	EXPECT_BETWEEN(0, figure("sorted_mispredicted", percent(fates.mispredicts, fates.branches)),
		       1);
}

/* Its trap type is not documented, and may read as a replay, which does not retire. */
TEST_F(pmu, a_mispredicted_jump_has_retired)
{
	struct perf_event_attr attr = profileme_event(CYCLES, RETIRED);
	int jumps = 0, wrong = 0;

	attr.exclude_kernel = 1;
	recorder_open(&recorder, &attr);
	for_samples(2400, &sample, &recorder, run_random_jumps) {
		if (sample.ip != PLACE(data_jump))
			continue;
		jumps++;
		wrong += trapped(&sample);
		ASSERT_FALSE(sample.source.mem_dtlb & PERF_MEM_TLB_MISS);
	}
	/*
	 * The jump is one of the loop's eight instructions: 300 samples, give or take
	 * 16. Half of them are mispredicted, give or take 3%.
	 */
	EXPECT_BETWEEN(225, jumps, 375);
	EXPECT_BETWEEN(35, percent(wrong, jumps), 65);
}

TEST_F(pmu, an_unaligned_trap_lands_on_its_load_in_user_mode)
{
	struct perf_event_attr attr = profileme_event(CYCLES, TRAPPED);
	int found = 0;

	attr.exclude_kernel = 1;
	attr.sample_period = 211;
	recorder_open(&recorder, &attr);
	for_samples_until(40, found >= 10, &sample, &recorder, run_unaligned_loads) {
		if (MIS(sample) || TRAP_TYPE(sample) != 5)
			continue;
		found++;
		EXPECT_EQ(PLACE(load_loop_access), sample.ip);
		EXPECT_EQ(PERF_RECORD_MISC_USER, sample.mode);
		EXPECT_TRUE(sample.exact);
	}
	EXPECT_GE(found, 10);
}

TEST_F(pmu, the_raw_record_is_aligned_and_all_written)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);

	recorder_open(&recorder, &attr);
	for_samples(500, &sample, &recorder, run_mixture) {
		ASSERT_EQ(28, sample.raw_size);
		ASSERT_EQ(4, ((char *)sample.raw_data - (char *)sample.header) % 8);
		ASSERT_EQ(1, sample.raw.version);
		ASSERT_EQ(0, sample.raw.i_stat & ~0x1ffc0000000UL);
		ASSERT_EQ(0, sample.raw.pctr_ctl >> 48);
	}
}

TEST_F(pmu, an_aggregate_sample_has_no_raw_record)
{
	struct perf_event_attr attr = raw_event(CYCLES, 20011);

	attr.sample_type |= PERF_SAMPLE_RAW;
	recorder_open(&recorder, &attr);
	recorder_await(&recorder, run_loop16, &sample);
	EXPECT_EQ(4, sample.raw_size);
}

TEST_HARNESS_MAIN
