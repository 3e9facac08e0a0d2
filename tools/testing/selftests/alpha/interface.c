// SPDX-License-Identifier: GPL-2.0
/* sysfs, and the errno of each refusal. */
#include "lib/harness.h"

TEST_F(pmu, sysfs)
{
	static const char *const files[][2] = {
		{ "type", "4" },
		{ "format/event", "config:0-7" },
		{ "format/profileme", "config:8" },
		{ "format/randomize", "config:9" },
		{ "format/retired", "config1:0" },
		{ "format/mispredict", "config1:1" },
		{ "format/trapped", "config1:2" },
		{ "events/cycles", "event=0x01" },
		{ "events/instructions", "event=0x02" },
		{ "events/bcache-misses", "event=0x03" },
		{ "events/mbox-replay", "event=0x04" },
		{ "caps/max_precise", "2" },
	};

	ASSERT_EQ(0, chdir(PMU_FOLDER));
	for (int i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_STREQ(files[i][1], read_line(files[i][0]));
}

/* 0, or the errno. */
static int error_of(struct perf_event_attr attr, int group_fd)
{
	int fd;

	attr.size = sizeof(attr);
	fd = open_event(&attr, 0, -1, group_fd);
	return fd < 0 ? -fd : close(fd);
}

#define ERROR_OF(...)	error_of((struct perf_event_attr){ __VA_ARGS__ }, -1)
#define GENERIC(name)	.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name
#define RAW(bits)	.type = PERF_TYPE_RAW, .config = (bits)
#define SAMPLED(bits)	RAW(bits), .sample_period = 100000

TEST_F(pmu, unknown_events_are_refused)
{
	EXPECT_EQ(EOPNOTSUPP, ERROR_OF(.type = PERF_TYPE_HW_CACHE));
	EXPECT_EQ(EPERM, ERROR_OF(GENERIC(CACHE_REFERENCES)));
	EXPECT_EQ(EINVAL, ERROR_OF(GENERIC(BRANCH_INSTRUCTIONS)));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(0)));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(5)));
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | 0x400)));
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | 1UL << 32)));
	/* The profileme bit is for raw events. */
	EXPECT_EQ(EINVAL, ERROR_OF(.config = PROFILEME, .sample_period = 100000));
}

TEST_F(pmu, known_events_are_accepted)
{
	EXPECT_EQ(0, ERROR_OF(GENERIC(CPU_CYCLES)));
	EXPECT_EQ(0, ERROR_OF(GENERIC(INSTRUCTIONS), .exclude_guest = 1));
	EXPECT_EQ(0, ERROR_OF(GENERIC(CACHE_MISSES), .sample_period = 1000, .precise_ip = 2));
	for (int code = CYCLES; code <= MBOX_REPLAY; code++) {
		EXPECT_EQ(0, ERROR_OF(RAW(code)));
		EXPECT_EQ(0, ERROR_OF(SAMPLED(code | PROFILEME | RANDOMIZE), .config1 = 7,
				      .exclude_hv = 1, .exclude_guest = 1));
	}
}

TEST_F(pmu, a_branch_stack_is_refused)
{
	EXPECT_EQ(EOPNOTSUPP, ERROR_OF(SAMPLED(CYCLES), .sample_type = PERF_SAMPLE_BRANCH_STACK,
				       .branch_sample_type = PERF_SAMPLE_BRANCH_ANY));
}

TEST_F(pmu, precise_ip_3_is_refused)
{
	EXPECT_EQ(EOPNOTSUPP, ERROR_OF(SAMPLED(CYCLES), .precise_ip = 3));
	EXPECT_EQ(0, ERROR_OF(SAMPLED(CYCLES), .precise_ip = 2));
}

TEST_F(pmu, profileme_must_sample)
{
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES | PROFILEME)));
	EXPECT_EQ(EINVAL, ERROR_OF(GENERIC(CPU_CYCLES), .precise_ip = 1));
}

TEST_F(pmu, exclusions_that_cannot_be_kept_are_refused)
{
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | PROFILEME), .exclude_idle = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | PROFILEME), .exclude_host = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES), .exclude_idle = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES), .exclude_host = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES), .exclude_user = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES), .exclude_kernel = 1));
	EXPECT_EQ(EINVAL, ERROR_OF(RAW(CYCLES), .exclude_hv = 1));
}

TEST_F(pmu, filters_and_randomize_need_profileme)
{
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | PROFILEME), .config1 = 8));
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES), .config1 = RETIRED));
	EXPECT_EQ(EINVAL, ERROR_OF(SAMPLED(CYCLES | RANDOMIZE)));
}

static int error_of_pair(struct perf_event_attr leader, struct perf_event_attr member)
{
	int fd = must_open(&leader, -1), error = error_of(member, fd);

	close(fd);
	return error;
}

TEST_F(pmu, profileme_shares_a_group_with_software_events_only)
{
	struct perf_event_attr software = { .size = sizeof(software), .type = PERF_TYPE_SOFTWARE };
	struct perf_event_attr profileme = profileme_event(CYCLES, 0);

	EXPECT_EQ(EINVAL, error_of_pair(profileme, raw_event(INSTRUCTIONS, 0)));
	EXPECT_EQ(EINVAL, error_of_pair(raw_event(INSTRUCTIONS, 0), profileme));
	EXPECT_EQ(EINVAL, error_of_pair(profileme, profileme));
	EXPECT_EQ(0, error_of_pair(profileme, software));
	EXPECT_EQ(0, error_of_pair(software, profileme));
}

TEST_F(pmu, three_pairs_can_count_together)
{
	for (int a = CYCLES; a <= MBOX_REPLAY; a++) {
		for (int b = CYCLES; b <= MBOX_REPLAY; b++) {
			int pair = 1 << a | 1 << b;
			bool fits = pair == (1 << CYCLES | 1 << INSTRUCTIONS) ||
				    pair == (1 << INSTRUCTIONS | 1 << BCACHE_MISSES) ||
				    pair == (1 << CYCLES | 1 << MBOX_REPLAY);

			EXPECT_EQ(fits ? 0 : EINVAL,
				  error_of_pair(raw_event(a, 0), raw_event(b, 0)))
				TH_LOG("events %d and %d", a, b);
		}
	}
}

TEST_HARNESS_MAIN
