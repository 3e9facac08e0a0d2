// SPDX-License-Identifier: GPL-2.0
/*
 * Random, mostly valid events: each works or gets its documented errno, and an
 * ordinary user's samples give nothing away. EVENTS and SEED are read from the
 * environment.
 */
#include <asm/perf_regs.h>
#include <sched.h>
#include <sys/syscall.h>

#include "lib/harness.h"

#define BIT64(n)	(1UL << (n))
#define ALL_REGISTERS	(BIT64(PERF_REG_ALPHA_MAX) - 1)

static struct recorder recorder;
static uint64_t state;

static unsigned int below(unsigned int limit)
{
	return (uint64_t)next_random(&state) * limit >> 32;
}

static bool chance(unsigned int in_100)
{
	return below(100) < in_100;
}

static void choose_event(struct perf_event_attr *attr)
{
	static const int generic[] = { PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
				       PERF_COUNT_HW_CACHE_MISSES };
	unsigned int kind = below(100);

	if (kind < 70) {
		attr->type = PERF_TYPE_RAW;
		attr->config = (chance(97) ? 1 + below(4) : below(256)) | chance(60) * PROFILEME;
		attr->config |= chance(1) ? BIT64(10 + below(54)) : 0;
	} else if (kind < 95) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = chance(90) ? generic[below(3)] : below(12);
	} else if (kind < 96) {
		attr->type = PERF_TYPE_HW_CACHE;
		attr->config = below(7);
	} else {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = below(4);
	}
	attr->precise_ip = chance(50) ? 0 : chance(97) ? 1 + below(2) : 3;
}

static void choose_fields(struct perf_event_attr *attr)
{
	static const uint64_t fields[] = {
		PERF_SAMPLE_TIME, PERF_SAMPLE_ADDR, PERF_SAMPLE_READ, PERF_SAMPLE_CALLCHAIN,
		PERF_SAMPLE_ID, PERF_SAMPLE_CPU, PERF_SAMPLE_PERIOD, PERF_SAMPLE_STREAM_ID,
		PERF_SAMPLE_RAW, PERF_SAMPLE_REGS_USER, PERF_SAMPLE_STACK_USER,
		PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_TRANSACTION, PERF_SAMPLE_REGS_INTR,
		PERF_SAMPLE_DATA_SRC, PERF_SAMPLE_CODE_PAGE_SIZE,
	};

	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	for (int i = 0; i < ARRAY_SIZE(fields); i++)
		attr->sample_type |= chance(50) ? fields[i] : 0;
	if (chance(60))
		attr->sample_type |= chance(50) ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT;
	if (chance(1)) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	}
	attr->sample_regs_user = chance(50) ? ALL_REGISTERS : BIT64(below(PERF_REG_ALPHA_MAX));
	attr->sample_regs_intr = chance(50) ? ALL_REGISTERS : BIT64(below(PERF_REG_ALPHA_MAX));
	/* With 0, perf's core writes a word more than it reserves. */
	attr->sample_stack_user = 8 + 8 * below(16);
	attr->exclude_callchain_user = chance(10);
}

static struct perf_event_attr random_attr(bool root)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	bool profileme;

	choose_event(&attr);
	choose_fields(&attr);
	profileme = attr.precise_ip || attr.config & PROFILEME;
	if (attr.type == PERF_TYPE_RAW && chance(profileme ? 50 : 2))
		attr.config |= RANDOMIZE;
	if (chance(profileme ? 30 : 2))
		attr.config1 = chance(95) ? below(8) : BIT64(below(64));

	attr.freq = chance(10);
	if (attr.freq)
		attr.sample_freq = 1 + below(1024);
	else if (chance(profileme ? 98 : 50))
		attr.sample_period = chance(95) ? 1 + below(4000) : BIT64(below(63));

	attr.exclude_kernel = chance(!root ? 97 : profileme ? 30 : 3);
	attr.exclude_callchain_kernel = chance(root ? 10 : 97);
	attr.exclude_user = chance(profileme ? 10 : 2);
	attr.exclude_hv = chance(profileme ? 50 : 2);
	attr.exclude_guest = chance(50);
	attr.exclude_host = chance(1);
	attr.exclude_idle = chance(1);
	attr.pinned = chance(10);
	attr.exclusive = chance(10);
	return attr;
}

/* The manual's table of refusals, row by row. */
static int documented_errno(const struct perf_event_attr *attr, bool root)
{
	bool raw = attr->type == PERF_TYPE_RAW;
	bool profileme = attr->precise_ip || (raw && attr->config & PROFILEME);
	bool callers = attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	uint64_t code = attr->config & 0xff;

	if (!root && (!attr->exclude_kernel || (callers && !attr->exclude_callchain_kernel)))
		return EACCES;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK || attr->type == PERF_TYPE_HW_CACHE)
		return EOPNOTSUPP;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return 0;
	if (raw ? attr->config >> 10 || code < CYCLES || code > MBOX_REPLAY : attr->config > 3)
		return EINVAL;
	if (!raw && attr->config == PERF_COUNT_HW_CACHE_REFERENCES)
		return EPERM;
	if (attr->precise_ip == 3)
		return EOPNOTSUPP;
	if (attr->exclude_idle || attr->exclude_host)
		return EINVAL;
	if (profileme)
		return !attr->sample_period || attr->config1 >> 3 ? EINVAL : 0;
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return EINVAL;
	return attr->config1 || attr->config & RANDOMIZE ? EINVAL : 0;
}

