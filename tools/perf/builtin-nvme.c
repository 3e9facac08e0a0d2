// SPDX-License-Identifier: GPL-2.0
/* perf nvme: watches all NVMe drives in a table, or exports their figures for Prometheus. */
#include <string.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include <perfx/nvme/monitor.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/debug.h"

static void print_warning(const char *text)
{
	pr_warning("%s\n", text);
}

static bool abbreviates(const char *word, const char *command)
{
	return strlen(word) > 2 && strstarts(command, word);
}

int cmd_nvme(int argc, const char **argv)
{
	struct perfx_nvme_monitor_options opts = {
		.warn = print_warning,
		.interval_ms = PERFX_NVME_NO_INTERVAL,
	};
	const struct option options[] = {
		OPT_END()
	};
	/* These two share no OPT_PARENT(), because completion would not offer its options. */
	const struct option top_options[] = {
		OPT_UINTEGER('I', "interval", &opts.interval_ms,
			     "milliseconds between tables (default: 2000)"),
		OPT_UINTEGER('n', "interval-count", &opts.count, "stop after this many"),
		OPT_BOOLEAN(0, "ocp", &opts.ocp, "ask for the OCP log even if it is not listed"),
		OPT_STRING('s', "sort", &opts.sort, "column",
			   "sort by a column, such as temp, queue or w_ms (default: drive)"),
		OPT_BOOLEAN('r', "reverse", &opts.reverse, "reverse the order"),
		OPT_BOOLEAN('j', "json", &opts.json, "print a line of JSON for each interval"),
		OPT_BOOLEAN(0, "stdio", &opts.stdio, "print plain lines, even at a terminal"),
		OPT_BOOLEAN('w', "wide", &opts.wide, "do not cut plain lines to 100 columns"),
		OPT_END()
	};
	const struct option export_options[] = {
		OPT_UINTEGER('I', "interval", &opts.interval_ms,
			     "milliseconds between exports (default: export once)"),
		OPT_UINTEGER('n', "interval-count", &opts.count, "stop after this many"),
		OPT_BOOLEAN(0, "ocp", &opts.ocp, "ask for the OCP log even if it is not listed"),
		OPT_STRING('o', "output", &opts.output, "file", "replace this file atomically"),
		OPT_END()
	};
	static const char *const subcommands[] = { "top", "export", NULL };
	static const char *const top_usage[] = { "perf nvme top [<options>] [<drive>...]", NULL };
	static const char *const export_usage[] = {
		"perf nvme export [<options>] [<drive>...]", NULL
	};
	const char *usage[3] = { top_usage[0], export_usage[0], NULL };
	bool top;
	int err;

	argc = parse_options_subcommand(argc, argv, options, subcommands, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	if (!argc)
		usage_with_options(usage, options);
	top = abbreviates(argv[0], "top");
	if (!top && !abbreviates(argv[0], "export"))
		usage_with_options_msg(usage, options, "Unknown command '%s'", argv[0]);

	opts.nr_drives = parse_options(argc, argv, top ? top_options : export_options,
				       top ? top_usage : export_usage, 0);
	opts.drives = argv;
	opts.sysfs = sysfs__mountpoint() ?: "/sys";
	err = top ? perfx_nvme_top(&opts) : perfx_nvme_export(&opts);
	if (err)
		pr_err("%s\n", perfx_last_error());
	return err;
}
