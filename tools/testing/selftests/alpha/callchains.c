// SPDX-License-Identifier: GPL-2.0
/*
 * Call chains from every kind of event, and from stacks that are corrupt.
 * The kinds of stack frame are tested under perf itself, with a program of their own.
 */
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "lib/frames.h"

static struct recorder recorder;
static struct sample sample;

/* inner() is called by outer() and calls the workload, so these two follow it in a chain. */
static uint64_t return_to_outer, return_to_awaiter;
static void (*workload)(void);

static __attribute__((noipa)) void inner(void)
{
	return_to_outer = (uint64_t)__builtin_return_address(0);
	workload();
	asm volatile("");
}

static __attribute__((noipa)) void outer(void)
{
	return_to_awaiter = (uint64_t)__builtin_return_address(0);
	inner();
	asm volatile("");
}

static void record(struct perf_event_attr attr, void (*work)(void))
{
	workload = work;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	recorder_open(&recorder, &attr);
}

static struct perf_event_attr user_clock(void)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_CPU_CLOCK, 100003);

	attr.exclude_kernel = 1;
	return attr;
}

/* The number of addresses after the marker @context, which *@first then points to. */
static int chain_part(uint64_t context, const uint64_t **first)
{
	const uint64_t *end = sample.chain + sample.chain_length, *at = sample.chain;

	while (at < end && *at++ != context)
		;
	for (*first = at; at < end && *at < PERF_CONTEXT_MAX; at++)
		;
	return at - *first;
}

static bool reaches_outer(void)
{
	const uint64_t *user;
	int length = chain_part(PERF_CONTEXT_USER, &user);

	for (int i = 1; i + 1 < length; i++) {
		if (user[i] == return_to_outer && user[i + 1] == return_to_awaiter)
			return true;
	}
	return false;
}

/* Even at entSys's first instruction, when the user's registers are nowhere in memory. */
TEST_F(kernel, every_instruction_of_a_system_call_has_the_users_callers)
{
	int found = 0, at_entry = 0;

	record(software_event(PERF_COUNT_SW_CPU_CLOCK, 50021), run_syscalls);
	for_samples_until(600, found > 100 && at_entry, &sample, &recorder, outer) {
		const uint64_t *user, *kernel;
		int length = chain_part(PERF_CONTEXT_KERNEL, &kernel);

		ASSERT_GT(chain_part(PERF_CONTEXT_USER, &user), 0);
		if (!length || user[0] != PLACE(marked_syscalls_action) + 4)
			continue;
		found++;
		at_entry += sample.ip - self->ent_sys < 30 * 4;
		ASSERT_EQ(sample.ip, kernel[0]);
		ASSERT_TRUE(reaches_outer());
	}
	EXPECT_GT(found, 100);
	EXPECT_GT(at_entry, 0);
}

static void run_nap(void)
{
	usleep(100);
}

TEST_F(kernel, a_context_switch_has_both_chains)
{
	record(software_event(PERF_COUNT_SW_CONTEXT_SWITCHES, 1), run_nap);
	for_samples(20, &sample, &recorder, outer) {
		const uint64_t *kernel;
		int length = chain_part(PERF_CONTEXT_KERNEL, &kernel);

		if (reaches_outer() && length > 2 && kernel[length - 1] - self->ent_sys < 100 * 4)
			return;
	}
	EXPECT_TRUE(false) TH_LOG("no chain leads from schedule() through entSys to the caller");
}

/* The kernel writes to a page that is not there yet. */
static void run_kernel_fault(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	prctl(PR_GET_NAME, page);
	munmap(page, 1);
}

TEST_F(kernel, a_fault_in_the_kernel_has_both_chains)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_PAGE_FAULTS, 1);

	attr.exclude_user = 1;
	record(attr, run_kernel_fault);
	for_samples(20, &sample, &recorder, outer) {
		const uint64_t *kernel;
		int length = chain_part(PERF_CONTEXT_KERNEL, &kernel);

		ASSERT_GT(length, 1);
		ASSERT_LT(kernel[length - 1] - self->ent_sys, 100 * 4);
		ASSERT_TRUE(reaches_outer());
	}
}

static void handler(int signal)
{
	loop16(20000);
	asm volatile("");
}

static void run_signal(void)
{
	raise(SIGUSR1);
}

