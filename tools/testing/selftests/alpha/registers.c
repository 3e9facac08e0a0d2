// SPDX-License-Identifier: GPL-2.0
/* Register sets and stack dumps: a sample has the right ones, or none. */
#include <sys/prctl.h>

#include "lib/frames.h"

enum { A0 = 16, A3 = 19, GP = 29, SP, PC, PS, NR_REGS };

#define ALL_REGS	((1UL << NR_REGS) - 1)
#define MARKED		0x1ffffffeUL
/*
 * A system call returns a3, and PALcode may use t0 and t8 to t11. Newer kernels
 * keep the call's number in the saved t0 and t1.
 */
#define KEPT_BY_SYSCALL	(MARKED & ~(1UL << A3 | 3UL << 1 | 0xfUL << 22))

#define PS_USER		8
#define KERNEL_STACK	16384
#define PAL_FRAME	48
#define PT_REGS		240
/* From entSys to the end of SAVE_ALL, and to the end of its stores of a0 to a2. */
#define SAVE_ALL	(26 * 4)
#define SYSCALL_ENTRY	(37 * 4)

static struct recorder recorder;
static struct sample sample;

static void run_spin(void)
{
	marked_spin(&user_sp);
}

static void run_unaligned(void)
{
	prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT);
	marked_unaligned(&user_sp);
}

static struct perf_event_attr with_registers(struct perf_event_attr attr)
{
	attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = ALL_REGS;
	attr.sample_regs_intr = ALL_REGS;
	attr.sample_stack_user = 64;
	return attr;
}

static void record(struct perf_event_attr attr)
{
	attr = with_registers(attr);
	recorder_open(&recorder, &attr);
}

static struct perf_event_attr cpu_clock(void)
{
	return software_event(PERF_COUNT_SW_CPU_CLOCK, 20011);
}

/* Frequent timer interrupts, for the counters' to wait for. */
static void start_timer(void)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_CPU_CLOCK, 10007);

	enable_event(must_open(&attr, -1));
}

/* Whether these are a marked loop's, in @mask. With @one_round, none is left from the last. */
static bool are_marked(const uint64_t *regs, uint64_t mask, bool one_round)
{
	for (int n = 0; n < GP; n++) {
		uint64_t lag = regs[28] - 28 + n - regs[n];

		if ((mask >> n & 1) && lag && (one_round || lag != 64))
			return false;
	}
	return regs[28] >> 32 == MARK >> 32 && regs[SP] == user_sp && (regs[PS] & PS_USER);
}

static bool are_withheld(const struct sample *sample)
{
	return sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_NONE && !sample->stack_size;
}

/* Whether the user registers are withheld, of other code, or right for marked_syscalls(). */
static bool user_regs_sound(const struct sample *sample)
{
	const uint64_t *regs = sample->user_regs.values;

	if (!regs)
		return are_withheld(sample);
	if (is_kernel_address(regs[SP]) || is_kernel_address(regs[PC]))
		return false;
	if (!IN_BODY(regs[PC], marked_syscalls))
		return true;
	/* An exact user sample has the PC of one moment and the registers of a later one. */
	if (sample->exact && sample->mode == PERF_RECORD_MISC_USER)
		return true;
	return are_marked(regs, KEPT_BY_SYSCALL, regs[PC] == PLACE(marked_syscalls_action) + 4);
}

TEST(only_existing_registers_can_be_asked_for)
{
	struct perf_event_attr attr = with_registers(cpu_clock());

	attr.exclude_kernel = 1;
	EXPECT_GE(open_event(&attr, 0, -1, -1), 0);
	attr.sample_regs_user = 1UL << NR_REGS;
	EXPECT_EQ(-EINVAL, open_event(&attr, 0, -1, -1));
	attr.sample_regs_user = ALL_REGS;
	attr.sample_regs_intr = 0;
	EXPECT_EQ(-EINVAL, open_event(&attr, 0, -1, -1));
}

