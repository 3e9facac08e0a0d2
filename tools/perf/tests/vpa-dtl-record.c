// SPDX-License-Identifier: GPL-2.0
/* perf record's setup of the vpa_dtl PMU, with a software event standing in for it. */
#include <errno.h>
#include <limits.h>
#include <linux/time64.h>

#include "tests.h"
#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/pmu.h"
#include "util/record.h"
#include "util/vpa-dtl/vpa-dtl.h"

#ifdef HAVE_AUXTRACE_SUPPORT

static struct perf_pmu fake_pmu = { .name = VPA_DTL_PMU_NAME };

static const struct {
	const char *events;
	bool system_wide;
	u64 count;
	/* 0 if the options are to be refused. */
	u64 period;
} cases[] = {
	{ "page-faults,dummy", true, ULLONG_MAX, 10 * NSEC_PER_MSEC },
	{ "page-faults,dummy/name=foo/", true, ULLONG_MAX, 10 * NSEC_PER_MSEC },
	{ "dummy", true, NSEC_PER_SEC, NSEC_PER_SEC },
	{ "dummy/period=2000000/", true, ULLONG_MAX, 2000000 },
	{ "dummy", false, ULLONG_MAX, 0 },
	{ "dummy,dummy", true, ULLONG_MAX, 0 },
};

static u64 fake_timebase(void)
{
	return 12345;
}

static struct evlist *with_fake_pmu(const char *events)
{
	struct evlist *evlist = evlist__new();
	struct evsel *evsel;

	if (!evlist || parse_event(evlist, events))
		return NULL;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel))
			evsel->pmu = &fake_pmu;
	}
	return evlist;
}

/* The period of the first event, if that is the PMU's and gets an AUX area; else 0. */
static u64 configured_period(struct evlist *evlist, struct record_opts *opts)
{
	struct auxtrace_record *itr;
	struct evsel *evsel;
	int err;

	itr = vpa_dtl__recording_init(evlist, fake_timebase, &err);
	err = itr ? auxtrace_record__options(itr, evlist, opts) : -ENODEV;
	auxtrace_record__free(itr);
	evsel = evlist__first(evlist);
	if (err || evsel->pmu != &fake_pmu || !evsel->needs_auxtrace_mmap ||
	    !opts->full_auxtrace || !opts->auxtrace_mmap_pages || record_opts__config(opts))
		return 0;

	evsel__config(evsel, opts, NULL);
	return evsel->core.attr.freq ? 0 : evsel->core.attr.sample_period;
}

static int test_periods(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct record_opts opts = {
			.target.system_wide = cases[i].system_wide,
			.user_interval = cases[i].count,
			.user_freq = UINT_MAX,
			.freq = 100,
		};
		struct evlist *evlist = with_fake_pmu(cases[i].events);
		u64 period;

		TEST_ASSERT_VAL("bad events", evlist);
		period = configured_period(evlist, &opts);
		evlist__put(evlist);
		pr_debug("%s: period %llu\n", cases[i].events, (unsigned long long)period);
		TEST_ASSERT_VAL("wrong period", period == cases[i].period);
	}
	return TEST_OK;
}

static int test_delay(const char *ranges, bool refused)
{
	struct record_opts opts = {
		.target.system_wide = true,
		.user_interval = ULLONG_MAX,
		.user_freq = UINT_MAX,
		.freq = 100,
	};
	struct evlist *evlist = with_fake_pmu("dummy");
	u64 period;

	TEST_ASSERT_VAL("bad -D",
			evlist && !evlist__parse_event_enable_time(evlist, &opts, ranges, 0));
	period = configured_period(evlist, &opts);
	evlist__put(evlist);
	TEST_ASSERT_VAL("wrong verdict on -D", !period == refused);
	return TEST_OK;
}

static int test_second_enable(void)
{
	struct evlist *evlist = with_fake_pmu("{page-faults,dummy},minor-faults");
	struct evsel *leader;

	TEST_ASSERT_VAL("bad events", evlist);
	leader = evlist__first(evlist);
	TEST_ASSERT_VAL("the first is refused",
			vpa_dtl__may_enable(leader, 0) && vpa_dtl__may_enable(leader, 1));
	TEST_ASSERT_VAL("the second is allowed", evsel__enable_cpu(leader, 1) == -EBUSY);
	for (int i = 0; i < 2; i++)
		TEST_ASSERT_VAL("another event is refused",
				vpa_dtl__may_enable(evlist__last(evlist), 0));
	evlist__put(evlist);
	return TEST_OK;
}

static int test__vpa_dtl_record(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return test_periods() ?: test_delay("10-20,30-40", /*refused=*/true) ?:
	       test_delay("10-20", /*refused=*/false) ?: test_second_enable();
}

#else

static int test__vpa_dtl_record(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return TEST_SKIP;
}

#endif

DEFINE_SUITE("Record the POWER dispatch trace", vpa_dtl_record);
