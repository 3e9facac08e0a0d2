// SPDX-License-Identifier: GPL-2.0
/* When samples come: periods, jitter, frequency and throttling. */
#include <sys/ioctl.h>

#include "lib/harness.h"

#define PERIOD		200003
#define INTERVALS	100

static struct recorder recorder;
static struct sample sample;

struct intervals {
	double shortest, longest, mean;
};

/*
 * The differences between the counts in successive samples. Each is a period,
 * less up to 4 that a write gains, plus up to about 100 retires in the window.
 */
static struct intervals intervals_of(uint64_t config)
{
	struct perf_event_attr attr = raw_event(config, PERIOD);
	struct intervals seen = { .shortest = 1e18 };
	uint64_t last = 0;

	forbid_preemption();
	attr.sample_type |= PERF_SAMPLE_READ;
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	loop16((INTERVALS + 5L) * PERIOD / 16);
	disable_event(recorder.fd);
	for (int i = 0; i < INTERVALS && recorder_next(&recorder, &sample); i++) {
		double interval = sample.count - last;

		seen.shortest = interval < seen.shortest ? interval : seen.shortest;
		seen.longest = interval > seen.longest ? interval : seen.longest;
		last = sample.count;
	}
	seen.mean = (double)last / INTERVALS;
	recorder_close(&recorder);
	return seen;
}

TEST_F(pmu, without_randomize_the_period_is_steady)
{
	struct intervals seen = intervals_of(INSTRUCTIONS | PROFILEME);

	EXPECT_BETWEEN(0.999 * PERIOD, seen.shortest, seen.longest);
	EXPECT_BETWEEN(seen.shortest, seen.longest, 1.002 * PERIOD);
}

/*
 * Periods are uniform from 0.9375 to 1.0625, and a skipped sample would make an
 * interval of two. All 100 miss the lowest or the highest 18% of that range once
 * in 2 * 10^8 runs. Their mean has a standard deviation of 0.0036, and leaves its
 * bounds, at 4.1 of those, once in 30,000 runs.
 */
TEST_F(pmu, randomize_stays_within_a_sixteenth_and_skips_no_sample)
{
	struct intervals seen = intervals_of(INSTRUCTIONS | PROFILEME | RANDOMIZE);

	EXPECT_BETWEEN(0.937 * PERIOD, seen.shortest, 0.96 * PERIOD);
	EXPECT_BETWEEN(1.04 * PERIOD, seen.longest, 1.064 * PERIOD);
	EXPECT_BETWEEN(0.985 * PERIOD, seen.mean, 1.015 * PERIOD);
	EXPECT_EQ(PERIOD, sample.period);
}

TEST_F(pmu, the_shortest_periods_keep_sampling_with_jitter)
{
	for (int period = 1; period <= 33; period += 4) {
		struct perf_event_attr attr = raw_event(CYCLES | PROFILEME | RANDOMIZE, period);

		recorder_open(&recorder, &attr);
		for_samples(150, &sample, &recorder, run_loop16)
			ASSERT_EQ(period < 16 ? 16 : period, sample.period);
		recorder_close(&recorder);
	}
}

/*
 * The counters take a long period in parts, and these leave next to nothing for
 * the last. The kernel has under 2% of the fetches, and so gets 8 or more of 41
 * samples about once in 10^6 runs.
 */
TEST_F(pmu, a_long_period_does_not_end_in_the_handler)
{
	for (long period = 1 << 19; period <= 1 << 20; period *= 2) {
		struct perf_event_attr attr = raw_event(CYCLES | PROFILEME, period);
		int in_loop = 0;

		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		loop16(42 * period / 16);
		disable_event(recorder.fd);
		while (recorder_next(&recorder, &sample))
			in_loop += INSIDE(sample.ip, loop16);
		EXPECT_GE(in_loop, 34);
		recorder_close(&recorder);
	}
}

/* Cut to 32 bits, or pushed past 63, each of these would be short. */
TEST_F(pmu, jitter_does_not_shorten_a_huge_period)
{
	static const uint64_t periods[] = { (1UL << 32) + 1000, (1UL << 36) + 1000, 1UL << 62,
					    INT64_MAX };

	for (int i = 0; i < 8 * ARRAY_SIZE(periods); i++) {
		struct perf_event_attr attr = raw_event(CYCLES | PROFILEME | RANDOMIZE,
							periods[i / 8]);

		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		loop16(5000);
		disable_event(recorder.fd);
		EXPECT_FALSE(recorder_next(&recorder, &sample));
		EXPECT_GE(read_count(recorder.fd), 16 * 5000);
		recorder_close(&recorder);
	}
}

