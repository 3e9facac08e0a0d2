// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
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
#include "evsel.h"
#include "expr.h"
#include "metricgroup.h"
#include "nvme/nvme-pmu.h"
#include "parse-events.h"
#include "pmu.h"
#include "pmus.h"
#include "stat.h"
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
	    !nvme__use_sysfs(sysfs))
		ret = body(evlist);
	evlist__put(evlist);
	nvme__delete_session();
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
	TEST_ASSERT_EQUAL("events", evlist__nr_entries(evlist), 25 * (3 + 2));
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
	TEST_ASSERT_VAL("on perf's list",
			pmu == perf_pmus__find("nvme" __stringify(FIRST)));
	TEST_ASSERT_VAL("a gauge for the whole machine",
			evsel__is_gauge(evsel) && evsel__is_machine_wide(evsel));
	TEST_ASSERT_VAL("a prefix names no drive", !parse(evlist, "nvme6500/config=1/"));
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

		if (evsel__ops(evsel))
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

#define ROUNDING	0.000000001

/* A metric by the number that recordings hold. It stands beside the first event. */
static const struct formula_case {
	unsigned int metric;
	double seconds, expected;
	struct {
		const char *terms;
		double count;
	} events[4];
} formula_cases[] = {
	{ 1, 1, -23.15, { { "smart_temperature", 250 } } },
	{ 2, 2, 1500, { { "smart_host_read_commands", 3000 } } },
	{ 3, 4, 750, { { "smart_host_write_commands", 3000 } } },
	{ 4, 2, 256, { { "smart_data_units_read", 1000 } } },
	{ 5, 4, 128, { { "smart_data_units_written", 1000 } } },

	/* Write amplification, and none from counts that are too coarse or stand still. */
	{ 6, 1, 2.5, { { "fdp_mbmw", 10 }, { "fdp_hbmw", 4 } } },
	{ 6, 1, NAN, { { "fdp_mbmw", 10 }, { "fdp_hbmw", 0 } } },
	{ 6, 1, NAN, { { "fdp_mbmw", 0 }, { "fdp_hbmw", 10 } } },
	{ 6, 1, 2, { { "ocp_physical_media_units_written", 10240000 },
		     { "smart_data_units_written", 10 } } },
	{ 6, 1, NAN, { { "ocp_physical_media_units_written", 10240000 },
		       { "smart_data_units_written", 9 } } },
	{ 6, 1, 3, { { "endurance_media_units_written", 30 },
		     { "endurance_data_units_written", 10 } } },
	{ 6, 1, NAN, { { "endurance_media_units_written", 30 },
		       { "endurance_data_units_written", 9 } } },
	{ 6, 1, 1.5, { { "intel_nand_bytes_written", 15 }, { "intel_host_bytes_written", 10 } } },
	{ 6, 1, NAN, { { "intel_nand_bytes_written", 15 }, { "intel_host_bytes_written", 9 } } },

	/* Latency and queue depth. */
	{ 7, 1, 0.08, { { "block_read_time", 400 }, { "block_read_ios", 5000 } } },
	{ 7, 1, NAN, { { "block_read_time", 0 }, { "block_read_ios", 10 } } },
	{ 8, 1, 2.5, { { "block_write_time", 10 }, { "block_write_ios", 4 } } },
	{ 9, 2, 32, { { "block_queue_time", 64000 } } },

	/* Time throttled. Steps of a second tell nothing about one second, nor does a jump. */
	{ 10, 60, 50, { { "ebs_volume_iops_exceeded_time", 6e6 },
			{ "ebs_volume_throughput_exceeded_time", 30e6 },
			{ "ebs_instance_iops_exceeded_time", 0 },
			{ "ebs_instance_throughput_exceeded_time", 1e6 } } },
	{ 10, 2, 25, { { "ebs_instance_iops_exceeded_time", 0.5e6 },
		       { "ebs_instance_throughput_exceeded_time", 0 } } },
	{ 10, 60, 25, { { "smart_thm_temp1_total_time", 12 },
			{ "smart_thm_temp2_total_time", 3 } } },
	{ 10, 10, 100, { { "smart_thm_temp1_total_time", 11 },
			 { "smart_thm_temp2_total_time", 0 } } },
	{ 10, 1, NAN, { { "smart_thm_temp1_total_time", 0 },
			{ "smart_thm_temp2_total_time", 0 } } },
	{ 10, 20, NAN, { { "smart_thm_temp1_total_time", 300 },
			 { "smart_thm_temp2_total_time", 0 } } },

	/* Starts of throttling, and headroom. */
	{ 11, 1, 2, { { "ocp_thermal_throttling_events", 2 } } },
	{ 11, 1, 3, { { "intel_throttle_count", 3 } } },
	{ 11, 1, 5, { { "smart_thm_temp1_trans_count", 4 },
		      { "smart_thm_temp2_trans_count", 1 } } },
	{ 12, 1, -7, { { "identify_warning_temperature", 343 }, { "smart_temperature", 350 } } },

	/* Wear: a terabyte an hour of 24 PB, and in an hour a thousandth of what has used 10%. */
	{ 13, 3600, 0.1, { { "ocp_endurance_estimate", 24e15 },
			   { "ocp_physical_media_units_written", 1e12 } } },
	{ 13, 3600, 0.24, { { "smart_percent_used", 10 }, { "smart_data_units_written", 1e6 },
			    { "smart_data_units_written,lifetime", 1e9 } } },
	{ 13, 3600, NAN, { { "smart_percent_used", 0 }, { "smart_data_units_written", 1e6 },
			   { "smart_data_units_written,lifetime", 1e9 } } },
};