TEST(user_code_has_all_its_registers_and_its_stack)
{
	struct perf_event_attr attr = cpu_clock();
	int found = 0;

	attr.exclude_kernel = 1;
	record(attr);
	for_samples_until(200, found > 100, &sample, &recorder, run_spin) {
		const uint64_t *regs = sample.user_regs.values;

		if (!IN_BODY(sample.ip, marked_spin))
			continue;
		found++;
		ASSERT_EQ(PERF_SAMPLE_REGS_ABI_64, sample.user_regs.abi);
		ASSERT_TRUE(are_marked(regs, MARKED, false));
		ASSERT_EQ(sample.ip, regs[PC]);
		ASSERT_EQ(0, memcmp(regs, sample.intr_regs.values, NR_REGS * sizeof(*regs)));
		/* The loop's frame begins with its return address, which is in this program. */
		ASSERT_EQ(64, sample.stack_size);
		ASSERT_LT(labs(*(long *)sample.stack - (long)marked_spin), 1 << 20);
	}
	EXPECT_GT(found, 100);
}

TEST_F(kernel, a_system_call_has_both_sets)
{
	int found = 0;

	record(cpu_clock());
	for_samples_until(900, found, &sample, &recorder, run_syscalls) {
		const uint64_t *regs = sample.intr_regs.values;

		ASSERT_TRUE(user_regs_sound(&sample));
		if (sample.mode != PERF_RECORD_MISC_KERNEL || are_withheld(&sample))
			continue;
		ASSERT_EQ(sample.ip, regs[PC]);
		ASSERT_FALSE(regs[PS] & PS_USER);
		ASSERT_TRUE(is_kernel_address(regs[SP]));
		/* entSys leaves s0 to fp alone. */
		if (sample.ip - self->ent_sys < 2 * SYSCALL_ENTRY) {
			for (int n = 9; n <= 15; n++)
				ASSERT_EQ(sample.user_regs.values[n], regs[n]);
			found++;
		}
	}
	EXPECT_GT(found, 0);
}

TEST_F(pmu, an_exact_sample_has_its_pc_among_the_registers)
{
	int found = 0, marked = 0;

	record(profileme_event(CYCLES, 0));
	for_samples_until(100, found >= 50, &sample, &recorder, run_spin) {
		if (!sample.exact || !IN_BODY(sample.ip, marked_spin) || are_withheld(&sample))
			continue;
		ASSERT_EQ(sample.raw.pmpc, sample.intr_regs.values[PC]);
		ASSERT_EQ(sample.raw.pmpc, sample.user_regs.values[PC]);
		found++;
		marked += are_marked(sample.user_regs.values, MARKED, false);
	}
	/* Only in the last of a run's 1024 rounds can an interrupt come after the loop. */
	EXPECT_GT(marked, found * 9 / 10);
}

/* The way out of the kernel holds interrupts off until it is in user mode. */
TEST_F(pmu, a_kernel_instruction_that_interrupts_user_mode_has_only_its_pc)
{
	int found = 0;

	record(profileme_event(CYCLES, 0));
	for_samples_until(300, found, &sample, &recorder, run_syscalls) {
		const uint64_t *regs = sample.intr_regs.values;

		if (sample.mode != PERF_RECORD_MISC_KERNEL || regs[SP])
			continue;
		found++;
		for (int n = 0; n < NR_REGS; n++)
			ASSERT_EQ(n == PC ? sample.raw.pmpc : 0, regs[n]);
		ASSERT_FALSE(are_withheld(&sample));
		ASSERT_TRUE(user_regs_sound(&sample));
	}
	EXPECT_GT(found, 0);
}

/* An unaligned load's interrupt comes in entUna, where sp and gp are the kernel's already. */
TEST_F(pmu, kernel_registers_never_pass_for_the_users)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);
	int withheld = 0;

	attr.exclude_kernel = 1;
	attr.sample_period = 307;
	record(attr);
	for_samples_until(300, withheld, &sample, &recorder, run_unaligned) {
		ASSERT_EQ(PERF_RECORD_MISC_USER, sample.mode);
		ASSERT_EQ(sample.user_regs.abi, sample.intr_regs.abi);
		if (are_withheld(&sample)) {
			withheld += sample.ip == PLACE(marked_unaligned_action);
			continue;
		}
		/* The test's own code handles such numbers. */
		for (int n = IN_BODY(sample.ip, marked_unaligned) ? 0 : GP; n < NR_REGS; n++) {
			ASSERT_FALSE(is_kernel_address(sample.user_regs.values[n]));
			ASSERT_FALSE(is_kernel_address(sample.intr_regs.values[n]));
		}
		ASSERT_NE(0, sample.user_regs.values[GP]);
	}
	EXPECT_GT(withheld, 0);
}

