// SPDX-License-Identifier: GPL-2.0
/* perf timeline: draws the tasks, stolen time, events and counters of a recording on one axis. */
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <perfx/base/error.h>
#include <perfx/base/output-file.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/symbol.h"
#include "util/timeline/timeline.h"

static int report_failure(void)
{
	pr_err("perf timeline: %s\n", perfx_last_error());
	return -EINVAL;
}

static bool has_extension(const char *file, const char *extension)
{
	const char *dot = strrchr(file, '.');

	return dot && !strcasecmp(dot, extension);
}

/* A name such as steal.png promises what perf cannot write. */
static int choose_format(const char *output, bool json, enum perfx_timeline_format *format)
{
	const char *name = output ? strrchr(output, '/') ?: output : "";
	bool is_svg = has_extension(name, ".svg"), is_json = has_extension(name, ".json");

	*format = json || is_json ? PERFX_TIMELINE_JSON : PERFX_TIMELINE_SVG;
	if (json ? !is_svg : is_svg || is_json || !strchr(name, '.'))
		return 0;
	pr_err("-o takes a name that ends in .svg for a picture, or in .json for Perfetto; not '%s'%s.\n",
	       output, json ? " with --json" : "");
	return -EINVAL;
}

static int draw(struct perfx_timeline_request *request, const struct timeline_options *options)
{
	struct perfx_timeline *drawing = perfx_timeline__new(request);
	int err = drawing ? timeline__draw(drawing, options) : report_failure();

	perfx_timeline__delete(drawing);
	return err;
}

static int draw_to_file(struct perfx_timeline_request *request,
			const struct timeline_options *options, const char *output)
{
	struct perfx_output_file *file;
	int err;

	file = perfx_check_output(output, options->input) ? NULL : perfx_output_file__new(output);
	if (!file)
		return report_failure();

	request->out = perfx_output_file__stream(file);
	err = draw(request, options);
	if (!err && perfx_output_file__commit(file))
		err = report_failure();
	if (!err)
		pr_info("Wrote %s\n", output);
	perfx_output_file__delete(file);
	return err;
}

int cmd_timeline(int argc, const char **argv)
{
	struct perfx_timeline_request request = { .out = stdout, .width = 1200 };
	struct timeline_options reading = {};
	const char *output = NULL;
	bool json = false;
	const struct option options[] = {
		OPT_STRING('i', "input", &reading.input, "file",
			   "the recording; - for a pipe (default: perf.data)"),
		OPT_STRING('o', "output", &output, "file",
			   "NAME.svg for a picture, or NAME.json for Perfetto"),
		OPT_BOOLEAN(0, "json", &json, "write Trace Event JSON, whatever the name"),
		OPT_STRING(0, "time", &reading.times, "range",
			   "only these times, as in 120.5,121 or 10%-20%"),
		OPT_STRING('C', "cpu", &request.cpus, "cpus", "only these CPUs, as in 0,4-7"),
		OPT_STRING('p', "pid", &request.pids, "pid[,pid...]", "only these processes"),
		OPT_STRING('c', "comm", &request.comms, "comm[,comm...]",
			   "only the tasks of these names"),
		OPT_UINTEGER('w', "width", &request.width,
			     "width of the picture in pixels (default: 1200)"),
		OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "kallsyms pathname"),
		OPT_CALLBACK(0, "symfs", NULL, "directory",
			     "look for files with symbols relative to this directory",
			     symbol__config_symfs),
		OPT_BOOLEAN('f', "force", &reading.force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};
	static const char *const usage[] = { "perf timeline [<options>]", NULL };
	int err;

	if (parse_options(argc, argv, options, usage, 0))
		usage_with_options_msg(usage, options, "Unexpected '%s': -i names the recording",
				       argv[0]);

	if (!reading.input)
		reading.input = perf_data__stdin_is_pipe() ? "-" : "perf.data";
	if (!output && isatty(STDOUT_FILENO))
		output = json ? "timeline.json" : "timeline.svg";
	if (output && !strcmp(output, "-"))
		output = NULL;
	err = choose_format(output, json, &request.format) ?: symbol__validate_sym_arguments();
	if (err)
		return err;

	reading.needs_span = request.format == PERFX_TIMELINE_SVG;
	return output ? draw_to_file(&request, &reading, output) : draw(&request, &reading);
}
