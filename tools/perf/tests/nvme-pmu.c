// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/threadmap.h>
#include <linux/kernel.h>
#include <linux/stringify.h>
#include <perf/cpumap.h>
#include "counts.h"
#include "debug.h"
#include "evlist.h"
#include "nvme/nvme-pmu.h"
#include "parse-events.h"
#include "pmu.h"
#include "pmus.h"
#include "tests.h"
#include "thread_map.h"
#include "util/util.h"

#ifdef HAVE_LIBNVME_SUPPORT
#define HAVE_LIBNVME true
#else
#define HAVE_LIBNVME false
#endif

/* Numbers that no machine's controllers have, so that no test below reaches a real drive. */
#define FIRST	65001
#define SECOND	65002

/* These encodings and units are those of the series that was proposed for upstream perf. */
static const struct {
	const char *name;
	u64 config;
	double scale;
	const char *unit;
} series[] = {
	{ "smart_temperature",			0x20001,   1,		"K" },
	{ "smart_data_units_read",		0x100020,  512000,	"B" },
	{ "smart_data_units_written",		0x100030,  512000,	"B" },
	{ "smart_host_read_commands",		0x100040,  1,		"" },
	{ "smart_host_write_commands",		0x100050,  1,		"" },
	{ "smart_ctrl_busy_time",		0x100060,  60,		"s" },
	{ "smart_power_cycles",			0x100070,  1,		"" },
	{ "smart_power_on_hours",		0x100080,  1,		"h" },
	{ "smart_unsafe_shutdowns",		0x100090,  1,		"" },
	{ "smart_media_errors",			0x1000a0,  1,		"" },
	{ "smart_num_err_log_entries",		0x1000b0,  1,		"" },
	{ "smart_warning_temp_time",		0x400c0,   60,		"s" },
	{ "smart_crit_comp_time",		0x400c4,   60,		"s" },
	{ "endurance_percent_used",		0x1010005, 1,		"" },
	{ "endurance_data_units_read",		0x1100030, 1e9,		"B" },
	{ "endurance_data_units_written",	0x1100040, 1e9,		"B" },
	{ "endurance_media_units_written",	0x1100050, 1e9,		"B" },
	{ "endurance_host_read_cmds",		0x1100060, 1,		"" },
	{ "endurance_host_write_cmds",		0x1100070, 1,		"" },
	{ "endurance_num_err_info_log_entries",	0x1100090, 1,		"" },
	{ "fdp_hbmw",				0x2100000, 1,		"B" },
	{ "fdp_mbmw",				0x2100010, 1,		"B" },
	{ "fdp_mbe",				0x2100020, 1,		"B" },
	{ "error_count",			0x3080000, 1,		"" },
	{ "zns_nrzid",				0x4020000, 1,		"" },
};

static int make_controller(const char *sysfs, int number)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%s/class/nvme/nvme%d", sysfs, number);
	return mkdir_p(path, 0700);
}

static void remove_sysfs(const char *sysfs)
{
	static const char * const folders[] = {
		"/class/nvme/nvme" __stringify(FIRST), "/class/nvme/nvme" __stringify(SECOND),
		"/class/nvme", "/class", "",
	};
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		scnprintf(path, sizeof(path), "%s%s", sysfs, folders[i]);
		rmdir(path);
	}
}

/* Runs @body with an empty list and a sysfs that holds two controllers, which have no nodes. */
static int with_two_drives(int (*body)(struct evlist *evlist))
{
	char sysfs[] = "/tmp/perf-nvme-test-XXXXXX";
	struct evlist *evlist;
	int ret = TEST_FAIL;

	if (!HAVE_LIBNVME)
		return TEST_SKIP;
	TEST_ASSERT_VAL("mkdtemp", mkdtemp(sysfs));
	evlist = evlist__new();
	if (evlist && !make_controller(sysfs, FIRST) && !make_controller(sysfs, SECOND) &&
	    !nvme_pmus__use_sysfs(sysfs))
		ret = body(evlist);
	evlist__delete(evlist);
	nvme_pmus__delete_session();
	remove_sysfs(sysfs);
	return ret;
}