struct formula_rows {
	const struct formula_case *test;
	struct perfx_nvme_attr attrs[4];
};

static struct perfx_nvme_measure measure(void *context, const struct perfx_nvme_attr *attr)
{
	const struct formula_rows *rows = context;

	for (size_t i = 0; i < ARRAY_SIZE(rows->attrs); i++) {
		if (rows->attrs[i].config == attr->config &&
		    rows->attrs[i].config1 == attr->config1)
			return (struct perfx_nvme_measure){ rows->test->events[i].count,
							    rows->test->seconds * 1e9, 1 };
	}
	return (struct perfx_nvme_measure){};
}

static int check_formula(struct evlist *evlist, const struct formula_case *test)
{
	struct formula_rows rows = { .test = test };
	const struct perfx_nvme_evaluator evaluator = { measure, nvme__evaluate, &rows };
	struct perfx_nvme_cell cell;

	for (size_t i = 0; i < ARRAY_SIZE(test->events) && test->events[i].terms; i++) {
		struct evsel *evsel = parse(evlist, "nvme%d/%s/", FIRST, test->events[i].terms);

		TEST_ASSERT_VAL("parses", evsel);
		rows.attrs[i] = nvme__attr(evsel);
	}
	rows.attrs[0].config2 = test->metric;
	TEST_ASSERT_VAL("has a metric", perfx_nvme_metric_cell(rows.attrs, &evaluator,
							       (struct perfx_nvme_style){}, &cell));
	pr_debug("%s is %f, and should be %f\n", cell.title, cell.value, test->expected);
	if (isnan(test->expected))
		TEST_ASSERT_VAL("has no value", !cell.format);
	else
		TEST_ASSERT_VAL("value",
				cell.format && fabs(cell.value - test->expected) < ROUNDING);
	return TEST_OK;
}

static int count_if_valid(void *valid, const struct perfx_nvme_listing *metric)
{
	struct expr_parse_ctx *ctx = expr__ctx_new();
	double value;

	*(int *)valid += ctx && !expr__parse(&value, ctx, metric->encoding);
	expr__ctx_free(ctx);
	return 0;
}

static int check_formulas(struct evlist *evlist)
{
	const char *word = "metric";
	int valid = 0;

	for (size_t i = 0; i < ARRAY_SIZE(formula_cases); i++)
		TEST_ASSERT_VAL("formula", check_formula(evlist, &formula_cases[i]) == TEST_OK);
	TEST_ASSERT_VAL("lists", !pmu_ops__prepare_list(1, &word, /*pmu_glob=*/NULL) &&
			!perfx_nvme_session__list_metrics(nvme__session(), count_if_valid, &valid));
	TEST_ASSERT_EQUAL("listed expressions that perf can parse", valid, 13);
	return TEST_OK;
}

static int check_perfs_own_metric(struct evlist *evlist)
{
	/* The events are written as metricgroup.c writes those of a formula. */
	struct evsel *faults = parse(evlist, "{nvme%d/fdp_hbmw,metric-id=bytes/,%s}:W", FIRST,
				     "faults/metric-id=flt/");
	struct evsel *bytes = evlist__first(evlist);
	struct evsel *events[] = { bytes, faults, NULL };
	struct metric_expr metric = { .metric_expr = "bytes / flt", .metric_events = events };
	double counted, missed;

	TEST_ASSERT_VAL("parses", faults);
	TEST_ASSERT_VAL("counts", !evlist__alloc_stats(NULL, evlist, /*alloc_raw=*/false) &&
			!evlist__alloc_aggr_stats(evlist, 1));
	bytes->supported = true;
	faults->supported = true;
	faults->stats->aggr[0].counts.val = 4;
	faults->stats->aggr[0].counts.run = 1;
	missed = test_generic_metric(&metric, 0);
	bytes->stats->aggr[0].counts.val = 8192;
	bytes->stats->aggr[0].counts.run = 1;
	counted = test_generic_metric(&metric, 0);
	evlist__free_stats(evlist);

	TEST_ASSERT_VAL("value", counted == 2048);
	TEST_ASSERT_VAL("a missed reading is not 0", isnan(missed));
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
	evlist__enable(evlist);
	TEST_ASSERT_VAL("enabled", !evsel->disabled);
	evlist__disable(evlist);
	TEST_ASSERT_VAL("disabled", evsel->disabled);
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
TEST_WITH_TWO_DRIVES(formulas)
TEST_WITH_TWO_DRIVES(perfs_own_metric)

static int test__real_drive(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct evlist *evlist = evlist__new();
	int ret = evlist ? check_real_drive(evlist) : TEST_FAIL;

	evlist__put(evlist);
	return ret;
}

/* Each description repeats the suite's, as "perf test NAME" runs only the cases that match. */
static struct test_case tests__nvme_pmu[] = {
	TEST_CASE_REASON("NVMe PMU encodings and units", encodings, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU terms and lookup by type", terms, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU parse errors", errors, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU events in groups", groups, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU failed opens", failed_opens, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU formulas of metrics", formulas, "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU events in perf's metrics", perfs_own_metric,
			 "built without libnvme"),
	TEST_CASE_REASON("NVMe PMU counting on a drive", real_drive,
			 HAVE_LIBNVME ? "no drive can be read" : "built without libnvme"),
	{ .name = NULL, }
};

struct test_suite suite__nvme_pmu = {
	.desc = "NVMe PMU",
	.test_cases = tests__nvme_pmu,
};
