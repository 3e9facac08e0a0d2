// SPDX-License-Identifier: GPL-2.0
/* perf profileme: what each instruction costs on an Alpha, and why. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <api/fs/fs.h>
#include <linux/err.h>
#include <linux/string.h>
#include <perfx/profileme/profileme.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/callchain.h"
#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/profileme/alpha-code.h"
#include "util/profileme/locate.h"
#include "util/profileme/profileme.h"
#include "util/profileme/throttling.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/session-pages.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/tool.h"
#include "util/util.h"

struct profileme_report {
	struct perf_tool tool;
	struct perf_data data;
	struct perf_session *session;
	struct perfx_profileme_report *report;
	int nr_events;
	const void *released;
};

/* The options of both report and diff. */
static struct perfx_profileme_options chosen;
static bool force, stdio;

static const struct option reader_options[] = {
	OPT_STRING('S', "symbol", &chosen.symbols, "name[,name...]",
		   "only these functions; * and ? match as in the shell"),
	OPT_STRING('n', "top", &chosen.top, "rows", "how many rows to show; 0 for all"),
	OPT_BOOLEAN('j', "json", &chosen.json, "write JSON"),
	OPT_STRING('c', "comms", &symbol_conf.comm_list_str, "comm[,comm...]",
		   "only the samples of these commands"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
	OPT_CALLBACK(0, "symfs", NULL, "directory",
		     "look for files with symbols relative to this directory",
		     symbol__config_symfs),
	OPT_BOOLEAN('f', "force", &force, "don't complain, do it"),
	OPT_BOOLEAN(0, "stdio", &stdio, "plain text: the only mode"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_END()
};

static int report_failed(void)
{
	pr_err("%s\n", perfx_last_error());
	return -1;
}

/* In a pipe, events become known as it is read. */
static int add_new_events(struct profileme_report *pm)
{
	struct perf_env *env = &pm->session->header.env;
	struct evsel *evsel;

	if (!pm->session->evlist)
		return 0;

	evlist__for_each_entry(pm->session->evlist, evsel) {
		if (evsel->core.idx < pm->nr_events)
			continue;
		if (perfx_profileme_report__add_event(pm->report, evsel__name(evsel),
						      &evsel->core.attr,
						      evsel__is_profileme(evsel, env)))
			return report_failed();
		pm->nr_events++;
	}
	return 0;
}

static int add_sample(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct profileme_report *pm = container_of(tool, struct profileme_report, tool);
	u64 type = evsel->core.attr.sample_type;
	struct sample_site site = { .machine = machine };
	struct perfx_profileme_sample seen = {
		.raw		= sample->raw_data,
		.raw_size	= sample->raw_size,
		.period		= evsel__own_period(evsel, event, sample),
		.addr		= type & PERF_SAMPLE_ADDR ? sample->addr : 0,
		.data_src	= sample->data_src,
		.chain		= sample->callchain ? sample->callchain->ips : NULL,
		.chain_length	= sample->callchain ? sample->callchain->nr : 0,
		.pid		= sample->pid,
		.tid		= sample->tid,
		.context	= &site,
	};
	int err = 0;

	if (evsel->core.idx >= pm->nr_events && add_new_events(pm))
		return -1;
	perf_session__release_before(pm->session, event, &pm->released);

	site.thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!site.thread)
		return -ENOMEM;
	/* Finding the name takes a lock, and only --group-by may show it. */
	if (chosen.group_by)
		seen.comm = thread__comm_str(site.thread);
	addr_location__init(&site.al);
	if (!thread__is_filtered(site.thread) &&
	    perfx_profileme_report__add_sample(pm->report, evsel->core.idx, &seen))
		err = report_failed();
	addr_location__exit(&site.al);
	thread__put(site.thread);
	return err;
}

PERF_SAMPLE_OP(process_sample, add_sample);

static struct perfx_profileme_recording recording_of(struct perf_session *session)
{
	struct perfx_profileme_recording recording = {
		.path = session->data->path,
		.arch = session->header.env.arch,
		.can_find_source = symbol_conf.addr2line_path,
		.tasks_chosen = symbol_conf.comm_list_str || symbol_conf.pid_list_str,
	};

	if (session->evlist) {
		const struct events_stats *stats = evlist__stats(session->evlist);

		recording.lost = max(stats->total_lost, stats->total_lost_samples);
		recording.throttling = throttling__describe(session);
	}
	return recording;
}

static int read_samples(struct profileme_report *pm)
{
	struct perf_session *session = pm->session;
	struct perfx_profileme_recording recording = recording_of(session);

	/* A file's header names all events, so a wrong file fails before it is read. */
	if (add_new_events(pm))
		return -1;
	if (!perf_data__is_pipe(session->data) &&
	    perfx_profileme_report__check(pm->report, &recording))
		return report_failed();

	symbol_conf.try_vmlinux_path = !symbol_conf.vmlinux_name;
	if (symbol__init(&session->header.env) < 0 || throttling__leave_to_caller(session))
		return -1;
	if (perf_session__process_events(session) < 0) {
		pr_err("No report: not all records of %s could be used.\n", session->data->path);
		return -1;
	}
	return add_new_events(pm);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->sample = process_sample;
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->comm = perf_event__process_comm;
	tool->fork = perf_event__process_fork;
	tool->exit = perf_event__process_exit;
	tool->namespaces = perf_event__process_namespaces;
	tool->attr = perf_event__process_attr;
	tool->event_update = perf_event__process_event_update;
	tool->build_id = perf_event__process_build_id;
	tool->id_index = perf_event__process_id_index;
	tool->feature = perf_event__process_feature;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data = perf_event__process_tracing_data;
#endif
	tool->ordering_requires_timestamps = true;
}

/* Whether or not this fails, profileme_report__exit() must follow. */
static int profileme_report__read(struct profileme_report *pm, const char *path)
{
	struct perf_session *session;

	pm->report = perfx_profileme_report__new(&chosen, &sample_site__ops);
	if (!pm->report)
		return report_failed();

	pm->data = (struct perf_data) { .path = path, .mode = PERF_DATA_MODE_READ, .force = force };
	symbol_conf.force = force;
	init_tool(&pm->tool);
	session = perf_session__new(&pm->data, &pm->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);
	pm->session = session;
	return read_samples(pm);
}

static void profileme_report__exit(struct profileme_report *pm)
{
	perf_session__delete(pm->session);
	perfx_profileme_report__delete(pm->report);
}

static int profileme_report(int argc, const char **argv)
{
	static const char * const usage[] = { "perf profileme report [<options>]", NULL };
	struct profileme_report pm = {};
	const char *path = NULL;
	const struct option options[] = {
		OPT_STRING('i', "input", &path, "file", "input file name"),
		OPT_BOOLEAN(0, "pc", &chosen.by_instruction,
			    "a row for each instruction, not for each function"),
		OPT_STRING(0, "group-by", &chosen.group_by, "key",
			   "a row for each function, instruction, line, library or thread"),
		OPT_BOOLEAN('d', "data", &chosen.data,
			    "a row for each variable, mapping and range of pages"),
		OPT_STRING('s', "sort", &chosen.sort, "key[,key...]",
			   "time, samples, mispredict, dtb, address, or another column"),
		OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",
			   "only the samples of these processes"),
		OPT_STRING(0, "addr2line", &symbol_conf.addr2line_path, "path",
			   "addr2line binary to use for source lines"),
		OPT_PARENT(reader_options)
	};
	int err;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options_msg(usage, options,
				       "Unexpected argument '%s'; a file follows -i.", argv[0]);
	if (symbol__validate_sym_arguments())
		return -1;
	if (!symbol_conf.addr2line_path)
		symbol_conf.addr2line_path = alpha_code__find_binutil("addr2line");
	/* libdw leaves out the folder of the compilation, without which no source text is found. */
	srcline__use_command();

	err = profileme_report__read(&pm, path);
	if (!err) {
		struct perfx_profileme_recording recording = recording_of(pm.session);

		setup_pager();
		if (perfx_profileme_report__print(pm.report, &recording, stdout))
			err = report_failed();
	}
	profileme_report__exit(&pm);
	return err;
}

