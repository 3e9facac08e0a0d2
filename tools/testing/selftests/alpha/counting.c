// SPDX-License-Identifier: GPL-2.0
/* Counts are right, whatever stops, reads or shares the counters. The kernel's work counts. */
#include "lib/harness.h"

#define ROUNDS		1000000
#define LENGTH		(16.0 * ROUNDS)

static struct recorder recorder;

static double count_loop16(int fd, long rounds)
{
	enable_event(fd);
	loop16(rounds);
	disable_event(fd);
	return read_count(fd);
}

/* With the logging option the wrong way round, nothing counts. */
TEST_F(pmu, instructions_are_within_1_percent_of_a_known_loop)
{
	struct perf_event_attr attr = raw_event(INSTRUCTIONS, 0);
	int fd = must_open(&attr, -1);
	double least = LENGTH, before = 0;

	/* Each stretch spans an overflow. Timer ticks count too, so take the lowest count. */
	for (int i = 0; i < 25; i++) {
		double count = count_loop16(fd, ROUNDS / 25);

		least = count - before < least ? count - before : least;
		before = count;
	}
	EXPECT_BETWEEN(100, figure("loop16_count", percent(least, LENGTH / 25)), 101);
}

/* Cycles are PCTR0's beside mbox-replay, and PCTR1's beside instructions. */
TEST_F(pmu, either_counter_counts_cycles)
{
	for (int other = INSTRUCTIONS; other <= MBOX_REPLAY; other += 2) {
		struct perf_event_attr cycles = raw_event(CYCLES, 0), member = raw_event(other, 0);
		int fd = must_open(&cycles, -1), member_fd = must_open(&member, fd);

		enable_event(fd);
		multiply_loop(ROUNDS);
		disable_event(fd);
		/* A multiply takes 7 cycles. The upper bound leaves 500,000 for the kernel. */
		EXPECT_BETWEEN(7, (double)read_count(fd) / ROUNDS, 7.5);
		close(member_fd);
		close(fd);
	}
}

TEST_F(pmu, bcache_misses_follow_the_working_set)
{
	struct perf_event_attr attr = raw_event(BCACHE_MISSES, 0);
	int fd = must_open(&attr, -1);
	double idle = count_loop16(fd, 8192);

	run_page_loads();
	enable_event(fd);
	run_page_loads();
	disable_event(fd);
	/* 32,768 loads, of lines that fall into few sets of any cache. */
	EXPECT_BETWEEN(0, idle, 3000);
	EXPECT_BETWEEN(16384, read_count(fd) - idle, 4 * 32768);
}

TEST_F(pmu, profileme_counts_fetches_of_wrong_paths_too)
{
	struct perf_event_attr attrs[] = { raw_event(INSTRUCTIONS, 0),
					   raw_event(INSTRUCTIONS | PROFILEME, 400009) };
	double counts[2];

	for (int i = 0; i < 2; i++) {
		int fd = must_open(&attrs[i], -1);

		enable_event(fd);
		for (int run = 0; run < 4; run++)
			run_random_branches();
		disable_event(fd);
		counts[i] = read_count(fd);
	}
	/*
	 * A round retires 5.5 instructions, and every other one is mispredicted. The
	 * wrong path lasts 7 cycles (HRM table 2-1), and up to 3 more while the branch
	 * waits for its load. It goes round the loop, at 5 or 6 fetches in two cycles.
	 * That gives 1 + 17.5 / 11 = 2.6 to 1 + 30 / 11 = 3.7. One load in 16 misses
	 * the Dcache, and 80 instructions in flight behind it add up to 0.45. Chance
	 * moves the mean of 262,144 rounds by 0.2%.
	 */
	EXPECT_BETWEEN(2.5, figure("fetched_per_retired", counts[1] / counts[0]), 4.2);
}

TEST_F(pmu, a_stop_keeps_the_count_so_far)
{
	struct perf_event_attr attr = raw_event(INSTRUCTIONS | PROFILEME, 1UL << 40);
	int fd = must_open(&attr, -1);
	double count = 0;

	/* Each stretch is shorter than the counter's distance from overflow. */
	for (int i = 0; i < 40; i++)
		count = count_loop16(fd, ROUNDS / 40);
	EXPECT_BETWEEN(100, percent(count, LENGTH), 110);
}

