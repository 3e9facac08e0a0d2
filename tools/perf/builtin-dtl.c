// SPDX-License-Identifier: GPL-2.0
/* perf dtl: reports the time stolen from a POWER partition, from its dispatch trace log. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perfx/base/error.h>
#include <perfx/base/output-file.h>
#include <perfx/base/selection.h>
#include <perfx/timeline/timeline.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/auxtrace.h"
#include "util/compat/base.h"
#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "util/tool.h"
#include "util/vpa-dtl/recorder.h"
#include "util/vpa-dtl/vpa-dtl.h"

#define EXIT_ABOVE_THRESHOLD 2
#define NO_INTERVAL UINT_MAX

struct perf_dtl {
	struct perf_tool tool;
	struct perf_data data;
	struct perfx_dtl_request request;
	bool cpus[PERFX_MAX_CPUS];
	const char *cpu_list;
	const char *time_str;
	const char *output;
	bool json;
	/* The recordings that perf dtl diff compares. */
	const char **files;
	/* perf dtl records this machine itself. */
	bool records;
	const char *threshold;
	bool exceeded;
	/* A pipe is decoded as it comes; and nothing but the trace is read. */
	bool live;
	bool ignores_tasks;
	/* The result of starting on the trace; -ENODATA until one is found. */
	int status;
	struct perfx_output_file *output_file;
};

static int select_times(struct perf_dtl *dtl, struct perf_session *session)
{
	struct perfx_dtl_interval *intervals;
	struct perf_time_interval *ranges;
	int size, nr, err;

	if (!dtl->time_str)
		return 0;

	err = perf_time__parse_for_ranges(dtl->time_str, session, &ranges, &size, &nr);
	if (err) {
		pr_err("--time takes seconds, as in 120.5,121, times of day, as in 14:03:07,14:03:09, or percentages, as in 10%%-20%%.\n");
		return err;
	}

	intervals = calloc(nr, sizeof(*intervals));
	for (int i = 0; intervals && i < nr; i++)
		intervals[i] = (struct perfx_dtl_interval){ ranges[i].start, ranges[i].end };
	free(ranges);
	dtl->request.intervals = intervals;
	dtl->request.nr_intervals = nr;
	return intervals ? 0 : -ENOMEM;
}

static int report_failure(void)
{
	pr_err("perf dtl: %s\n", perfx_last_error());
	return -EINVAL;
}

static int report_write_failure(void)
{
	report_failure();
	return -EIO;
}

static int keep_recording(const char *output, const char *recording)
{
	return perfx_check_output(output, recording) ? report_failure() : 0;
}

static int open_output(struct perf_dtl *dtl)
{
	dtl->output_file = perfx_output_file__new(dtl->output);
	if (!dtl->output_file)
		return report_write_failure();
	dtl->request.out = perfx_output_file__stream(dtl->output_file);
	return 0;
}

static int close_output(struct perf_dtl *dtl, int err)
{
	if (!err && perfx_output_file__commit(dtl->output_file))
		err = report_write_failure();
	perfx_output_file__delete(dtl->output_file);
	if (!err)
		pr_info("Wrote %s\n", dtl->output);
	return err;
}

/* The lines of an open pipe appear in the output as they come, for tail -f. */
static int publish_output(struct perf_dtl *dtl)
{
	if (!dtl->output_file || !dtl->live || !dtl->request.view.interval_ms ||
	    !perf_data__is_pipe(&dtl->data) || !perfx_output_file__commit(dtl->output_file))
		return 0;
	return report_write_failure();
}

static int start_trace(struct perf_session *session, union perf_event *event)
{
	struct perf_dtl *dtl = container_of(session->tool, struct perf_dtl, tool);

	if (dtl->status == -ENODATA && event->auxtrace_info.type == PERF_AUXTRACE_VPA_DTL)
		dtl->status = vpa_dtl__open_announced(session, event, dtl->live) ?:
			      select_times(dtl, session) ?:
			      vpa_dtl__start(session, &dtl->request) ?: publish_output(dtl);
	/* The error has been printed. Returning it would make perf report a bad record too. */
	if (dtl->status)
		session_done = 1;
	return 0;
}