/* The last event that the text adds, or NULL. */
static __printf(2, 3) struct evsel *parse(struct evlist *evlist, const char *format, ...)
{
	char text[128];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pr_debug("Parsing %s\n", text);
	return parse_event(evlist, text) ? NULL : evlist__last(evlist);
}

static int check_encodings(struct evlist *evlist)
{
	for (size_t i = 0; i < ARRAY_SIZE(series); i++) {
		struct evsel *spellings[] = {
			parse(evlist, "nvme%d/%s/", SECOND, series[i].name),
			parse(evlist, "nvme_nvme%d/event=%s/", SECOND, series[i].name),
			parse(evlist, "nvme%d/config=%#llx/", SECOND, (__u64)series[i].config),
			parse(evlist, "%s", series[i].name),
		};

		for (size_t j = 0; j < ARRAY_SIZE(spellings); j++) {
			struct evsel *evsel = spellings[j];

			TEST_ASSERT_VAL("parses", evsel);
			TEST_ASSERT_VAL("type", evsel->core.attr.type == 0xFFFD0000 + SECOND);
			TEST_ASSERT_VAL("config", evsel->core.attr.config == series[i].config);
			TEST_ASSERT_VAL("scale", evsel->scale == series[i].scale);
			TEST_ASSERT_VAL("unit", !strcmp(evsel->unit, series[i].unit));
		}
	}
	/* A bare name gives an event on each drive. */
	TEST_ASSERT_EQUAL("events", evlist->core.nr_entries, 25 * (3 + 2));
	return TEST_OK;
}

static int check_terms(struct evlist *evlist)
{
	struct evsel *evsel = parse(evlist, "nvme%d/SMART_Temperature,name=t,metric-id=m,cpu=0/",
				    FIRST);
	struct perf_pmu *pmu = perf_pmus__find_by_type(0xFFFD0000 + FIRST);

	TEST_ASSERT_VAL("parses", evsel);
	TEST_ASSERT_VAL("name", evsel__name_is(evsel, "t"));
	TEST_ASSERT_VAL("metric-id", !strcmp(evsel__metric_id(evsel), "m"));
	TEST_ASSERT_EQUAL("CPUs", perf_cpu_map__nr(evsel->core.cpus), 1);
	TEST_ASSERT_VAL("found by type", pmu && pmu == evsel->pmu);
	TEST_ASSERT_VAL("PMU's name", !strcmp(pmu->name, "nvme_nvme" __stringify(FIRST)));
	TEST_ASSERT_VAL("PMU's alias", !strcmp(pmu->alias_name, "nvme" __stringify(FIRST)));
	return TEST_OK;
}

