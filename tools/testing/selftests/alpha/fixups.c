// SPDX-License-Identifier: GPL-2.0
/* alignment-faults and emulation-faults, which need no counters. */
#include <float.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/accesses.h"
#include "lib/frames.h"

#define TIMES	100

static struct recorder recorder;
static struct sample sample;
static uint64_t words[4];

static void record(uint64_t config, bool kernel)
{
	struct perf_event_attr attr = software_event(config, 1);

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN;
	attr.exclude_user = kernel;
	attr.exclude_kernel = !kernel;
	attr.exclude_callchain_kernel = !kernel;
	if (!kernel && !geteuid())
		become_ordinary_user();
	prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT);
	recorder_open(&recorder, &attr);
	enable_event(recorder.fd);
}

/* The chain starts with the marker of user mode. */
#define ASSERT_USER_SAMPLE(pc, caller, data)			\
do {								\
	ASSERT_TRUE(recorder_next(&recorder, &sample));		\
	ASSERT_EQ(PERF_RECORD_MISC_USER, sample.mode);		\
	ASSERT_EQ(pc, sample.ip);				\
	ASSERT_EQ((uint64_t)(data), sample.address);		\
	ASSERT_GE(sample.chain_length, 3);			\
	ASSERT_EQ(sample.ip, sample.chain[1]);			\
	ASSERT_EQ(caller, sample.chain[2]);			\
} while (0)

TEST(each_unaligned_access_has_its_pc_address_and_caller)
{
	record(PERF_COUNT_SW_ALIGNMENT_FAULTS, false);
	for (int i = 0; i < TIMES; i++) {
		char *address = (char *)words + 1 + i % 7;
		uint64_t caller = load_once(address);

		load_once(words);
		ASSERT_USER_SAMPLE(PLACE(load_once_access), caller, address);
	}
	EXPECT_EQ(TIMES, read_count(recorder.fd));
}

/* No Alpha multiplies a denormal number in hardware. */
TEST(each_completion_has_its_pc_and_caller)
{
	record(PERF_COUNT_SW_EMULATION_FAULTS, false);
	for (int i = 0; i < TIMES; i++) {
		uint64_t caller = square_once(DBL_MIN / 1024);

		square_once(2);
		ASSERT_USER_SAMPLE(PLACE(square_once_multiply), caller, 0);
	}
	EXPECT_EQ(TIMES, read_count(recorder.fd));
}

/* The call stores a word through each pointer. */
TEST_F(kernel, an_unaligned_access_of_the_kernel_has_its_address_and_callers)
{
	uint64_t function = kernel_symbol("sys_getresuid");
	char *address = (char *)words + 1;

	record(PERF_COUNT_SW_ALIGNMENT_FAULTS, true);
	for (int i = 0; i < TIMES; i++) {
		uint64_t user = 1;

		syscall(SYS_getresuid, address, &words[2], &words[3]);
		ASSERT_TRUE(recorder_next(&recorder, &sample));
		ASSERT_EQ(PERF_RECORD_MISC_KERNEL, sample.mode);
		ASSERT_EQ((uint64_t)address, sample.address);
		ASSERT_LT(sample.ip - function, 512);
		ASSERT_EQ(sample.ip, sample.chain[1]);
		while (user < sample.chain_length && sample.chain[user] != PERF_CONTEXT_USER)
			user++;
		ASSERT_LT(user + 2, sample.chain_length);
		ASSERT_LT(sample.chain[user - 1] - self->ent_sys, 512);
	}
	EXPECT_EQ(TIMES, read_count(recorder.fd));
}

TEST_HARNESS_MAIN