PERF_SESSION_OP(process_auxtrace_info, start_trace);

/* A trace is announced before any round, so the rest need not be searched for one. */
static int process_finished_round(const struct perf_tool *tool, union perf_event *event,
				  struct ordered_events *oe)
{
	if (container_of(tool, struct perf_dtl, tool)->status)
		session_done = 1;
	return perf_event__process_finished_round(tool, event, oe);
}

static void init_tool(struct perf_tool *tool, bool follows_tasks)
{
	perf_tool__init(tool, /*ordered_events=*/follows_tasks);
	tool->ordering_requires_timestamps = true;
	if (follows_tasks) {
		tool->mmap = perf_event__process_mmap;
		tool->mmap2 = perf_event__process_mmap2;
		tool->comm = perf_event__process_comm;
		tool->namespaces = perf_event__process_namespaces;
		tool->fork = perf_event__process_fork;
		tool->exit = perf_event__process_exit;
	} else {
		/* These would keep maps, with which memory would grow. */
		tool->ksymbol = tool->mmap;
		tool->bpf = tool->mmap;
	}
	tool->id_index = perf_event__process_id_index;
	tool->attr = perf_event__process_attr;
	tool->build_id = perf_event__process_build_id;
	tool->feature = perf_event__process_feature;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data = perf_event__process_tracing_data;
#endif
	tool->finished_round = process_finished_round;
	tool->auxtrace_info = process_auxtrace_info;
	tool->auxtrace = perf_event__process_auxtrace;
}