TEST_F(pmu, a_new_period_takes_effect_at_once)
{
	forbid_preemption();
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, 1UL << 40);
		uint64_t period = PERIOD;
		int samples = 0;

		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		run_loop16();
		ASSERT_EQ(0, ioctl(recorder.fd, PERF_EVENT_IOC_PERIOD, &period));
		loop16(10 * PERIOD / 16 + PERIOD / 32);
		disable_event(recorder.fd);
		for (; recorder_next(&recorder, &sample); samples++)
			EXPECT_EQ(PERIOD, sample.period);
		EXPECT_EQ(10, samples);
		recorder_close(&recorder);
	}
}

TEST_F(pmu, refresh_gives_that_many_samples)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, PERIOD);

		recorder_open(&recorder, &attr);
		ASSERT_EQ(0, ioctl(recorder.fd, PERF_EVENT_IOC_REFRESH, 3));
		loop16(20 * PERIOD / 16);
		EXPECT_EQ(3, recorder_drain(&recorder));
		recorder_close(&recorder);
	}
}

static void run_for(double seconds)
{
	for (double end = seconds_now() + seconds; seconds_now() < end;)
		run_loop16();
}

TEST_F(pmu, frequency_mode_keeps_its_rate)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(CYCLES | mode, 2000);
		int samples;

		attr.freq = 1;
		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		run_for(0.03);
		recorder_drain(&recorder);
		run_for(0.03);
		disable_event(recorder.fd);
		samples = recorder_drain(&recorder);
		/* 60 samples are due. The core has had 30 ticks to settle on their period. */
		EXPECT_BETWEEN(1400, samples / 0.03, 2600);
		recorder_close(&recorder);
	}
}

/*
 * Throttling doubles the period in frequency mode. Were the end of each refresh
 * taken for that, the last period here would be up to 32 times the first. The
 * core itself only shortens it, as the event stands still for part of a tick.
 */
TEST_F(pmu, the_end_of_a_refresh_does_not_lengthen_the_period)
{
	for (int mode = 0; mode <= PROFILEME; mode += PROFILEME) {
		struct perf_event_attr attr = raw_event(INSTRUCTIONS | mode, 2000);
		double settled = 0;

		attr.freq = 1;
		recorder_open(&recorder, &attr);
		enable_event(recorder.fd);
		run_for(0.03);
		disable_event(recorder.fd);
		while (recorder_next(&recorder, &sample))
			settled = sample.period;

		for (int i = 0; i < 6; i++) {
			ASSERT_EQ(0, ioctl(recorder.fd, PERF_EVENT_IOC_REFRESH, 1));
			for (int runs = 0; !recorder_next(&recorder, &sample); runs++) {
				ASSERT_LT(runs, 2000);
				run_loop16();
			}
			/* The core disables the event at the next tick. */
			usleep(20000);
		}
		EXPECT_BETWEEN(0, sample.period / settled, 2);
		recorder_close(&recorder);
	}
}

/* How many times longer a fixed piece of work takes at period 17. */
static double slowdown_at_period_17(uint64_t filters)
{
	struct perf_event_attr attr = raw_event(CYCLES | PROFILEME | RANDOMIZE, 17);
	double start = seconds_now(), alone;

	multiply_loop(10000000);
	alone = seconds_now() - start;

	attr.config1 = filters;
	/* With both, nothing passes. */
	attr.exclude_user = !!filters;
	attr.exclude_kernel = !!filters;
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	/* perf needs some samples to learn what one costs. */
	multiply_loop(1000000);
	start = seconds_now();
	multiply_loop(10000000);
	disable_event(recorder.fd);
	return (seconds_now() - start) / alone;
}

TEST_F(pmu, period_17_does_not_starve_the_machine)
{
	/* perf aims to take a quarter of the time at most. */
	EXPECT_BETWEEN(0.5, figure("period_17_slowdown", slowdown_at_period_17(0)), 2);
	recorder_drain(&recorder);
	EXPECT_GT(recorder.throttles, 10);
}

TEST_F(pmu, dropped_samples_are_throttled_too)
{
	EXPECT_BETWEEN(0.5, slowdown_at_period_17(MISPREDICT), 2);
	EXPECT_FALSE(recorder_next(&recorder, &sample));
	EXPECT_GT(recorder.throttles, 10);
}

/* 1% of the time for 100,000 samples a second is 100 ns each, which no Alpha can meet. */
TEST_F(pmu, the_handler_reports_its_time)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);
	double rate;

	write_sysctl("perf_cpu_time_max_percent", 1);
	write_sysctl("perf_event_max_sample_rate", 100000);
	recorder_open(&recorder, &attr);
	for_samples(600, &sample, &recorder, run_loop16)
		;
	rate = read_sysctl("perf_event_max_sample_rate");
	EXPECT_BETWEEN(1, rate, 50000);

	/* Nor does it overstate: here a sample may take 240 us. */
	write_sysctl("perf_cpu_time_max_percent", 99);
	write_sysctl("perf_event_max_sample_rate", 4096);
	for_samples(200, &sample, &recorder, run_loop16)
		;
	EXPECT_EQ(4096, read_sysctl("perf_event_max_sample_rate"));
}

TEST_HARNESS_MAIN
