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

/* The period of the first event, if that is the PMU's and gets an AUX area; else 0. */
static u64 configured_period(struct evlist *evlist, struct record_opts *opts)
{
	struct auxtrace_record *itr;
	struct evsel *evsel;
	int err;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel))
			evsel->pmu = &fake_pmu;
	}

	itr = vpa_dtl__recording_init(evlist, &err);
	err = itr ? auxtrace_record__options(itr, evlist, opts) : -ENODEV;
	auxtrace_record__free(itr);
	evsel = evlist__first(evlist);
	if (err || evsel->pmu != &fake_pmu || !evsel->needs_auxtrace_mmap ||
	    !opts->full_auxtrace || !opts->auxtrace_mmap_pages || record_opts__config(opts))
		return 0;

	evsel__config(evsel, opts, NULL);
	return evsel->core.attr.freq ? 0 : evsel->core.attr.sample_period;
}

static int test__vpa_dtl_record(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct record_opts opts = {
			.target.system_wide = cases[i].system_wide,
			.user_interval = cases[i].count,
			.user_freq = UINT_MAX,
			.freq = 100,
		};
		struct evlist *evlist = evlist__new();
		u64 period;

		TEST_ASSERT_VAL("bad events", evlist && !parse_event(evlist, cases[i].events));
		period = configured_period(evlist, &opts);
		evlist__put(evlist);
		pr_debug("%s: period %llu\n", cases[i].events, (unsigned long long)period);
		TEST_ASSERT_VAL("wrong period", period == cases[i].period);
	}
	return TEST_OK;
}

#else

static int test__vpa_dtl_record(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return TEST_SKIP;
}

#endif

DEFINE_SUITE("Record the POWER dispatch trace", vpa_dtl_record);