static int profileme_diff(int argc, const char **argv)
{
	static const char * const usage[] = {
		"perf profileme diff [<options>] [<old file> [<new file>]]", NULL
	};
	struct profileme_report old = {}, new = {};
	int err;

	argc = parse_options(argc, argv, reader_options, usage, 0);
	if (argc > 2)
		usage_with_options_msg(usage, reader_options,
				       "Unexpected argument '%s'; diff takes two files.", argv[2]);
	if (symbol__validate_sym_arguments())
		return -1;

	err = profileme_report__read(&old, argc > 0 ? argv[0] : "perf.data.old") ?:
	      profileme_report__read(&new, argc > 1 ? argv[1] : "perf.data");
	if (!err) {
		struct perfx_profileme_report *reports[2] = { old.report, new.report };
		struct perfx_profileme_recording recordings[2] = {
			recording_of(old.session), recording_of(new.session),
		};

		setup_pager();
		if (perfx_profileme_report__print_diff(reports, recordings, stdout))
			err = report_failed();
	}
	profileme_report__exit(&new);
	profileme_report__exit(&old);
	return err;
}

/* Changes only the default of perf record, so -F and -c override it. */
static void raise_default_frequency(void)
{
	const struct option *option = record_options;
	struct record_opts *opts;
	int limit;

	while (option->type != OPTION_END && option->short_name != 'F')
		option++;
	opts = option->value;
	if (opts && !sysctl__read_int("kernel/perf_event_max_sample_rate", &limit) && limit > 1)
		opts->freq = perfx_profileme_choose_frequency(limit);
}