/* In frequency mode each tick stops and starts the event. */
TEST_F(pmu, frequency_mode_loses_no_counts)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, 200);

		attr.freq = 1;
		recorder_open(&recorder, &attr);
		EXPECT_BETWEEN(100, percent(count_loop16(recorder.fd, ROUNDS), LENGTH), 105);
		recorder_close(&recorder);
	}
}

/* The group's leader gets a counter, its member none, and both are taken out again. */
TEST_F(pmu, a_group_that_is_rolled_back_disturbs_no_other_event)
{
	struct perf_event_attr pinned = raw_event(INSTRUCTIONS, 0), leader = raw_event(CYCLES, 0);
	struct perf_event_attr member = raw_event(MBOX_REPLAY, 0), lone = precise_cycles();
	int fd, group = must_open(&leader, -1), lone_fd = must_open(&lone, -1);

	pinned.pinned = 1;
	member.disabled = 0;
	fd = must_open(&pinned, -1);
	must_open(&member, group);
	enable_event(fd);
	enable_event(group);
	enable_event(lone_fd);
	loop16(ROUNDS);
	EXPECT_BETWEEN(100, percent(read_count(fd), LENGTH), 105);
	EXPECT_EQ(0, read_count(group));
	EXPECT_EQ(0, read_count(lone_fd));
}

TEST_F(pmu, periods_around_the_counters_range_are_kept)
{
	static const long periods[] = { COUNTER_RANGE / 2, COUNTER_RANGE - 1, COUNTER_RANGE,
					COUNTER_RANGE + 17, 3 * COUNTER_RANGE };

	for (int i = 0; i < 2 * ARRAY_SIZE(periods); i++) {
		long period = periods[i / 2];
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | (i % 2 * PROFILEME), period);
		double count;

		recorder_open(&recorder, &attr);
		count = count_loop16(recorder.fd, ROUNDS / 2);
		EXPECT_BETWEEN(100, percent(count, LENGTH / 2), 104);
		/* The last period is unfinished, and a task switch may drop one sample. */
		EXPECT_BETWEEN(count / period - 2, recorder_drain(&recorder), count / period);
		recorder_close(&recorder);
	}
}

/* A read runs with interrupts disabled, and some of these see an overflow before its handler. */
TEST_F(pmu, an_overflow_that_a_read_saw_counts_once)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, 20011);
		uint64_t last = 0, state = 1;
		int samples = 0;

		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		for (int i = 0; i < 3000; i++) {
			uint64_t count = read_count(recorder.fd);

			ASSERT_LT(count - last, COUNTER_RANGE / 4);
			last = count;
			loop16(1 + next_random(&state) % 16);
			samples += recorder_drain(&recorder);
		}
		disable_event(recorder.fd);
		EXPECT_BETWEEN(last / 20011 / 2, samples, last / 20011 + 1);
		recorder_close(&recorder);
	}
}

/* A read takes some thousand instructions, and each stretch of the loop 80,000. */
TEST_F(pmu, reading_counts_nothing_twice)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, 1UL << 40);
		int fd = must_open(&attr, -1);

		enable_event(fd);
		for (int i = 0; i < 50; i++) {
			loop16(ROUNDS / 200);
			read_count(fd);
		}
		EXPECT_BETWEEN(100, percent(read_count(fd), LENGTH / 4), 110);
		close(fd);
	}
}

TEST_F(pmu, multiplexed_counts_scale_to_within_2_percent)
{
	struct perf_event_attr leader = raw_event(INSTRUCTIONS, 0), member = raw_event(CYCLES, 0);
	struct perf_event_attr profileme = raw_event(CYCLES | PROFILEME, 1000003);
	struct { uint64_t count, enabled, running; } result;
	int fd = must_open(&leader, -1);
	double alone = 10 * count_loop16(fd, ROUNDS);

	leader.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = must_open(&leader, -1);
	must_open(&member, fd);
	recorder_open(&recorder, &profileme);
	enable_event(recorder.fd);
	count_loop16(fd, 10 * ROUNDS);

	ASSERT_EQ(sizeof(result), read(fd, &result, sizeof(result)));
	EXPECT_BETWEEN(35, percent(result.running, result.enabled), 65);
	alone *= (double)result.running / result.enabled;
	EXPECT_BETWEEN(98, figure("multiplexed_count", percent(result.count, alone)), 102);
	/* The other event has 35% or more of 160 million instructions, or 56 periods. */
	EXPECT_GT(recorder_drain(&recorder), 40);
}

TEST_HARNESS_MAIN
