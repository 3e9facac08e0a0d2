// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, with call chains throughout, for DURATION_MS of this
 * machine's time or until it has its samples, whichever is later. It passes if
 * every worker makes progress and the kernel gives no warning.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/harness.h"

#define TAINT_WARN_OR_DIE	(1 << 9 | 1 << 7)
#define SMALL_RING		(16 << 10)
#define LEAST_SAMPLES		100

/* Shared by the workers' processes. */
static struct {
	bool stop;
	long samples, lost, rounds[16];
} *progress;

static __thread uint64_t state;
static struct recorder recorder;

static unsigned int below(unsigned int limit)
{
	return (uint64_t)next_random(&state) * limit >> 32;
}

static bool stopping(void)
{
	return __atomic_load_n(&progress->stop, __ATOMIC_RELAXED);
}

static struct perf_event_attr random_sampler(void)
{
	struct perf_event_attr attr = profileme_event(1 + below(4), below(2) ? 0 : below(8));

	if (!below(3)) {
		attr.config = 1 + below(2);
		attr.config1 = 0;
	}
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.freq = !below(4);
	attr.sample_period = attr.freq ? 100 + below(900) : 16 + below(below(8) ? 60000 : 200);
	return attr;
}

static void work(void)
{
	static void (*const workloads[])(void) = {
		run_loop16, run_random_branches, run_random_jumps, run_unaligned_loads,
		run_system_calls,
	};

	workloads[below(ARRAY_SIZE(workloads))]();
}

static void drain(void)
{
	struct sample sample;
	long samples = 0;

	for (; recorder_next(&recorder, &sample); samples++) {
		bool user = sample.mode == PERF_RECORD_MISC_USER;

		if (user != (sample.ip < 1UL << 42))
			errx(1, "a sample of mode %u is at %#lx", sample.mode, sample.ip);
		if (sample.exact && sample.ip != sample.raw.pmpc)
			errx(1, "an exact sample is not at PMPC");
	}
	__atomic_add_fetch(&progress->samples, samples, __ATOMIC_RELAXED);
	__atomic_add_fetch(&progress->lost, recorder.lost, __ATOMIC_RELAXED);
	recorder.lost = 0;
}

static void start_recording(struct perf_event_attr attr, pid_t pid, int cpu, size_t ring)
{
	int fd = open_event(&attr, pid, cpu, -1);

	if (fd < 0)
		errx(1, "cannot open an event: %s", strerror(-fd));
	recorder_attach(&recorder, &attr, fd, ring);
	enable_event(fd);
}

static void stop_recording(void)
{
	disable_event(recorder.fd);
	drain();
	recorder_close(&recorder);
}

static int any_cpu(void)
{
	return below(sysconf(_SC_NPROCESSORS_ONLN));
}

/* An event of a CPU's takes turns with all the tasks' events there. */
static void sample_a_cpu(void)
{
	start_recording(random_sampler(), -1, any_cpu(), RING_BYTES / 4);
	for (int i = 0; i < 4; i++) {
		usleep(2000);
		drain();
	}
	stop_recording();
}

static void multiplex_with_a_group(void)
{
	struct perf_event_attr leader = raw_event(INSTRUCTIONS, 0);
	struct perf_event_attr member = raw_event(below(2) ? CYCLES : BCACHE_MISSES, 0);
	int fd = must_open(&leader, -1), member_fd = must_open(&member, fd);

	enable_event(fd);
	start_recording(random_sampler(), 0, -1, RING_BYTES / 4);
	for (int i = 0; i < 4; i++) {
		work();
		read_count(fd);
		drain();
	}
	stop_recording();
	close(fd);
	close(member_fd);
}