/* In entSys, only pt_regs is on the stack. A copy of the frame would lie far deeper. */
TEST_F(pmu, the_kernel_stack_pointer_is_the_interrupted_one)
{
	uint64_t least_used = KERNEL_STACK;

	record(profileme_event(CYCLES, 0));
	for_samples_until(300, least_used <= PT_REGS, &sample, &recorder, run_syscalls) {
		uint64_t sp, used;

		if (!sample.exact || sample.mode != PERF_RECORD_MISC_KERNEL)
			continue;
		sp = sample.intr_regs.values[SP];
		used = KERNEL_STACK - sp % KERNEL_STACK;
		if (sp && used < least_used)
			least_used = used;
	}
	EXPECT_BETWEEN(PAL_FRAME, least_used, PT_REGS);
}

static void run_naps(void)
{
	for (int i = 0; i < 20; i++) {
		loop16(20 + i);
		usleep(1);
	}
}

/* The idle task follows a user's last instructions as closely as any kernel thread can. */
TEST_F(pmu, a_kernel_thread_gives_no_user_sample)
{
	struct perf_event_attr attr = with_registers(profileme_event(CYCLES, 0));
	int fd, idle = 0;

	pin_to_cpu(0);
	attr.sample_period = 503;
	fd = open_event(&attr, -1, 0, -1);
	ASSERT_GE(fd, 0);
	recorder_attach(&recorder, &attr, fd, RING_BYTES);
	for_samples_until(600, idle, &sample, &recorder, run_naps) {
		if (sample.pid)
			continue;
		idle++;
		ASSERT_EQ(PERF_RECORD_MISC_KERNEL, sample.mode);
		ASSERT_TRUE(is_kernel_address(sample.ip));
		ASSERT_TRUE(are_withheld(&sample));
	}
	EXPECT_GT(idle, 0);
}

TEST_F(kernel, half_saved_user_registers_are_withheld)
{
	int early = 0;

	record(cpu_clock());
	for_samples_until(1000, early, &sample, &recorder, run_syscalls) {
		ASSERT_TRUE(user_regs_sound(&sample));
		if (sample.ip - self->ent_sys < SYSCALL_ENTRY) {
			ASSERT_TRUE(are_withheld(&sample));
			early++;
		}
	}
	EXPECT_GT(early, 0);
}

/* PALcode leaves a0 to a2 for entSys to store. Until it has, they are the last call's. */
TEST_F(kernel, the_arguments_are_this_system_calls)
{
	int storing = 0, stored = 0;

	record(cpu_clock());
	for_samples(20000, &sample, &recorder, run_syscalls) {
		const uint64_t *regs = sample.user_regs.values, offset = sample.ip - self->ent_sys;

		if (offset >= SAVE_ALL && offset < SYSCALL_ENTRY) {
			ASSERT_TRUE(are_withheld(&sample));
			storing++;
		} else if (offset < 2 * SYSCALL_ENTRY && regs &&
			   IN_BODY(regs[PC], marked_syscalls)) {
			ASSERT_TRUE(are_marked(regs, 7UL << A0, true));
			stored++;
		}
		if (storing >= 10 && stored >= 10)
			break;
	}
	EXPECT_GT(storing, 0);
	EXPECT_GT(stored, 0);
}

/*
 * An instruction of the entry code may interrupt after it, and one of the
 * timer's handler may interrupt in it. Only the first has user registers.
 */
TEST_F(pmu, user_registers_depend_on_where_the_interrupt_came)
{
	uint64_t ent_sys = kernel_symbol("entSys");
	int profiled_inside = 0, landed_inside = 0;

	if (!ent_sys)
		SKIP(return, "needs /proc/kallsyms");
	start_timer();
	record(profileme_event(CYCLES, 0));
	for_samples_until(600, profiled_inside && landed_inside, &sample, &recorder,
			  run_syscalls) {
		bool inside = sample.ip - ent_sys < SYSCALL_ENTRY;

		ASSERT_TRUE(user_regs_sound(&sample));
		if (!sample.exact || sample.mode != PERF_RECORD_MISC_KERNEL)
			continue;
		profiled_inside += inside && !are_withheld(&sample);
		landed_inside += !inside && are_withheld(&sample);
	}
	EXPECT_GT(profiled_inside, 0);
	EXPECT_GT(landed_inside, 0);
}

TEST_HARNESS_MAIN
