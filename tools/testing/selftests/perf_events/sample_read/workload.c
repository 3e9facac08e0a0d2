// SPDX-License-Identifier: GPL-2.0
/*
 * Threads and processes whose counts are known by construction, for checking what
 * perf makes of them.
 *
 * Worker N calls itself "wN" while it takes exactly N * PAGES page faults and runs
 * N * LOOPS iterations of an empty loop. It spins before and after, so that a clock
 * which takes samples has one on either side of each change of name or CPU.
 */
#define _GNU_SOURCE
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "recording.h"

#define WORKERS 4
#define HALVES 2
#define BRIEF_AT_ONCE 10
#define EXIT_SKIP 4

static const char usage[] =
	"usage: workload threads|forks|migrate|reuse|exec [PAGES [SPIN_MS [LOOPS]]]\n"
	"       workload brief PAGES 0 THREADS\n"
	"With WAIT_FOR=FILE, it starts when it has read a byte from FILE.\n"
	"With WORKER_LETTER=X, the workers are called XN.\n"
	"With NOTIFY=PID, worker 2 sends PID a SIGUSR2 half way, and waits for perf.data.*.\n";

static long pages = 1000, spin_ms = 5, loops;
static char **arguments;
static cpu_set_t allowed;
static bool migrating;
static char letter;
static pid_t to_notify;

/* On Alpha, each iteration is two instructions, whatever the compiler does. */
static void loop(long turns)
{
#ifdef __alpha__
	if (turns)
		asm volatile("1: subq %0, 1, %0; bne %0, 1b" : "+r" (turns));
#else
	while (turns--)
		asm volatile("");
#endif
}

static long cpu_time_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void spin(void)
{
	long end = cpu_time_us() + spin_ms * 1000;

	/* Time stolen from a virtual machine may pass without a sample: count turns too. */
	for (long turns = 0; turns < spin_ms * 10 || cpu_time_us() < end; turns++)
		loop(50000);
}

static void run_with_name(const char *name, long nr_pages, long turns)
{
	prctl(PR_SET_NAME, name);
	if (nr_pages)
		touch_pages(nr_pages, 100);
	loop(turns);
	spin();
}

/* A new file lacks the names of older threads, so this waits until perf has switched files. */
static void switch_output(void)
{
	glob_t found;

	/* Take these calls' page faults now, while perf still knows this thread's name. */
	if (!glob("perf.data*", 0, NULL, &found))
		globfree(&found);
	usleep(1);
	kill(to_notify, SIGUSR2);
	for (int tries = 0; tries < 3000 && glob("perf.data.*", 0, NULL, &found); tries++)
		usleep(10000);
}

static void *work(void *arg)
{
	long number = (long)arg;
	char name[] = { letter, '0' + number, '\0' };

	for (int half = 0; half < HALVES; half++) {
		int nth = (number + (migrating ? half : 0)) % CPU_COUNT(&allowed);

		move_to(nth_cpu(&allowed, nth));
		if (to_notify && number == 2 && half == 1)
			switch_output();
		/* This takes the faults for code and stack. */
		run_with_name("setup", 100, 1);
		run_with_name(name, number * pages / HALVES, number * loops / HALVES);
		prctl(PR_SET_NAME, "setup");
	}
	return NULL;
}

static pthread_t start_thread(void *(*function)(void *), long number)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, (void *)number))
		abort();
	return thread;
}

static void work_in_child(pid_t pid, long number)
{
	if (pid < 0) {
		perror("workload: cannot create the process");
		exit(EXIT_SKIP);
	}
	if (!pid) {
		work((void *)number);
		_exit(0);
	}
}

static void reap(void)
{
	int status;

	while (wait(&status) > 0) {
		if (status)
			abort();
	}
}

static void threads(void)
{
	pthread_t workers[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		workers[i] = start_thread(work, i + 1);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
}

static void migrate(void)
{
	migrating = true;
	threads();
}

static void forks(void)
{
	for (int number = 1; number <= WORKERS; number++)
		work_in_child(fork(), number);
	reap();
}

/* Workers 1 and 3 share a CPU as well as an id, and so do 2 and 4. */
static void reuse(void)
{
	pid_t pid = 0;

	for (int number = 1; number <= WORKERS; number++) {
		pid = pid ? fork_with_id(pid) : fork();
		work_in_child(pid, number);
		reap();
	}
}

static void *work_and_exec(void *arg)
{
	work((void *)2);
	work((void *)3);
	sched_setaffinity(0, sizeof(allowed), &allowed);
	unsetenv("WAIT_FOR");
	arguments[1] = "after-exec";
	execv("/proc/self/exe", arguments);
	abort();
}

/* The leader is worker 1; a second thread is 2 and 3, calls exec, and is 4. */
static void exec(void)
{
	work((void *)1);
	pthread_join(start_thread(work_and_exec, 0), NULL);
}

static void after_exec(void)
{
	work((void *)4);
}

static void *work_briefly(void *arg)
{
	move_to(nth_cpu(&allowed, (long)arg % CPU_COUNT(&allowed)));
	prctl(PR_SET_NAME, "brief");
	touch_pages(pages, pages + 1);
	return NULL;
}

/* Many threads that each take PAGES faults and exit, while others run on other CPUs. */
static void brief(void)
{
	pthread_t workers[BRIEF_AT_ONCE];

	for (long left = loops; left > 0; left -= BRIEF_AT_ONCE) {
		for (int i = 0; i < BRIEF_AT_ONCE && i < left; i++)
			workers[i] = start_thread(work_briefly, i);
		for (int i = 0; i < BRIEF_AT_ONCE && i < left; i++)
			pthread_join(workers[i], NULL);
	}
}

static const struct {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	{ "threads", threads }, { "forks", forks }, { "migrate", migrate },
	{ "reuse", reuse }, { "exec", exec }, { "after-exec", after_exec }, { "brief", brief },
};

int main(int argc, char **argv)
{
	long *numbers[] = { &pages, &spin_ms, &loops };
	const char *signal_file = getenv("WAIT_FOR");

	arguments = argv;
	letter = *(getenv("WORKER_LETTER") ?: "w");
	to_notify = atoi(getenv("NOTIFY") ?: "0");
	for (int i = 2; i < argc && i < 5; i++)
		*numbers[i - 2] = atol(argv[i]);
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		abort();
	if (signal_file) {
		FILE *file = fopen(signal_file, "r");

		if (!file || fgetc(file) == EOF)
			abort();
	}
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	fputs(usage, stderr);
	return 2;
}