static int profileme_record(int argc, const char **argv)
{
	/* This event counts retire delay, keeps every sample, and cannot lock onto a loop. */
	static const char * const event[] = {
		"record", "--raw-samples", "--event", "cpu/cycles,profileme,randomize/",
	};
	const char **args;
	int err;

	if (argc == 2 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help") ||
			  strstarts(argv[1], "--list-")))
		return cmd_record(argc, argv);
	if (!perf_pmus__have_profileme()) {
		pr_err("This machine has no ProfileMe. It takes an Alpha EV67 or later, and a kernel with\n"
		       "CONFIG_ALPHA_PROFILEME. 'perf record -e cpu-clock' works on any machine.\n");
		return -1;
	}

	raise_default_frequency();
	args = calloc(ARRAY_SIZE(event) + argc, sizeof(*args));
	if (!args)
		return -ENOMEM;
	memcpy(args, event, sizeof(event));
	memcpy(args + ARRAY_SIZE(event), argv + 1, (argc - 1) * sizeof(*args));
	err = cmd_record(ARRAY_SIZE(event) + argc - 1, args);
	free(args);
	return err;
}

int cmd_profileme(int argc, const char **argv)
{
	static const char * const subcommands[] = { "record", "report", "diff", NULL };
	static const char *usage[4] = {
		"perf profileme record [<perf record options>] [--] <command>",
		"perf profileme report [<options>]",
		"perf profileme diff [<options>] [<old file> [<new file>]]",
		NULL
	};
	const struct option options[] = { OPT_END() };

	argc = parse_options_subcommand(argc, argv, options, subcommands, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(usage, options);
	if (strlen(argv[0]) > 2 && strstarts("record", argv[0]))
		return profileme_record(argc, argv);
	if (strlen(argv[0]) > 2 && strstarts("report", argv[0]))
		return profileme_report(argc, argv);
	if (strlen(argv[0]) > 2 && strstarts("diff", argv[0]))
		return profileme_diff(argc, argv);
	usage_with_options_msg(usage, options, "Unknown subcommand '%s'.", argv[0]);
}
