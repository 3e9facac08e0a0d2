// SPDX-License-Identifier: GPL-2.0
/*
 * Stopping and switching while a window is open or an interrupt is pending. A
 * driver that breaks a hardware rule here hangs a real machine now and then;
 * the model of the counters ends the run at once.
 */
#include <sched.h>
#include <sys/ioctl.h>

#include "lib/harness.h"

static struct recorder recorder;
static struct sample sample;

TEST_F(pmu, a_dropped_sample_rearms_the_counters)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);
	int found = 0;

	/* This drops the loop's samples, and keeps those of the system calls below. */
	attr.exclude_user = 1;
	attr.sample_period = 200003;
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	/*
	 * This loop takes at least 5.6 million cycles, and PCTR0 gains at least one
	 * in each. 20 periods are at most 22 interrupts, and each may be 50,000
	 * cycles late, which pass uncounted. 4.5 million remain, or 22 periods.
	 */
	loop16(1400000);
	EXPECT_GE(read_count(recorder.fd), 20 * attr.sample_period);
	recorder_drain(&recorder);
	for (int i = 0; i < 1000 && !found; i++) {
		run_system_calls();
		found = recorder_next(&recorder, &sample);
	}
	EXPECT_TRUE(found);
}

/* Sleeping needs the timer's interrupt, which a counter left near overflow can block. */
static bool timer_works(void)
{
	double start = seconds_now();

	usleep(1000);
	return seconds_now() - start < 5;
}

TEST_F(pmu, disabling_and_closing_leave_the_counters_safe)
{
	uint64_t state = 1;

	for (int i = 0; i < 400; i++) {
		uint64_t config = (i & 1 ? CYCLES : INSTRUCTIONS) | (i & 6 ? PROFILEME : 0);
		struct perf_event_attr attr = raw_event(config, 16 + next_random(&state) % 1000);
		int fd = must_open(&attr, -1);

		enable_event(fd);
		loop16(1 + next_random(&state) % 64);
		if (i & 8)
			disable_event(fd);
		else
			close(fd);
		ASSERT_TRUE(timer_works());
		if (i & 8)
			close(fd);
	}
}

/* Throttling stops the event from within its own interrupt, just after a window. */
TEST_F(pmu, a_throttled_event_leaves_the_counters_safe)
{
	struct perf_event_attr attr = raw_event(CYCLES | PROFILEME, 101);

	write_sysctl("perf_event_max_sample_rate", 1024);
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	for (int i = 0; i < 500 && recorder.throttles < 10; i++) {
		run_loop16();
		recorder_drain(&recorder);
	}
	EXPECT_GE(recorder.throttles, 10);
	EXPECT_TRUE(timer_works());
}

/* The work goes back and forth between two loops, with the event stopped or reloaded in between. */
TEST_F(pmu, an_interrupt_pending_across_a_stop_gives_no_old_sample)
{
	struct perf_event_attr attr = profileme_event(INSTRUCTIONS, RETIRED);
	uint64_t state = 1, last = 0;
	int samples = 0;

	attr.sample_period = 4001;
	recorder_open(&recorder, &attr);
	for (int i = 0; i < 3000; i++) {
		uint64_t count, rounds = 1 + next_random(&state) % 100, period = 3001 + i % 2000;

		enable_event(recorder.fd);
		if (i % 16 == 0)
			ASSERT_EQ(0, ioctl(recorder.fd, PERF_EVENT_IOC_PERIOD, &period));
		if (i & 1)
			loop16(rounds);
		else
			multiply_loop(5 * rounds);
		disable_event(recorder.fd);

		for (; recorder_next(&recorder, &sample); samples++) {
			ASSERT_FALSE(i & 1 ? INSIDE(sample.raw.pmpc, multiply_loop) :
					     INSIDE(sample.raw.pmpc, loop16));
		}
		count = read_count(recorder.fd);
		ASSERT_LT(count - last, COUNTER_RANGE / 4);
		last = count;
	}
	/*
	 * The loops alone run for 480 of the longest periods. Half of those
	 * picks may be dropped by a stop, and 100 is 9 standard deviations below
	 * the rest. No period is shorter than 15/16 of 3001.
	 */
	EXPECT_BETWEEN(100, samples, last / 2800);
}

/*
 * Runs one loop for a moment and yields, over and over. Returns whether none of
 * its samples was of the other loop, and its count never jumped.
 */
