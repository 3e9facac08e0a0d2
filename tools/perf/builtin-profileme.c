// SPDX-License-Identifier: GPL-2.0
/* perf profileme: what each instruction costs on an Alpha, and why. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <api/fs/fs.h>
#include <linux/err.h>
#include <linux/string.h>
#include <perfx/profileme/profileme.h>
#include <subcmd/pager.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/addr_location.h"
#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/profileme/alpha-code.h"
#include "util/profileme/profileme.h"
#include "util/profileme/throttling.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/srcline.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/tool.h"
#include "util/util.h"

#define SAMPLES_BETWEEN_RELEASES	(1 << 16)

struct profileme_report {
	struct perf_tool tool;
	struct perf_session *session;
	struct perfx_profileme_report *report;
	int nr_events;
	u64 nr_samples;
};

/* A sample, while the report looks for its code. */
struct sample_site {
	struct machine *machine;
	struct thread *thread;
	struct addr_location al;
};

static void *locate(void *sample, uint64_t pc, bool kernel, uint64_t *offset)
{
	struct sample_site *site = sample;

	if (!thread__find_map(site->thread,
			      kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, pc,
			      &site->al))
		return NULL;
	*offset = site->al.addr;
	return map__dso(site->al.map);
}

static void describe(void *sample, struct perfx_profileme_code *code)
{
	struct sample_site *site = sample;
	struct map *map = site->al.map;
	struct symbol *sym = map__find_symbol(map, site->al.addr);
	struct dso *dso = map__dso(map);

	code->image = dso__kernel(dso) ? dso__short_name(dso) : dso__long_name(dso);
	code->address = map__rip_2objdump(map, site->al.addr);
	code->has_word = alpha_code__read(map, site->machine, site->al.addr, code->word);
	if (sym) {
		code->symbol = sym->name;
		code->symbol_offset = site->al.addr - sym->start;
	}
}

static char *source(void *file, uint64_t address, unsigned int *line)
{
	return get_srcline_split(file, address, line);
}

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

/*
 * The session maps the whole file, and what it has read would stay resident.
 * Unless it swaps bytes there, the mapping is clean and can be read again.
 */
static void release_file_pages(struct perf_session *session)
{
	if (session->one_mmap && !session->header.needs_swap)
		madvise(session->one_mmap_addr,
			session->header.data_offset + session->header.data_size, MADV_DONTNEED);
}

/* With :S, perf has replaced the period by the counter's advance, which spans dropped samples. */
static u64 period_of(struct evsel *evsel, union perf_event *event, const struct perf_sample *sample)
{
	u64 period = sample->period;
	struct perf_sample own;

	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ) {
		perf_sample__init(&own, /*all=*/false);
		if (!evsel__parse_sample(evsel, event, &own))
			period = own.period;
		perf_sample__exit(&own);
	}
	return period;
}

static int add_sample(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct profileme_report *pm = container_of(tool, struct profileme_report, tool);
	struct sample_site site = { .machine = machine };
	int err = 0;

	if (evsel->core.idx >= pm->nr_events && add_new_events(pm))
		return -1;
	if (++pm->nr_samples % SAMPLES_BETWEEN_RELEASES == 0)
		release_file_pages(pm->session);

	site.thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!site.thread)
		return -ENOMEM;
	addr_location__init(&site.al);
	if (!thread__is_filtered(site.thread) &&
	    perfx_profileme_report__add_sample(pm->report, evsel->core.idx, sample->raw_data,
					       sample->raw_size, period_of(evsel, event, sample),
					       &site))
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

static int run_report(struct profileme_report *pm)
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
	if (add_new_events(pm))
		return -1;

	recording = recording_of(session);
	setup_pager();
	return perfx_profileme_report__print(pm->report, &recording, stdout) ? report_failed() : 0;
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

static int profileme_report(int argc, const char **argv)
{
	static const struct perfx_profileme_code_ops code_ops = { locate, describe, source };
	static const char * const usage[] = { "perf profileme report [<options>]", NULL };
	struct perf_data data = { .mode = PERF_DATA_MODE_READ };
	struct perfx_profileme_options chosen = {};
	struct profileme_report pm = {};
	bool stdio;
	const struct option options[] = {
		OPT_STRING('i', "input", &data.path, "file", "input file name"),
		OPT_BOOLEAN(0, "pc", &chosen.by_instruction,
			    "a row for each instruction, not for each function"),
		OPT_STRING('S', "symbol", &chosen.symbols, "name[,name...]",
			   "only these functions; * and ? match as in the shell"),
		OPT_STRING('n', "top", &chosen.top, "rows", "how many rows to show; 0 for all"),
		OPT_STRING('s', "sort", &chosen.sort, "key[,key...]",
			   "time, samples, mispredict, dtb, address, or another column"),
		OPT_BOOLEAN('j', "json", &chosen.json, "write JSON"),
		OPT_STRING('c', "comms", &symbol_conf.comm_list_str, "comm[,comm...]",
			   "only the samples of these commands"),
		OPT_STRING(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",
			   "only the samples of these processes"),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
		OPT_CALLBACK(0, "symfs", NULL, "directory",
			     "look for files with symbols relative to this directory",
			     symbol__config_symfs),
		OPT_STRING(0, "addr2line", &symbol_conf.addr2line_path, "path",
			   "addr2line binary to use for source lines"),
		OPT_BOOLEAN('f', "force", &data.force, "don't complain, do it"),
		OPT_BOOLEAN(0, "stdio", &stdio, "plain text: the only mode"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};
	int err;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options_msg(usage, options,
				       "Unexpected argument '%s'; a file follows -i.", argv[0]);
	if (symbol__validate_sym_arguments())
		return -1;
	if (!symbol_conf.addr2line_path)
		symbol_conf.addr2line_path = alpha_code__find_binutil("addr2line");
	symbol_conf.force = data.force;

	pm.report = perfx_profileme_report__new(&chosen, &code_ops);
	if (!pm.report)
		return report_failed();

	init_tool(&pm.tool);
	pm.session = perf_session__new(&data, &pm.tool);
	err = IS_ERR(pm.session) ? PTR_ERR(pm.session) : run_report(&pm);
	if (!IS_ERR(pm.session))
		perf_session__delete(pm.session);
	perfx_profileme_report__delete(pm.report);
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

	if (argc == 2 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help")))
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
	static const char * const subcommands[] = { "record", "report", NULL };
	static const char *usage[3] = {
		"perf profileme record [<perf record options>] [--] <command>",
		"perf profileme report [<options>]",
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
	usage_with_options_msg(usage, options, "Unknown subcommand '%s'.", argv[0]);
}