/* The pipes on which the test and its neighbour give each other a turn. */
static int to_neighbour[2], from_neighbour[2];

/* Every way into the kernel that is quick: a system call, an unaligned access, another task. */
static void run_briefly(void)
{
	static uint64_t words[2];
	char turn = 0;

	loop16(1 + below(40));
	syscall(SYS_getppid);
	if (chance(25))
		load_loop((char *)words + 1, 0, 1);
	if (chance(10) && (write(to_neighbour[1], &turn, 1) != 1 ||
			   read(from_neighbour[0], &turn, 1) != 1))
		ksft_exit_fail_msg("the neighbour has gone\n");
}

/* The dump of the user's stack is left out: it holds this test's copies of earlier samples. */
static bool holds_kernel_address(const struct sample *sample)
{
	const uint64_t *word = (uint64_t *)sample->header;
	const uint64_t *end = word + sample->header->size / sizeof(*word);

	for (; word < end; word++) {
		if (word == sample->stack)
			word += recorder.attr.sample_stack_user / sizeof(*word);
		else if (is_kernel_address(*word))
			return true;
	}
	return false;
}

/* What is wrong with a sample, if anything. */
static const char *fault_of(const struct sample *sample)
{
	const struct perf_event_attr *attr = &recorder.attr;
	bool user = sample->mode == PERF_RECORD_MISC_USER;

	if (sample->tid != getpid() || INSIDE(sample->ip, multiply_loop) ||
	    INSIDE(sample->raw.pmpc, multiply_loop))
		return "it is another task's";
	if (user ? attr->exclude_user : attr->exclude_kernel)
		return "its mode is excluded";
	if (attr->exclude_kernel && (holds_kernel_address(sample) || IN_PALMODE(*sample)))
		return "it holds an address of the kernel's or of PALcode's";
	return NULL;
}

static bool counts_always(const struct perf_event_attr *attr)
{
	uint64_t code = attr->config & 0xff;

	if (attr->type == PERF_TYPE_SOFTWARE)
		return false;
	return attr->precise_ip || attr->config & PROFILEME ||
	       (attr->type == PERF_TYPE_RAW ? code <= INSTRUCTIONS : code <= 1);
}

/* Starts a task on the test's CPU, which spends its turns in a loop that the test never enters. */
static pid_t start_neighbour(void)
{
	pid_t child;
	char turn;

	if (pipe(to_neighbour) || pipe(from_neighbour))
		ksft_exit_fail_msg("cannot make a pipe\n");
	child = fork();
	while (!child && read(to_neighbour[0], &turn, 1) == 1) {
		multiply_loop(1000);
		if (write(from_neighbour[1], &turn, 1) != 1)
			break;
	}
	if (!child)
		_exit(1);
	return child;
}

static void try_events(struct __test_metadata *_metadata, bool root)
{
	struct perf_event_attr keeper = { .size = sizeof(keeper), .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1 };
	long events = setting("EVENTS", 100000), opened = 0, samples = 0, i;
	struct sample sample;
	const char *fault = NULL;
	pid_t neighbour;

	state = setting("SEED", 1) * 2 + root;
	run_unaligned_loads();
	pin_to_cpu(0);
	neighbour = start_neighbour();
	/* With no event left, perf waits for RCU when the next is opened. */
	must_open(&keeper, -1);

	/* Few events give samples, so wait for enough, as for_samples_until() does. */
	for (i = 0; i < (samples > events / 100 ? 1 : 20) * events && !fault; i++) {
		struct perf_event_attr attr = random_attr(root);
		int fd = open_event(&attr, 0, -1, -1);

		if ((fd < 0 ? -fd : 0) != documented_errno(&attr, root))
			fault = fd < 0 ? strerror(-fd) : "it was accepted";
		if (fd >= 0 && !fault) {
			opened++;
			recorder_attach(&recorder, &attr, fd, getpagesize());
			enable_event(fd);
			run_briefly();
			disable_event(fd);
			if (counts_always(&attr) && !read_count(fd))
				fault = "it counts nothing";
			for (; !fault && recorder_next(&recorder, &sample); samples++)
				fault = fault_of(&sample);
			recorder_close(&recorder);
		}
		EXPECT_EQ(NULL, fault)
			TH_LOG("event %ld, type %u config %#lx fields %#lx: %s", i, attr.type,
			       (long)attr.config, (long)attr.sample_type, fault);
	}
	kill(neighbour, SIGKILL);
	waitpid(neighbour, NULL, 0);

	ksft_print_msg("%ld events, %ld opened, %ld samples\n", i, opened, samples);
	/* 61% are valid for an ordinary user. Of 1000, half is 7 standard deviations fewer. */
	EXPECT_GT(opened, i / 2);
	EXPECT_GT(samples, events / 100);
}

TEST_F_TIMEOUT(pmu, as_root, 3600)
{
	try_events(_metadata, true);
}

TEST_F_TIMEOUT(pmu, as_an_ordinary_user, 3600)
{
	write_sysctl("perf_event_paranoid", 2);
	become_ordinary_user();
	try_events(_metadata, false);
}

TEST_HARNESS_MAIN
