/* SPDX-License-Identifier: GPL-2.0 */
/* What each test program includes. */
#ifndef ALPHA_SELFTEST_HARNESS_H
#define ALPHA_SELFTEST_HARNESS_H

#include "../../kselftest_harness.h"

#include "machine.h"
#include "recorder.h"
#include "workloads.h"

/* TEST_F(pmu, ...) needs ProfileMe and root. perf's limits are as before when it has ended. */
FIXTURE(pmu) {
	long sample_rate, cpu_percent, paranoid;
};

static inline void limit_sampling(long sample_rate, long cpu_percent)
{
	/* The rate cannot be set while the limit on time is off. */
	write_sysctl("perf_cpu_time_max_percent", 25);
	write_sysctl("perf_event_max_sample_rate", sample_rate);
	write_sysctl("perf_cpu_time_max_percent", cpu_percent);
}

FIXTURE_SETUP(pmu)
{
	if (!has_profileme())
		SKIP(return, "needs an EV67 or later, and CONFIG_ALPHA_PROFILEME");
	if (geteuid())
		SKIP(return, "needs root");
	self->sample_rate = read_sysctl("perf_event_max_sample_rate");
	self->cpu_percent = read_sysctl("perf_cpu_time_max_percent");
	self->paranoid = read_sysctl("perf_event_paranoid");
	/* The boot values. A lowered rate would throttle each workload soon after its start. */
	limit_sampling(100000, 25);
}

FIXTURE_TEARDOWN_PARENT(pmu)
{
	limit_sampling(self->sample_rate, self->cpu_percent);
	write_sysctl("perf_event_paranoid", self->paranoid);
}

#define EXPECT_BETWEEN(low, value, high)					\
do {										\
	double low_ = (low), value_ = (value), high_ = (high);			\
										\
	EXPECT_TRUE(value_ >= low_ && value_ <= high_)				\
		TH_LOG("%s is %g, not %g to %g", #value, value_, low_, high_);	\
} while (0)

static inline double percent(double part, double whole)
{
	return 100 * part / whole;
}

/* A measurement for compare.sh. figures.txt says what each name means. */
static inline double figure(const char *name, double value)
{
	ksft_print_msg("%s %s %.1f\n", __func__, name, value);
	return value;
}

/* A sample's status, read here from the manual's tables and not by the kernel's header. */
#define IN_PALMODE(sample)	((sample).raw.pmpc & 1)
#define KILLED_EARLY(sample)	((sample).raw.pctr_ctl >> 26 & 1)
#define PCTR1(sample)		((sample).raw.pctr_ctl >> 6 & 0xfffff)
#define SL1(sample)		((sample).raw.pctr_ctl >> 2 & 3)
#define VAL(sample)		((sample).raw.pctr_ctl >> 1 & 1)
#define MIS(sample)		((sample).raw.i_stat >> 40 & 1)
#define TRP(sample)		((sample).raw.i_stat >> 39 & 1)
#define TRAP_TYPE(sample)	((sample).raw.i_stat >> 34 & 15)

static inline bool trapped(const struct sample *sample)
{
	return TRP(*sample) && !KILLED_EARLY(*sample);
}

static inline bool mispredicted(const struct sample *sample)
{
	return trapped(sample) && MIS(*sample);
}

static inline bool killed_late(const struct sample *sample)
{
	return !KILLED_EARLY(*sample) && !TRP(*sample) && !VAL(*sample);
}

#endif /* ALPHA_SELFTEST_HARNESS_H */
