// SPDX-License-Identifier: GPL-2.0
/* Reads a recording in bounded memory, and twice if its span must be known beforehand. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"
#include "util/session-pages.h"
#include "util/symbol.h"
#include "internal.h"

/* The session keeps all that it has decompressed. Here it queues copies, and so need not. */
static void release_decompressed(struct decomp_data *data, const char *event)
{
	while (data->decomp && data->decomp != data->decomp_last) {
		struct decomp *done = data->decomp;

		if (event >= done->data && event < done->data + done->size)
			return;
		data->decomp = done->next;
		munmap(done, done->mmap_len);
	}
}

static int process_finished_round(const struct perf_tool *tool, union perf_event *event,
				  struct ordered_events *oe)
{
	struct timeline_reader *reader = tool_reader(tool);
	int err = tool->ordered_events ? perf_event__process_finished_round(tool, event, oe) : 0;

	perf_session__release_before(reader->session, event, &reader->released);
	if (oe->copy_on_queue)
		release_decompressed(reader->session->active_decomp, (const char *)event);
	return err;
}

void timeline__init_tool(struct timeline_reader *reader)
{
	struct perf_tool *tool = &reader->tool;

	perf_tool__init(tool, /*ordered_events=*/!reader->only_measures);
	tool->ordering_requires_timestamps = true;
	tool->attr = perf_event__process_attr;
	tool->feature = perf_event__process_feature;
#ifdef HAVE_AUXTRACE_SUPPORT
	tool->auxtrace = perf_event__process_auxtrace;
#endif
	tool->finished_round = process_finished_round;
}

static void ignore_signal(int sig __maybe_unused)
{
}

/* Ctrl-C is how 'perf record -o - | perf timeline' is ended, and more records follow it. */
static void outlast_one_interrupt(struct perf_data *data)
{
	struct sigaction once = {
		.sa_handler = ignore_signal,
		.sa_flags = SA_RESETHAND | SA_RESTART,
	};
	struct stat st;

	if (!fstat(perf_data__fd(data), &st) && S_ISFIFO(st.st_mode))
		sigaction(SIGINT, &once, NULL);
}

/* Without a buffer, each record of a pipe takes two system calls. */
static void buffer_input(struct perf_data *data)
{
	FILE *stream = perf_data__is_pipe(data) ? fdopen(perf_data__fd(data), "r") : NULL;

	if (stream) {
		data->file.fptr = stream;
		perf_data__use_stdio(data) = true;
	}
}

int timeline__read(struct timeline_reader *reader, const char *input)
{
	struct perf_data data = {
		.path = input,
		.mode = PERF_DATA_MODE_READ,
		.force = reader->options->force,
	};
	struct itrace_synth_opts itrace_opts = { .dont_decode = true };
	struct perf_session *session = perf_session__new(&data, &reader->tool);
	int err;

	if (IS_ERR(session))
		return PTR_ERR(session);

	outlast_one_interrupt(&data);
	/* Tracing data is parsed from the descriptor, so the pass that draws has no buffer. */
	if (reader->only_measures)
		buffer_input(&data);
	reader->session = session;
	session->itrace_synth_opts = &itrace_opts;
	if (perf_header__has_feat(&session->header, HEADER_COMPRESSED))
		ordered_events__set_copy_on_queue(&session->ordered_events, true);
	err = symbol__init(&session->header.env) ?: zstd_init(&session->zstd_data, 0) ?:
	      perf_session__process_events(session);
	/* A recording may have no record that starts the drawing. */
	if (!err && !reader->only_measures)
		err = timeline__start(reader);
	zstd_fini(&session->zstd_data);
	perf_session__delete(session);
	return reader->status ?: err;
}

static int extend_span(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		       struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct perfx_timeline_interval time = { sample->time, sample->time };

	if (sample_is_timed(sample))
		perfx_timeline__extend_span(tool_reader(tool)->drawing, time);
	return 0;
}

static int extend_span_by_sample(const struct perf_tool *tool, union perf_event *event,
				 struct perf_sample *sample, struct evsel *evsel __maybe_unused,
				 struct machine *machine)
{
	return extend_span(tool, event, sample, machine);
}

PERF_SAMPLE_OP(measure_sample, extend_span_by_sample);

static int skip_tracing_data(struct perf_session *session, union perf_event *event)
{
	perf_data__skip_payload(session->data, event->tracing_data.size);
	return event->tracing_data.size;
}

PERF_SESSION_OP(measure_tracing_data, skip_tracing_data);

/* What can be read only once is copied to a file, which becomes standard input. */
static int make_rereadable(const char **input)
{
	struct perf_data data = { .is_pipe = true, .file.fd = STDIN_FILENO };
	struct stat st;

	if (strcmp(*input, "-")) {
		int fd;

		if (stat(*input, &st) || !S_ISFIFO(st.st_mode))
			return 0;
		fd = open(*input, O_RDONLY | O_CLOEXEC);
		if (fd < 0 || dup2(fd, STDIN_FILENO) < 0) {
			pr_err("Cannot read %s: %m\n", *input);
			return -EIO;
		}
		if (fd != STDIN_FILENO)
			close(fd);
		*input = "-";
	}
	return perf_data__make_seekable(&data);
}

/*
 * A header's range of times is often missing, and leaves out context switches. This pass neither
 * sorts nor resolves, and it is silent: the next one meets any fault again, and reports it.
 */
int timeline__measure_span(struct perfx_timeline *drawing, const struct timeline_options *options,
			   const char **input)
{
	struct timeline_reader reader = {
		.drawing = drawing,
		.options = options,
		.only_measures = true,
	};
	int err = make_rereadable(input), saved_verbose = verbose, saved_input = -1;
	off_t start = 0;

	if (err)
		return err;
	if (!strcmp(*input, "-")) {
		start = lseek(STDIN_FILENO, 0, SEEK_CUR);
		saved_input = dup(STDIN_FILENO);
	}

	timeline__init_tool(&reader);
	reader.tool.sample = measure_sample;
	reader.tool.context_switch = extend_span;
	reader.tool.tracing_data = measure_tracing_data;
	reader.tool.no_warn = true;
	verbose = -1;
	timeline__read(&reader, *input);
	verbose = saved_verbose;

	/* The session has closed its input. */
	if (!strcmp(*input, "-")) {
		if (dup2(saved_input, STDIN_FILENO) < 0 ||
		    lseek(STDIN_FILENO, start, SEEK_SET) < 0) {
			pr_err("Cannot read the input again: %m\n");
			err = -EIO;
		}
		close(saved_input);
	}
	return err;
}
