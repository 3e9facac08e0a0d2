// SPDX-License-Identifier: GPL-2.0
/*
 * What DEC's PALcode does beyond the architecture: it clears a counter's low
 * four bits when it disables it, and its reads do not wait for the pipeline.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/harness.h"

#define TOGGLES		200
#define STOP_TO_REARM	"/sys/module/alpha_pmu/parameters/stop_to_rearm"

/*
 * A miss or a replay takes an instruction, and stopping and starting an event
 * takes some thousands. A count that has gone backwards gains nearly 2^20.
 */
#define MOST_IN_A_TOGGLE	(COUNTER_RANGE / 16)

static struct recorder recorder;
static struct sample sample;

static void toggle(int fd)
{
	disable_event(fd);
	enable_event(fd);
}

static void switch_tasks(int fd)
{
	usleep(100);
}

static void only_read(int fd)
{
}

/* The periods load the counter with each kind of low four bits; 0 is an event that only counts. */
TEST_F(pmu, a_rare_event_gains_nothing_from_being_stopped)
{
	static void (*const disturbances[])(int) = { toggle, switch_tasks, only_read };
	static const long periods[] = { 0, 100001, 100008, 100016 };

	for (int code = BCACHE_MISSES; code <= MBOX_REPLAY; code++) {
		for (int i = 0; i < ARRAY_SIZE(disturbances) * ARRAY_SIZE(periods); i++) {
			struct perf_event_attr attr = raw_event(code, periods[i / 3]);
			int fd = must_open(&attr, -1);
			uint64_t last = 0;

			enable_event(fd);
			for (int round = 0; round < TOGGLES / 4; round++) {
				uint64_t count;

				disturbances[i % 3](fd);
				count = read_count(fd);
				ASSERT_LT(count - last, MOST_IN_A_TOGGLE);
				last = count;
			}
			close(fd);
		}
	}
}

/* Each stretch misses fewer than 16 times, so all of its count is in the low four bits. */
TEST_F(pmu, toggling_loses_no_bcache_miss)
{
	const long bytes = 64 << 20, stride = getpagesize() + 64, loads = 8;
	struct perf_event_attr attr = raw_event(BCACHE_MISSES, 0);
	int fd = must_open(&attr, -1);
	/* Filling the rest of this pushes its start out of any Bcache. */
	char *lines = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	ASSERT_NE(MAP_FAILED, lines);
	for (int i = 0; i < TOGGLES; i++) {
		enable_event(fd);
		load_loop(lines + i * loads * stride, stride, loads);
		disable_event(fd);
	}
	EXPECT_BETWEEN(TOGGLES * loads, read_count(fd), TOGGLES * MOST_IN_A_TOGGLE);
	EXPECT_LT(read_count(fd), COUNTER_RANGE);
}

/* Each interrupt of the cycles stops the other counter too. */
TEST_F(pmu, a_rare_event_gains_nothing_from_its_partners_samples)
{
	struct perf_event_attr cycles = raw_event(CYCLES, 50021), rare = raw_event(MBOX_REPLAY, 0);
	int fd;

	rare.disabled = 0;
	recorder_open(&recorder, &cycles);
	fd = must_open(&rare, recorder.fd);
	enable_event(recorder.fd);
	multiply_loop(20 * 50021 / 7);
	disable_event(recorder.fd);
	EXPECT_GE(recorder_drain(&recorder), 10);
	EXPECT_LT(read_count(fd), read_count(recorder.fd) / 10);
}

/*
 * Reloading an event leaves an interrupt pending now and then, and at some
 * periods the next pick falls just before its handler reads the registers.
 * While that window is open they do not describe its instruction. That shows
 * where the write before has cleared them, since no instruction is at address 0.
 */
TEST_F(pmu, a_window_is_read_only_once_it_has_closed)
{
	int samples = 0;

	write_sysctl("perf_event_max_sample_rate", 4096);
	write_sysctl("perf_cpu_time_max_percent", 0);
	for (int code = CYCLES; code <= MBOX_REPLAY; code++) {
		struct perf_event_attr attr = profileme_event(code, 0);

		recorder_open(&recorder, &attr);
		for (uint64_t period = 100; period < 900; period += 8) {
			enable_event(recorder.fd);
			ASSERT_EQ(0, ioctl(recorder.fd, PERF_EVENT_IOC_PERIOD, &period));
			disable_event(recorder.fd);
			for (; recorder_next(&recorder, &sample); samples++)
				ASSERT_TRUE(sample.raw.pmpc || KILLED_EARLY(sample));
			/* Throttling ends with the tick. */
			usleep(1000);
		}
		recorder_close(&recorder);
	}
	EXPECT_GT(samples, 100);
}

static bool set_stop_to_rearm(char value)
{
	int fd = open(STOP_TO_REARM, O_WRONLY);

	return fd >= 0 && write(fd, &value, 1) == 1 && !close(fd);
}

/* stop_to_rearm may change at any time, here between the halves of a run. */
TEST_F(pmu, either_rearm_gives_a_sample_for_each_period)
{
	const long period = 20011, periods = 50;
	struct perf_event_attr attr = raw_event(INSTRUCTIONS | PROFILEME, period);
	char before = read_line(STOP_TO_REARM)[0];

	write_sysctl("perf_event_max_sample_rate", 1000000);
	write_sysctl("perf_cpu_time_max_percent", 0);
	forbid_preemption();
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
	for (char stops = '0'; stops <= '1'; stops++) {
		int in_loop = 0;

		EXPECT_TRUE(set_stop_to_rearm(stops));
		loop16(periods * period / 16);
		while (recorder_next(&recorder, &sample))
			in_loop += INSIDE(sample.ip, loop16);
		/* The period is fixed, so each of the two ticks moves this by one at most. */
		EXPECT_BETWEEN(0.9 * periods, in_loop, 1.1 * periods);
	}
	EXPECT_TRUE(set_stop_to_rearm(before));
}

TEST_HARNESS_MAIN
