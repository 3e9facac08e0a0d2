// SPDX-License-Identifier: GPL-2.0
/* The pass that draws a recording: its start, the dispatch trace, and its end. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/header.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "util/vpa-dtl/vpa-dtl.h"
#include "internal.h"

/* A callback that returned the error would make perf report a bad record too. */
static int stop(struct timeline_reader *reader, int err)
{
	if (err && !reader->status) {
		reader->status = err;
		session_done = 1;
	}
	return reader->status;
}

/* Reports a failure of the library, and ends the pass. */
int timeline__check(struct timeline_reader *reader, int err)
{
	if (err && !reader->status)
		pr_err("perf timeline: %s\n", perfx_last_error());
	return stop(reader, err);
}

static int select_times(struct timeline_reader *reader, struct perfx_timeline_interval *times)
{
	struct perfx_timeline_interval span = perfx_timeline__span(reader->drawing);
	struct perf_time_interval *ranges;
	int size, nr, err;

	if (!reader->options->times)
		return 0;

	/* Percentages are of all that can be drawn. */
	if (reader->options->needs_span || strchr(reader->options->times, '%')) {
		evlist__set_first_sample_time(reader->session->evlist, span.start);
		evlist__set_last_sample_time(reader->session->evlist, span.end);
	}
	err = perf_time__parse_for_ranges(reader->options->times, reader->session, &ranges, &size,
					  &nr);
	if (!err) {
		*times = (struct perfx_timeline_interval){ ranges->start, ranges->end };
		free(ranges);
	}
	if (!err && nr == 1)
		return 0;
	pr_err("--time takes one range: seconds, as in 120.5,121, or percentages, as in 10%%-20%%.\n");
	return -EINVAL;
}

/* Called before each record that is drawn. By the first, a pipe has described its events. */
int timeline__start(struct timeline_reader *reader)
{
	struct perfx_timeline_interval times = {};

	if (reader->started || reader->status)
		return reader->status;

	reader->started = true;
	timeline__find_switches(reader);
	return stop(reader, select_times(reader, &times)) ?:
	       timeline__check(reader,
			       perfx_timeline__start(reader->drawing, times, reader->switches));
}

#ifdef HAVE_AUXTRACE_SUPPORT
static int start_dispatch_trace(struct perf_session *session, union perf_event *event)
{
	struct timeline_reader *reader = tool_reader(session->tool);
	bool cpus[PERFX_MAX_CPUS];
	struct perfx_dtl_request request = {
		.output = PERFX_DTL_OUTPUT_TIMELINE,
		.cpus = cpus,
		.timeline = reader->drawing,
	};

	if (event->auxtrace_info.type != PERF_AUXTRACE_VPA_DTL || reader->started)
		return 0;

	for (int cpu = 0; cpu < PERFX_MAX_CPUS; cpu++)
		cpus[cpu] = perfx_timeline__selects_cpu(reader->drawing, cpu);
	session->itrace_synth_opts->dont_decode = false;
	if (!stop(reader, vpa_dtl__open_announced(session, event, /*live=*/false) ?:
			  vpa_dtl__start(session, &request)))
		timeline__start(reader);
	return 0;
}

PERF_SESSION_OP(process_auxtrace_info, start_dispatch_trace);
#endif

int timeline__draw(struct perfx_timeline *drawing, const struct timeline_options *options)
{
	struct timeline_reader reader = { .drawing = drawing, .options = options };
	const char *input = options->input;
	int err = 0;

	if (options->needs_span || (options->times && strchr(options->times, '%')))
		err = timeline__measure_span(drawing, options, &input);
	if (err)
		return err;

	timeline__init_tool(&reader);
	timeline__take_records(&reader.tool);
	reader.tool.build_id = perf_event__process_build_id;
	reader.tool.event_update = perf_event__process_event_update;
	reader.tool.id_index = perf_event__process_id_index;
#ifdef HAVE_LIBTRACEEVENT
	reader.tool.tracing_data = perf_event__process_tracing_data;
#endif
#ifdef HAVE_AUXTRACE_SUPPORT
	reader.tool.auxtrace_info = process_auxtrace_info;
#endif
	/* A task runs on for a moment after its PERF_RECORD_EXIT. */
	symbol_conf.keep_exited_threads = true;
	err = timeline__read(&reader, input);
	if (err)
		return err;

	if (reader.untimed_samples)
		pr_warning("%" PRIu64 " samples have no time, and are left out.\n"
			   "perf record -T records it.\n",
			   reader.untimed_samples);
	err = perfx_timeline__finish(drawing);
	if (perfx_timeline__note(drawing))
		pr_warning("%s", perfx_timeline__note(drawing));
	return timeline__check(&reader, err);
}
