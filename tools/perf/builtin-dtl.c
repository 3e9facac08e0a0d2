// SPDX-License-Identifier: GPL-2.0
/* perf dtl: reports the time stolen from a POWER partition, from its dispatch trace log. */
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/string.h>
#include <perf/cpumap.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/auxtrace.h"
#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "util/tool.h"
#include "util/vpa-dtl/vpa-dtl.h"

struct perf_dtl {
	struct perf_tool tool;
	struct perf_data data;
	struct perfx_dtl_request request;
	bool cpus[PERFX_DTL_MAX_CPUS];
	const char *cpu_list;
	const char *time_str;
	const char *output;
	bool json;
	/* The result of starting on the trace; -ENODATA until one is found. */
	int status;
	bool made_output;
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
		pr_err("--time takes seconds, as in 120.5,121, or percentages, as in 10%%-20%%.\n");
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

/* The file is not truncated yet, so that a failure leaves its old content. */
static int open_output(struct perf_dtl *dtl)
{
	struct stat in, out;
	int fd;

	dtl->made_output = stat(dtl->output, &out);
	if (!dtl->made_output && !fstat(perf_data__fd(&dtl->data), &in) &&
	    in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
		pr_err("%s is the recording itself: choose another output file.\n", dtl->output);
		return -EINVAL;
	}

	fd = open(dtl->output, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	dtl->request.out = fd < 0 ? NULL : fdopen(fd, "w");
	if (!dtl->request.out) {
		pr_err("Cannot write %s: %m\n", dtl->output);
		return -EIO;
	}
	return 0;
}

static int close_output(struct perf_dtl *dtl, int err)
{
	FILE *out = dtl->request.out;

	/* Only a regular file can be truncated, or needs to be. */
	if (!err && (fflush(out) || (ftruncate(fileno(out), max_t(off_t, ftello(out), 0)) &&
				     errno != EINVAL))) {
		pr_err("Cannot write %s: %m\n", dtl->output);
		err = -EIO;
	}
	fclose(out);
	if (err && dtl->made_output)
		unlink(dtl->output);
	if (!err)
		pr_info("Wrote %s\n", dtl->output);
	return err;
}

static int start_trace(struct perf_session *session, union perf_event *event)
{
	struct perf_dtl *dtl = container_of(session->tool, struct perf_dtl, tool);

	if (dtl->status == -ENODATA && event->auxtrace_info.type == PERF_AUXTRACE_VPA_DTL)
		dtl->status = vpa_dtl__open(session) ?: select_times(dtl, session) ?:
			      vpa_dtl__start(session, &dtl->request);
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

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->ordering_requires_timestamps = true;
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->comm = perf_event__process_comm;
	tool->namespaces = perf_event__process_namespaces;
	tool->fork = perf_event__process_fork;
	tool->exit = perf_event__process_exit;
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
	int err;

	init_tool(&dtl->tool);
	session = perf_session__new(&dtl->data, &dtl->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	session->itrace_synth_opts = &itrace_opts;
	err = symbol__init(&session->header.env) ?: zstd_init(&session->zstd_data, 0);
	if (!err && dtl->output)
		err = open_output(dtl);
	if (!err) {
		err = perf_session__process_events(session);
		if (dtl->status == -ENODATA)
			pr_err("%s holds no dispatch trace. To record one, on a shared-processor POWER partition:\n"
			       "  perf record -a -e vpa_dtl/dtl_all/ --switch-events -- sleep 10\n",
			       strcmp(dtl->data.path, "-") ? dtl->data.path : "The input");
		err = err ?: dtl->status;
		if (dtl->output)
			err = close_output(dtl, err);
	}

	zstd_fini(&session->zstd_data);
	perf_session__delete(session);
	free((void *)dtl->request.intervals);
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
	dtl->request.output = dtl->json ? PERFX_DTL_OUTPUT_SUMMARY_JSON : PERFX_DTL_OUTPUT_SUMMARY;
	return check_range("--top", dtl->request.top, 0, PERFX_DTL_MAX_TOP);
}

static int prepare_timeline(struct perf_dtl *dtl)
{
	dtl->request.output = dtl->json ? PERFX_DTL_OUTPUT_TIMELINE_JSON :
					  PERFX_DTL_OUTPUT_TIMELINE_SVG;
	if (!dtl->output && isatty(STDOUT_FILENO))
		dtl->output = dtl->json ? "dtl.json" : "dtl.svg";
	return check_range("--width", dtl->request.width, PERFX_DTL_MIN_WIDTH, PERFX_DTL_MAX_WIDTH);
}

/* perf_cpu_map__new() ignores text after a comma, and takes hours for a mistyped end of a range. */
static bool is_cpu_list(const char *list)
{
	regex_t syntax;
	bool matches;

	if (regcomp(&syntax, "^ *0*[0-9]{1,4} *([,-] *0*[0-9]{1,4} *)*$", REG_EXTENDED | REG_NOSUB))
		return false;
	matches = !regexec(&syntax, list, 0, NULL, 0);
	regfree(&syntax);
	return matches;
}

/* perf_cpu_map__new() gets one range at a time, since it refuses ranges that overlap. */
static bool select_cpus(const char *list, bool *cpus)
{
	while (*list) {
		char range[16] = "", *end = range;
		struct perf_cpu_map *map;
		bool valid;

		/* Blanks are dropped, and so are leading zeros, which would mean octal. */
		for (; *list && *list != ',' && end < range + sizeof(range) - 1; list++) {
			bool leads = isdigit(list[1]) && (end == range || end[-1] == '-');

			if (*list != ' ' && !(*list == '0' && leads))
				*end++ = *list;
		}
		list += *list == ',';

		map = perf_cpu_map__new(range);
		valid = map && perf_cpu_map__max(map).cpu < PERFX_DTL_MAX_CPUS;
		for (int idx = valid ? perf_cpu_map__nr(map) : 0; idx--;)
			cpus[perf_cpu_map__cpu(map, idx).cpu] = true;
		perf_cpu_map__put(map);
		if (!valid)
			return false;
	}
	return true;
}

static int prepare_input(struct perf_dtl *dtl)
{
	struct stat st;

	if (!dtl->data.path)
		dtl->data.path = !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) ? "-" :
										     "perf.data";
	if (dtl->output && !strcmp(dtl->output, "-"))
		dtl->output = NULL;

	if (dtl->cpu_list &&
	    !(is_cpu_list(dtl->cpu_list) && select_cpus(dtl->cpu_list, dtl->cpus))) {
		pr_err("--cpu takes CPUs below %d, as in 0,4-7; not '%s'.\n", PERFX_DTL_MAX_CPUS,
		       dtl->cpu_list);
		return -EINVAL;
	}
	dtl->request.cpus = dtl->cpu_list ? dtl->cpus : NULL;
	return symbol__validate_sym_arguments();
}

int cmd_dtl(int argc, const char **argv)
{
	struct perf_dtl dtl = {
		.data.mode = PERF_DATA_MODE_READ,
		.request = { .out = stdout, .top = 10, .width = 1200 },
		.status = -ENODATA,
	};
	const struct option options[] = {
		OPT_STRING('i', "input", &dtl.data.path, "file",
			   "the recording; - for a pipe (default: perf.data)"),
		OPT_STRING('o', "output", &dtl.output, "file", "write to this file"),
		OPT_STRING('C', "cpu", &dtl.cpu_list, "cpus", "only these CPUs, as in 0,4-7"),
		OPT_STRING(0, "time", &dtl.time_str, "range",
			   "only these times, as in 120.5,121 or 10%-20%"),
		OPT_BOOLEAN(0, "json", &dtl.json, "write JSON; for a timeline, Trace Event JSON"),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
		OPT_CALLBACK(0, "symfs", NULL, "directory",
			     "look for files with symbols relative to this directory",
			     symbol__config_symfs),
		OPT_BOOLEAN('f', "force", &dtl.data.force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};
	const struct option summary_options[] = {
		OPT_UINTEGER('n', "top", &dtl.request.top, "rows in each list (default: 10)"),
		OPT_PARENT(options)
	};
	const struct option timeline_options[] = {
		OPT_UINTEGER('w', "width", &dtl.request.width,
			     "width of the picture in pixels (default: 1200)"),
		OPT_PARENT(options)
	};
	static const char *const subcommands[] = { "summary", "timeline", NULL };
	static const char *const summary_usage[] = { "perf dtl summary [<options>]", NULL };
	static const char *const timeline_usage[] = { "perf dtl timeline [<options>]", NULL };
	const char *usage[2] = { "perf dtl [<options>] {summary|timeline}", NULL };
	const char *const *own_usage;
	const struct option *own_options;
	bool timeline;
	int err;

	argc = parse_options_subcommand(argc, argv, options, subcommands, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(usage, options);
	timeline = strlen(argv[0]) > 2 && strstarts("timeline", argv[0]);
	if (!timeline && !(strlen(argv[0]) > 2 && strstarts("summary", argv[0])))
		usage_with_options_msg(usage, options, "Unknown command '%s'", argv[0]);

	own_usage = timeline ? timeline_usage : summary_usage;
	own_options = timeline ? timeline_options : summary_options;
	if (parse_options(argc, argv, own_options, own_usage, 0))
		usage_with_options_msg(own_usage, own_options,
				       "Unexpected '%s': -i names the recording", argv[0]);

	dtl.json |= names_json(dtl.output);
	err = (timeline ? prepare_timeline(&dtl) : prepare_summary(&dtl)) ?: prepare_input(&dtl);
	if (err)
		return err;

	if (dtl.request.output == PERFX_DTL_OUTPUT_SUMMARY && !dtl.output)
		setup_pager();
	return read_trace(&dtl);
}