static int read_trace(struct perf_dtl *dtl)
{
	struct itrace_synth_opts itrace_opts = {};
	struct perf_session *session;
	int err = keep_recording(dtl->output ?: dtl->request.view.export_path, dtl->data.path);

	if (err)
		return err;

	init_tool(&dtl->tool, !dtl->ignores_tasks);
	session = perf_session__new(&dtl->data, &dtl->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	session->itrace_synth_opts = &itrace_opts;
	err = symbol__init(&session->header.env) ?: zstd_init(&session->zstd_data, 0);
	if (!err && dtl->output)
		err = open_output(dtl);
	if (!err) {
		err = perf_session__process_events(session);
		if (!err && dtl->status == -ENODATA)
			pr_err("%s holds no dispatch trace. To record one, on a shared-processor POWER partition:\n"
			       "  perf record -a -e vpa_dtl/dtl_all/ --switch-events -- sleep 10\n",
			       strcmp(dtl->data.path, "-") ? dtl->data.path : "The input");
		err = err ?: dtl->status;
		if (dtl->output)
			err = close_output(dtl, err);
	}

	zstd_fini(&session->zstd_data);
	perf_session__delete(session);
	zfree(&dtl->request.intervals);
	return err;
}

static int check_range(const char *option, unsigned int value, unsigned int min, unsigned int max)
{
	if (value >= min && value <= max)
		return 0;
	pr_err("%s takes a number from %u to %u.\n", option, min, max);
	return -EINVAL;
}

static bool names_json(const char *file)
{
	const char *extension = file ? strrchr(file, '.') : NULL;

	return extension && !strcasecmp(extension, ".json");
}

static int prepare_summary(struct perf_dtl *dtl)
{
	struct perfx_dtl_request *request = &dtl->request;

	request->output = dtl->json ? PERFX_DTL_OUTPUT_SUMMARY_JSON : PERFX_DTL_OUTPUT_SUMMARY;
	if (request->view.interval_ms) {
		request->output = dtl->json ? PERFX_DTL_OUTPUT_INTERVALS_JSON :
					      PERFX_DTL_OUTPUT_INTERVALS;
		dtl->ignores_tasks = !request->view.comms && !request->view.pids;
	}
	dtl->live = true;
	return check_range("--top", request->top, 0, PERFX_DTL_MAX_TOP);
}

static int prepare_top(struct perf_dtl *dtl)
{
	struct perfx_dtl_view *view = &dtl->request.view;

	view->interval_ms = view->interval_ms ?: 1000;
	dtl->request.output = dtl->json ? PERFX_DTL_OUTPUT_INTERVALS_JSON : PERFX_DTL_OUTPUT_TOP;
	dtl->records |= !dtl->data.path && !perf_data__stdin_is_pipe();
	dtl->live = true;
	dtl->ignores_tasks = true;
	if (dtl->output || (dtl->json && view->sort)) {
		pr_err(dtl->output ? "perf dtl top takes no -o: redirect its output.\n" :
				     "JSON is in the order of the CPUs, and takes no --sort.\n");
		return -EINVAL;
	}
	return 0;
}

static int prepare_export(struct perf_dtl *dtl)
{
	const char *path = dtl->output;

	if (dtl->json) {
		pr_err("perf dtl export writes Prometheus text. For JSON, use perf dtl summary.\n");
		return -EINVAL;
	}
	if (path && strcmp(path, "-") && strcmp(path, "/dev/stdout"))
		dtl->request.view.export_path = path;
	dtl->output = NULL;
	dtl->request.output = PERFX_DTL_OUTPUT_EXPORT;
	dtl->live = true;
	dtl->ignores_tasks = true;
	return 0;
}

static int prepare_diff(struct perf_dtl *dtl)
{
	if (dtl->data.path) {
		pr_err("perf dtl diff takes no -i: name the old recording, then the new one.\n");
		return -EINVAL;
	}
	dtl->request.output = PERFX_DTL_OUTPUT_DIFF;
	dtl->live = true;
	return check_range("--top", dtl->request.top, 0, PERFX_DTL_MAX_TOP);
}

static int parse_threshold(struct perf_dtl *dtl)
{
	struct perfx_dtl_view *view = &dtl->request.view;
	char *end;

	if (!dtl->threshold)
		return 0;

	view->threshold = strtod(dtl->threshold, &end);
	view->exceeded = &dtl->exceeded;
	if (end != dtl->threshold && (!*end || !strcmp(end, "%")) && view->threshold >= 0 &&
	    view->threshold < 100)
		return 0;
	pr_err("--threshold takes a percentage below 100, as in 5 or 0.5%%; not '%s'.\n",
	       dtl->threshold);
	return -EINVAL;
}

static int prepare_view(struct perf_dtl *dtl)
{
	struct perfx_dtl_view *view = &dtl->request.view;
	unsigned int threads = view->threads_per_core;

	if (view->interval_ms == NO_INTERVAL)
		view->interval_ms = 0;
	else if (check_range("-I", view->interval_ms, PERFX_DTL_MIN_INTERVAL_MS,
			     PERFX_DTL_MAX_INTERVAL_MS))
		return -EINVAL;

	if (threads > 8 || (threads & (threads - 1))) {
		pr_err("--smt takes the threads of a core: 1, 2, 4 or 8.\n");
		return -EINVAL;
	}
	return parse_threshold(dtl);
}

static int prepare_timeline(struct perf_dtl *dtl)
{
	dtl->request.output = dtl->json ? PERFX_DTL_OUTPUT_TIMELINE_JSON :
					  PERFX_DTL_OUTPUT_TIMELINE_SVG;
	if (!dtl->output && isatty(STDOUT_FILENO))
		dtl->output = dtl->json ? "dtl.json" : "dtl.svg";
	return check_range("--width", dtl->request.width, PERFX_TIMELINE_MIN_WIDTH,
			   PERFX_TIMELINE_MAX_WIDTH);
}

static int prepare_input(struct perf_dtl *dtl)
{
	const struct perfx_dtl_view *view = &dtl->request.view;

	if (dtl->records && dtl->data.path) {
		pr_err("-a records this machine, and -i reads a recording: give one of them.\n");
		return -EINVAL;
	}
	if (view->count > 1 && !view->interval_ms) {
		pr_err("A count of intervals needs their length: add -I.\n");
		return -EINVAL;
	}
	if (perfx_dtl_request__check(&dtl->request) ||
	    perfx_select_cpus(dtl->cpu_list, dtl->cpus)) {
		pr_err("%s.\n", perfx_last_error());
		return -EINVAL;
	}

	if (!dtl->data.path)
		dtl->data.path = dtl->records || perf_data__stdin_is_pipe() ? "-" : "perf.data";
	if (dtl->output && !strcmp(dtl->output, "-"))
		dtl->output = NULL;

	dtl->request.cpus = dtl->cpu_list ? dtl->cpus : NULL;
	return symbol__validate_sym_arguments();
}

static int read_or_record(struct perf_dtl *dtl)
{
	struct vpa_dtl_recorder recorder = {
		.record = cmd_record,
		.cpu_list = dtl->cpu_list,
		.once = !dtl->request.view.interval_ms,
	};
	int err;

	if (!dtl->records)
		return read_trace(dtl);

	dtl->data.file.fd = vpa_dtl_recorder__start(&recorder);
	if (dtl->data.file.fd < 0)
		return dtl->data.file.fd;
	dtl->request.view.own_recorder = true;
	err = read_trace(dtl);
	return vpa_dtl_recorder__stop(&recorder) ?: err;
}

static int compare(struct perf_dtl *dtl)
{
	struct perfx_dtl_diff *diff = perfx_dtl_diff__new(dtl->files[0], dtl->files[1]);
	int err = diff ? 0 : -ENOMEM;

	for (int side = 0; !err && side < 2; side++) {
		struct perf_dtl one = *dtl;

		one.data.path = dtl->files[side];
		one.output = NULL;
		one.request.view.diff = diff;
		err = keep_recording(dtl->output, one.data.path) ?: read_trace(&one);
	}
	if (!err && dtl->output)
		err = open_output(dtl);
	if (!err) {
		err = perfx_dtl_diff__fprintf(diff, dtl->request.top, dtl->json, dtl->request.out);
		if (err)
			pr_err("%s.\n", perfx_last_error());
		if (dtl->output)
			err = close_output(dtl, err);
	}
	perfx_dtl_diff__delete(diff);
	return err;
}

struct subcommand {
	const char *name;
	const char *usage[2];
	const struct option *options;
	int (*prepare)(struct perf_dtl *dtl);
	int (*run)(struct perf_dtl *dtl);
	int nr_files;
};

static int run_subcommand(struct perf_dtl *dtl, const struct subcommand *command, int argc,
			  const char **argv)
{
	enum perfx_dtl_output output;
	int err;

	argc = parse_options(argc, argv, command->options, command->usage, 0);
	if (argc && !command->nr_files)
		usage_with_options_msg(command->usage, command->options,
				       "Unexpected '%s': -i names the recording", argv[0]);
	if (argc != command->nr_files)
		usage_with_options_msg(command->usage, command->options,
				       "Name two recordings: the old one, then the new one");

	dtl->files = argv;
	dtl->json |= names_json(dtl->output);
	err = prepare_view(dtl) ?: command->prepare(dtl) ?: prepare_input(dtl);
	if (err)
		return err;

	output = dtl->request.output;
	if ((output == PERFX_DTL_OUTPUT_SUMMARY || output == PERFX_DTL_OUTPUT_DIFF) &&
	    !dtl->json && !dtl->output)
		setup_pager();
	return command->run(dtl) ?: dtl->exceeded ? EXIT_ABOVE_THRESHOLD : 0;
}

int cmd_dtl(int argc, const char **argv)
{
	struct perf_dtl dtl = {
		.data.mode = PERF_DATA_MODE_READ,
		.request = { .out = stdout, .top = 10, .width = 1200 },
		.request.view.interval_ms = NO_INTERVAL,
		.status = -ENODATA,
	};
	struct perfx_dtl_view *view = &dtl.request.view;
	const struct option options[] = {
		OPT_STRING('i', "input", &dtl.data.path, "file",
			   "the recording; - for a pipe (default: perf.data)"),
		OPT_STRING('o', "output", &dtl.output, "file", "write to this file"),
		OPT_STRING('C', "cpu", &dtl.cpu_list, "cpus", "only these CPUs, as in 0,4-7"),
		OPT_STRING(0, "time", &dtl.time_str, "range",
			   "only these times, as in 120.5,121 or 14:03:07 or 10%-20%"),
		OPT_BOOLEAN('j', "json", &dtl.json, "write JSON; for a timeline, Trace Event JSON"),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
		OPT_CALLBACK(0, "symfs", NULL, "directory",
			     "look for files with symbols relative to this directory",
			     symbol__config_symfs),
		OPT_BOOLEAN('f', "force", &dtl.data.force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};
	const struct option core_options[] = {
		OPT_BOOLEAN(0, "per-core", &view->per_core,
			    "rows by core; a move within a core is none"),
		OPT_UINTEGER(0, "smt", &view->threads_per_core,
			     "threads of a core (default: as recorded)"),
		OPT_PARENT(options)
	};
	const struct option diff_options[] = {
		OPT_UINTEGER('n', "top", &dtl.request.top, "rows in each list (default: 10)"),
		OPT_STRING(0, "comm", &view->comms, "name,...", "only tasks of these names"),
		OPT_STRING(0, "pid", &view->pids, "pid,...", "only these processes"),
		OPT_PARENT(core_options)
	};
	const struct option summary_options[] = {
		OPT_UINTEGER('I', "interval", &view->interval_ms,
			     "print a line for each interval of this many milliseconds"),
		OPT_UINTEGER(0, "interval-count", &view->count, "stop after this many"),
		OPT_STRING('s', "sort", &view->sort, "key",
			   "list tasks and symbols by: preempted (default) or stolen"),
		OPT_STRING(0, "threshold", &dtl.threshold, "percent",
			   "exit with 2 if more was stolen"),
		OPT_PARENT(diff_options)
	};
	const struct option export_options[] = {
		OPT_BOOLEAN('a', "all-cpus", &dtl.records, "record this machine"),
		OPT_UINTEGER('I', "interval", &view->interval_ms,
			     "milliseconds between exports (default: export once)"),
		OPT_UINTEGER('n', "interval-count", &view->count, "stop after this many"),
		OPT_STRING(0, "threshold", &dtl.threshold, "percent",
			   "exit with 2 if more was stolen"),
		OPT_PARENT(core_options)
	};
	const struct option top_options[] = {
		OPT_BOOLEAN('a', "all-cpus", &dtl.records,
			    "record this machine (default, without -i or a pipe)"),
		OPT_UINTEGER('I', "interval", &view->interval_ms,
			     "milliseconds between tables (default: 1000)"),
		OPT_UINTEGER('n', "interval-count", &view->count, "stop after this many"),
		OPT_STRING('s', "sort", &view->sort, "column",
			   "sort by a column, such as stolen or max (default: cpu)"),
		OPT_BOOLEAN('r', "reverse", &view->reverse, "reverse the order"),
		OPT_BOOLEAN(0, "stdio", &view->stdio, "print plain lines, even at a terminal"),
		OPT_STRING(0, "threshold", &dtl.threshold, "percent",
			   "exit with 2 if more was stolen"),
		OPT_PARENT(core_options)
	};
	const struct option timeline_options[] = {
		OPT_UINTEGER('w', "width", &dtl.request.width,
			     "width of the picture in pixels (default: 1200)"),
		OPT_PARENT(options)
	};
	const struct subcommand commands[] = {
		{ "summary", { "perf dtl summary [<options>]" }, summary_options,
		  prepare_summary, read_trace, 0 },
		{ "timeline", { "perf dtl timeline [<options>]" }, timeline_options,
		  prepare_timeline, read_trace, 0 },
		{ "top", { "perf dtl top [<options>]" }, top_options,
		  prepare_top, read_or_record, 0 },
		{ "export", { "perf dtl export [<options>]" }, export_options,
		  prepare_export, read_or_record, 0 },
		{ "diff", { "perf dtl diff [<options>] <old> <new>" }, diff_options,
		  prepare_diff, compare, 2 },
	};
	static const char *const names[] = { "summary", "timeline", "top", "export", "diff", NULL };
	const char *usage[2] = { "perf dtl [<options>] {summary|timeline|top|export|diff}", NULL };

	argc = parse_options_subcommand(argc, argv, options, names, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(usage, options);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strlen(argv[0]) > 2 && strstarts(commands[i].name, argv[0]))
			return run_subcommand(&dtl, &commands[i], argc, argv);
	}
	usage_with_options_msg(usage, options, "Unknown command '%s'", argv[0]);
}