static int check_errors(struct evlist *evlist)
{
	static const char * const cases[][2] = {
		{ "nvme//", "missing nvme event or config term" },
		{ "nvme/name=x/", "missing nvme event or config term" },
		{ "nvme/smart_temperature,period=1/", "unexpected nvme event term 'period'" },
		{ "nvme/smart_temperature,fdp_mbe/", "unexpected nvme event term 'fdp_mbe'" },
		{ "nvme/smart_temprature/", "unexpected nvme event term 'smart_temprature'" },
		{ "nvme/config=0x30001/", "width" },
		{ "nvme/config=0x2100031/", "outside the 64 bytes" },
		{ "nvme/smart_temperature,cpu=99999/", "no online CPU" },
		{ "nvme7/smart_temperature/", "no NVMe drive is named 'nvme7'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct parse_events_error error;
		bool explained;

		pr_debug("Parsing %s\n", cases[i][0]);
		parse_events_error__init(&error);
		explained = parse_events(evlist, cases[i][0], &error) &&
			    parse_events_error__contains(&error, cases[i][1]);
		parse_events_error__exit(&error);
		TEST_ASSERT_VAL(cases[i][1], explained);
	}
	return TEST_OK;
}

static int check_groups(struct evlist *evlist)
{
	struct evsel *evsel;

	TEST_ASSERT_VAL("parses", parse(evlist, "{smart_temperature,task-clock,fdp_mbe,faults}"));
	evlist__for_each_entry(evlist, evsel) {
		struct evsel *leader = evsel__leader(evsel);

		if (evsel__is_nvme(evsel))
			TEST_ASSERT_VAL("alone", leader == evsel && evsel->core.nr_members < 2);
		else
			TEST_ASSERT_VAL("stays grouped", leader->core.nr_members == 2 &&
					evsel__name_is(leader, "task-clock"));
	}
	return TEST_OK;
}

static int check_failed_opens(struct evlist *evlist)
{
	struct evsel *evsel = parse(evlist, "nvme%d/smart_power_cycles/", FIRST);
	struct perf_thread_map *threads;
	int sampling, counting, err_thread;

	TEST_ASSERT_VAL("parses", evsel);
	threads = thread_map__new_by_tid(getpid());
	TEST_ASSERT_VAL("threads", threads);
	evsel->core.attr.sample_period = 1;
	errno = 0;
	sampling = evsel__open(evsel, NULL, threads) < 0 ? errno : 0;
	evsel->core.attr.sample_period = 0;
	errno = 0;
	counting = evsel__open(evsel, NULL, threads) < 0 ? errno : 0;
	err_thread = threads->err_thread;
	perf_thread_map__put(threads);

	TEST_ASSERT_EQUAL("errno when sampling", sampling, EINVAL);
	TEST_ASSERT_EQUAL("errno without a baseline", counting, EAGAIN);
	TEST_ASSERT_EQUAL("err_thread stays unset", err_thread, -1);
	return TEST_OK;
}

static int check_real_drive(struct evlist *evlist)
{
	struct perf_counts_values *count;
	struct evsel *evsel;

	if (!HAVE_LIBNVME || !parse(evlist, "smart_power_cycles"))
		return TEST_SKIP;
	evsel = evlist__first(evlist);
	if (evsel__open(evsel, NULL, NULL) < 0)
		return TEST_SKIP;
	TEST_ASSERT_VAL("counts", !evsel__alloc_counts(evsel));
	TEST_ASSERT_VAL("enables", !evsel__enable(evsel) && !evsel->disabled);
	TEST_ASSERT_VAL("disables", !evsel__disable(evsel) && evsel->disabled);
	TEST_ASSERT_VAL("reads", !evsel__read_counter(evsel, 0, 0));
	count = perf_counts(evsel->counts, 0, 0);
	/* Some virtual drives fill in nothing. */
	if (!count->run)
		return TEST_SKIP;
	TEST_ASSERT_VAL("the change, not the lifetime count", count->val == 0);
	return TEST_OK;
}

#define TEST_WITH_TWO_DRIVES(name)						\
static int test__##name(struct test_suite *test __maybe_unused, int subtest __maybe_unused) \
{										\
	return with_two_drives(check_##name);					\
}

TEST_WITH_TWO_DRIVES(encodings)
TEST_WITH_TWO_DRIVES(terms)
TEST_WITH_TWO_DRIVES(errors)
TEST_WITH_TWO_DRIVES(groups)
TEST_WITH_TWO_DRIVES(failed_opens)

static int test__real_drive(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct evlist *evlist = evlist__new();
	int ret = evlist ? check_real_drive(evlist) : TEST_FAIL;

	evlist__delete(evlist);
	return ret;
}

/* Each description repeats the suite's, as "perf test NAME" runs only the cases that match. */
static struct test_case tests__nvme_pmu[] = {
	TEST_CASE_REASON("NVMe PMU encodings and units", encodings, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU terms and lookup by type", terms, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU parse errors", errors, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU events in groups", groups, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU failed opens", failed_opens, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU counting on a drive", real_drive,
			 HAVE_LIBNVME ? "no drive can be read" : "built without libnvme"),
	{ .name = NULL, }
};

struct test_suite suite__nvme_pmu = {
	.desc = "NVMe PMU",
	.test_cases = tests__nvme_pmu,
};