TEST(a_signal_handler_has_the_callers_of_what_it_interrupted)
{
	static char other_stack[65536];
	const stack_t stack = { .ss_sp = other_stack, .ss_size = sizeof(other_stack) };
	const int kinds[] = { 0, SA_SIGINFO, SA_ONSTACK };

	ASSERT_EQ(0, sigaltstack(&stack, NULL));
	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct sigaction action = { .sa_handler = handler, .sa_flags = kinds[i] };
		int found = 0;

		ASSERT_EQ(0, sigaction(SIGUSR1, &action, NULL));
		record(user_clock(), run_signal);
		for_samples_until(40, found, &sample, &recorder, outer) {
			if (!INSIDE(sample.ip, loop16))
				continue;
			found++;
			ASSERT_TRUE(reaches_outer());
		}
		EXPECT_GT(found, 0);
		recorder_close(&recorder);
	}
}

/* The load's interrupt comes in entUna, and the sample has no registers. */
TEST_F(pmu, an_instruction_that_traps_has_its_callers)
{
	int found = 0;

	record(profileme_event(CYCLES, TRAPPED), run_unaligned_loads);
	for_samples_until(50, found, &sample, &recorder, outer) {
		if (sample.ip != PLACE(load_loop_access))
			continue;
		found++;
		ASSERT_TRUE(reaches_outer());
	}
	EXPECT_GT(found, 0);
}

static uint64_t bad_sp, bad_fp;

static void run_on_bad_stack(void)
{
	spin_on_stack(bad_sp, bad_fp, 100000);
}

/* The longest chain that spin_on_stack() gets, or -1 if one has an address other than @only. */
static int longest_chain(uint64_t sp, uint64_t fp, uint64_t only)
{
	int longest = 0;

	bad_sp = sp;
	bad_fp = fp;
	record(user_clock(), run_on_bad_stack);
	for_samples_until(40, longest, &sample, &recorder, outer) {
		const uint64_t *user;
		int length = chain_part(PERF_CONTEXT_USER, &user);

		if (!IN_BODY(sample.ip, spin_on_stack))
			continue;
		for (int i = 1; i < length; i++) {
			if (user[i] != only)
				return -1;
		}
		longest = length > longest ? length : longest;
	}
	recorder_close(&recorder);
	return longest;
}

TEST(a_stack_that_cannot_be_read_ends_the_chain)
{
	uint64_t closed = (uint64_t)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *untouched = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint64_t places[] = {
		0, 4, closed, (uint64_t)untouched, (uint64_t)&bad_sp + 1, (1UL << 42) - 8,
		1UL << 42, 1UL << 63, 0xfffffc0001010000, -8UL,
	};
	unsigned char resident;

	for (int i = 0; i < ARRAY_SIZE(places); i++) {
		int length = longest_chain(places[i], places[i], 0);

		EXPECT_EQ(1, length) TH_LOG("at %#lx", places[i]);
	}
	ASSERT_EQ(0, mincore(untouched, 1, &resident));
	EXPECT_EQ(0, resident & 1);
}

TEST(only_an_address_after_a_call_is_taken_for_a_caller)
{
	const uint64_t junk[] = { 0, 0x4141414141414140, 0xfffffc0001010004, PLACE(false_call) };
	uint64_t stack[2] = {}, base = (uint64_t)stack;

	for (int i = 0; i < ARRAY_SIZE(junk); i++) {
		stack[0] = junk[i];
		EXPECT_EQ(1, longest_chain(base, base, 0)) TH_LOG("with %#lx", junk[i]);
	}
}

TEST(a_frame_that_points_to_itself_is_taken_once)
{
	uint64_t stack[2], base = (uint64_t)stack;

	stack[0] = PLACE(false_call) + 4;
	stack[1] = base;
	EXPECT_EQ(2, longest_chain(base, base, stack[0]));
}

TEST(an_endless_stack_ends_at_the_limit)
{
	static uint64_t stack[2048];

	for (int i = 0; i < ARRAY_SIZE(stack); i += 2) {
		stack[i] = PLACE(false_call) + 4;
		stack[i + 1] = (uint64_t)&stack[i + 2];
	}
	EXPECT_EQ(read_sysctl("perf_event_max_stack"),
		  longest_chain((uint64_t)stack, (uint64_t)stack, stack[0]));
}

/* A reader is woken by irq_work, which has no interrupt of its own on Alpha. */
static bool wakes_its_reader(struct perf_event_attr attr)
{
	struct pollfd ready = { .events = POLLIN };
	double start = seconds_now();

	attr.wakeup_events = 1;
	record(attr, NULL);
	ready.fd = recorder.fd;
	enable_event(recorder.fd);
	while (seconds_now() - start < 2) {
		run_loop16();
		if (poll(&ready, 1, 0) == 1)
			return true;
	}
	return false;
}

TEST(the_timer_wakes_a_reader)
{
	EXPECT_TRUE(wakes_its_reader(user_clock()));
}

TEST_F(pmu, the_counters_wake_a_reader)
{
	EXPECT_TRUE(wakes_its_reader(precise_cycles()));
}

TEST_HARNESS_MAIN