static bool take_turns(uint64_t config, bool multiply)
{
	struct perf_event_attr attr = raw_event(config, 3001);
	uint64_t state = 1 + multiply, last = 0;
	int own = 0;

	attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_READ;
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	for (int i = 0; i < 1500; i++) {
		long rounds = 1 + next_random(&state) % 100;

		if (multiply)
			multiply_loop(5 * rounds);
		else
			loop16(rounds);
		sched_yield();
		while (recorder_next(&recorder, &sample)) {
			uint64_t pc = config & PROFILEME ? sample.raw.pmpc : sample.ip;
			bool in_loop16 = INSIDE(pc, loop16), has_raw = sample.raw_size == 28;
			bool in_multiply = INSIDE(pc, multiply_loop);

			/* A wrong path may lead into the other loop. */
			if (sample.raw.version && (KILLED_EARLY(sample) || killed_late(&sample)))
				continue;
			if ((multiply ? in_loop16 : in_multiply) || sample.tid != getpid() ||
			    sample.count - last >= COUNTER_RANGE / 2 ||
			    has_raw != !!(config & PROFILEME))
				return false;
			own += in_loop16 || in_multiply;
			last = sample.count;
		}
	}
	recorder_close(&recorder);
	/* Each loop runs for 380 periods or more. */
	return own > 0;
}

TEST_F(pmu, an_interrupt_pending_across_a_task_or_mode_switch_gives_no_old_sample)
{
	pin_to_cpu(0);
	for (int other = 0; other <= PROFILEME; other += PROFILEME) {
		pid_t child = fork();
		int status;

		if (!child)
			_exit(!take_turns(INSTRUCTIONS | other, true));
		EXPECT_TRUE(take_turns(INSTRUCTIONS | PROFILEME, false));
		ASSERT_EQ(child, waitpid(child, &status, 0));
		EXPECT_EQ(0, status);
	}
}

/* An event of the CPU's stays on across a task switch, and so does its pending interrupt. */
TEST_F(pmu, a_late_interrupt_charges_no_sample_to_the_next_task)
{
	struct perf_event_attr attr = profileme_event(INSTRUCTIONS, RETIRED);
	pid_t parent = getpid(), child;
	uint64_t state = 1;
	int seen[2] = {};

	pin_to_cpu(0);
	child = fork();
	while (!child) {
		multiply_loop(1 + next_random(&state) % 200);
		sched_yield();
	}

	attr.sample_period = 10007;
	recorder_attach(&recorder, &attr, open_event(&attr, -1, 0, -1), RING_BYTES);
	enable_event(recorder.fd);
	for (int i = 0; i < 3000; i++) {
		loop16(1 + next_random(&state) % 40);
		sched_yield();
	}
	disable_event(recorder.fd);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	while (recorder_next(&recorder, &sample)) {
		bool multiply = INSIDE(sample.raw.pmpc, multiply_loop);

		if ((!multiply && !INSIDE(sample.raw.pmpc, loop16)) ||
		    (sample.tid != parent && sample.tid != child))
			continue;
		ASSERT_EQ(multiply ? child : parent, sample.tid);
		seen[multiply]++;
	}
	/* Each loop is picked about 90 times, and half of the picks may be dropped. */
	EXPECT_TRUE(seen[0] && seen[1]);
}

/*
 * Reloading leaves a stale interrupt pending now and then. At some periods its
 * handler discards a pick whose interrupt is already raised, and so does the next.
 */
static void reload_at_short_period(int fd, uint64_t period, int rounds)
{
	enable_event(fd);
	loop16(rounds);
	ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
	disable_event(fd);
	usleep(500);
}

TEST_F(pmu, a_chain_of_stale_interrupts_ends)
{
	write_sysctl("perf_event_max_sample_rate", 4096);
	write_sysctl("perf_cpu_time_max_percent", 0);
	for (int period = 200; period < 700; period += 10) {
		struct perf_event_attr attr = raw_event(CYCLES | PROFILEME, period);
		int fd = must_open(&attr, -1);

		for (int i = 0; i < 30; i++)
			reload_at_short_period(fd, period, i + 1);
		EXPECT_GT(read_count(fd), period);
		close(fd);
	}
}

/* An event that is left running is throttled again before the core has unthrottled it. */
TEST_F(pmu, an_event_that_a_stale_interrupt_throttles_is_stopped)
{
	uint64_t throttles = 0;

	write_sysctl("perf_event_max_sample_rate", 4096);
	write_sysctl("perf_cpu_time_max_percent", 0);
	for (int period = 100; period < 900; period += 10) {
		struct perf_event_attr attr = raw_event(CYCLES | PROFILEME, period);

		recorder_attach(&recorder, &attr, must_open(&attr, -1), 8 * getpagesize());
		for (int i = 0; i < 20; i++) {
			reload_at_short_period(recorder.fd, period, i + 1);
			recorder_drain(&recorder);
			ASSERT_LE(recorder.throttles, recorder.unthrottles + 1);
		}
		throttles += recorder.throttles;
		recorder_close(&recorder);
	}
	EXPECT_GT(throttles, 0);
}

TEST_HARNESS_MAIN