static void fork_and_exec(void)
{
	struct perf_event_attr attr = random_sampler();

	attr.inherit = 1;
	start_recording(attr, 0, any_cpu(), RING_BYTES / 4);
	for (int i = 0; i < 4; i++) {
		if (fork())
			continue;
		if (i & 1)
			execl("/proc/self/exe", "stress", "--exit", NULL);
		loop16(below(1000) + 1);
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
	stop_recording();
}

static void change_settings(void)
{
	struct perf_event_attr attr = random_sampler();

	start_recording(attr, 0, -1, RING_BYTES / 4);
	for (int i = 0; i < 50; i++) {
		static const unsigned long requests[] = {
			PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_REFRESH,
			PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_PERIOD,
		};
		unsigned long request = requests[below(ARRAY_SIZE(requests))];
		uint64_t period = 1 + below(attr.freq ? 1000 : 20000);

		if (ioctl(recorder.fd, request,
			  request == PERF_EVENT_IOC_PERIOD ? (unsigned long)&period : 1UL))
			err(1, "ioctl %#lx", request);
		loop16(1 + below(500));
	}
	stop_recording();
}

static void fill_the_ring(void)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	start_recording(attr, 0, -1, SMALL_RING);
	for (int i = 0; i < 6; i++) {
		work();
		if (i == 4)
			drain();
	}
	stop_recording();
}

static void *be_sampled(void *tid)
{
	__atomic_store_n((pid_t *)tid, syscall(SYS_gettid), __ATOMIC_RELEASE);
	run_system_calls();
	return NULL;
}

/* Another thread's events come and go while it runs, and while it exits. */
static void race_open_and_close(void)
{
	pthread_t thread;
	pid_t tid = 0;

	if (pthread_create(&thread, NULL, be_sampled, &tid))
		errx(1, "cannot start a thread");
	while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
		sched_yield();
	for (int i = 0; i < 20; i++) {
		struct perf_event_attr attr = random_sampler();
		int fd;

		attr.disabled = 0;
		fd = open_event(&attr, tid, -1, -1);
		if (fd == -ESRCH)
			break;
		if (fd < 0)
			errx(1, "cannot open a thread's event: %s", strerror(-fd));
		read_count(fd);
		close(fd);
	}
	pthread_join(thread, NULL);
}

static void (*const workers[])(void) = {
	sample_a_cpu, sample_a_cpu, multiplex_with_a_group, fork_and_exec, change_settings,
	fill_the_ring, race_open_and_close,
};

/*
 * How much work fits into a given time depends on the machine, so the test waits
 * for the work. Each round of fill_the_ring() alone runs for some hundred periods,
 * so 200 rounds of every worker without enough samples are a failure.
 */
static bool needs_more_work(void)
{
	long rounds = progress->samples > LEAST_SAMPLES ? 1 : 200;

	for (int i = 0; i < ARRAY_SIZE(workers); i++) {
		if (progress->rounds[i] < rounds)
			return true;
	}
	return false;
}

TEST_F_TIMEOUT(pmu, everything_at_once, 7 * 24 * 3600)
{
	long taint = read_sysctl("tainted"), seed = setting("SEED", 1);
	double end = seconds_now() + setting("DURATION_MS", 60000) / 1e3;
	pid_t ended_early = 0;
	int status;

	progress = mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			-1, 0);
	ASSERT_NE(MAP_FAILED, progress);
	for (int i = 0; i < ARRAY_SIZE(workers); i++) {
		if (fork())
			continue;
		for (state = seed * 100 + i; !stopping(); progress->rounds[i]++)
			workers[i]();
		_exit(0);
	}
	while ((seconds_now() < end || needs_more_work()) && !ended_early) {
		usleep(20000);
		ended_early = waitpid(-1, NULL, WNOHANG);
	}
	EXPECT_EQ(0, ended_early);
	__atomic_store_n(&progress->stop, true, __ATOMIC_RELAXED);
	while (wait(&status) > 0)
		EXPECT_EQ(0, status);

	ksft_print_msg("%ld samples, and %ld more lost to full rings\n", progress->samples,
		       progress->lost);
	for (int i = 0; i < ARRAY_SIZE(workers); i++)
		EXPECT_GT(progress->rounds[i], 0);
	EXPECT_GT(progress->samples, LEAST_SAMPLES);
	EXPECT_EQ(taint & TAINT_WARN_OR_DIE, read_sysctl("tainted") & TAINT_WARN_OR_DIE);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--exit"))
		return 0;
	return test_harness_run(argc, argv);
}
