// SPDX-License-Identifier: GPL-2.0
/* The auxtrace callbacks, which pass a session's records on to the library. */
#include <inttypes.h>
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/task-records.h"
#include "util/tool.h"
#include "internal.h"

static void free_trace(struct perf_session *session);

static struct vpa_dtl *session_dtl(struct perf_session *session)
{
	if (!session->auxtrace || session->auxtrace->free != free_trace)
		return NULL;
	return container_of(session->auxtrace, struct vpa_dtl, auxtrace);
}

/* Reports a failure of the library, and ends the pass. It is no error if the user has ended it. */
static int check(struct vpa_dtl *dtl, int err)
{
	if (!err)
		return 0;

	dtl->running = false;
	if (err == -ECANCELED && dtl->has_own_output) {
		session_done = 1;
		return 0;
	}
	dtl->failed = true;
	if (*perfx_last_error())
		pr_err("Dispatch trace: %s\n", perfx_last_error());
	return err == -EINTR && session_done() ? 0 : err;
}

/* Adds the next piece of the pipe to its copy. */
static int read_more(struct vpa_dtl *dtl)
{
	u64 position = perf_data__position(dtl->session->data);
	int err = perfx_dtl_trace__wait(dtl->trace, perf_data_spool__pipe_fd(dtl->spool));
	ssize_t size;

	if (err)
		return check(dtl, err);

	perf_data_spool__release(dtl->spool, perfx_dtl_trace__release(dtl->trace, position));
	size = perf_data_spool__fill(dtl->spool);
	if (size >= 0)
		return check(dtl, perfx_dtl_trace__grow(dtl->trace, /*ended=*/!size));

	dtl->running = false;
	dtl->failed = true;
	return size;
}

/* @time is as for perfx_dtl_trace__lacks(). */
static int read_until(struct vpa_dtl *dtl, u64 time)
{
	int err = 0;

	while (dtl->spool && !err && !session_done() && perfx_dtl_trace__lacks(dtl->trace, time))
		err = read_more(dtl);
	return err;
}

/* A drive's reading names a CPU, but does not tell what was running there. */
static bool names_task(struct vpa_dtl *dtl, union perf_event *event, struct perf_sample *sample)
{
	struct evsel *evsel;

	if (event->header.type != PERF_RECORD_SAMPLE || sample->tid != -1U)
		return true;
	evsel = evlist__id2evsel(dtl->session->evlist, sample->id);
	return !evsel || !evsel__is_machine_wide(evsel);
}

static int process_poll(struct vpa_dtl *dtl, union perf_event *event, struct perf_sample *sample)
{
	struct perf_session *session = dtl->session;
	u32 rounds = evlist__stats(session->evlist)->nr_events[PERF_RECORD_FINISHED_ROUND];
	struct perfx_dtl_poll poll = {
		.time = sample->time,
		.offset = event->aux.aux_offset,
		.size = event->aux.aux_size,
		.task = { sample->pid, sample->tid },
		.cpu = sample->cpu,
	};
	int err = 0;

	if (rounds != dtl->rounds) {
		u64 first_queued = ordered_events__first_time(&session->ordered_events);

		dtl->rounds = rounds;
		err = perfx_dtl_trace__end_round(dtl->trace, first_queued);
	}
	return err ?: perfx_dtl_trace__poll(dtl->trace, &poll);
}

static int process_record(struct vpa_dtl *dtl, union perf_event *event, struct perf_sample *sample)
{
	bool has_task = sample_is_timed(sample) && names_task(dtl, event, sample);
	/* perf record starts its command only after it has enabled the events. */
	bool after_start = event->header.type == PERF_RECORD_SAMPLE ||
			   (event->header.type == PERF_RECORD_COMM &&
			    (event->header.misc & PERF_RECORD_MISC_COMM_EXEC));
	int err = 0;

	if (has_task)
		perfx_dtl_trace__note_record(dtl->trace, sample->time, after_start);
	if (sample_is_timed(sample))
		err = perfx_dtl_trace__advance(dtl->trace, sample->time);
	if (has_task)
		perfx_dtl_trace__set_current_task(dtl->trace, sample->cpu, sample->time,
						  vpa_dtl__task_after(dtl, event, sample));

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		perfx_dtl_trace__invalidate_names(dtl->trace,
						  sample->cpumode == PERF_RECORD_MISC_KERNEL);
		break;
	case PERF_RECORD_LOST:
		perfx_dtl_trace__note_loss(dtl->trace);
		break;
	case PERF_RECORD_KSYMBOL:
		perfx_dtl_trace__invalidate_names(dtl->trace, /*kernel=*/true);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		perfx_dtl_trace__invalidate_names(dtl->trace, /*kernel=*/false);
		break;
	default:
		break;
	}
	return err;
}

static bool is_first_queued(struct perf_session *session, const union perf_event *event)
{
	struct list_head *queue = &session->ordered_events.events;

	return !list_empty(queue) &&
	       list_first_entry(queue, struct ordered_event, list)->event == event;
}

static int process_event(struct perf_session *session, union perf_event *event,
			 struct perf_sample *sample, const struct perf_tool *tool __maybe_unused)
{
	struct vpa_dtl *dtl = session_dtl(session);
	int err = 0;

	dtl->tools_sample = NULL;
	if (dtl->running && event->header.type == PERF_RECORD_AUX)
		return check(dtl, process_poll(dtl, event, sample));

	if (dtl->running && sample_is_timed(sample))
		err = read_until(dtl, sample->time);
	if (!err && dtl->running)
		err = check(dtl, process_record(dtl, event, sample));
	if (err || event->header.type != PERF_RECORD_SAMPLE)
		return err;

	dtl->tools_sample = event;
	dtl->sample_was_queued = is_first_queued(session, event);
	return vpa_dtl__is_unreadable(dtl, sample);
}

bool vpa_dtl__preview_event(struct perf_session *session, union perf_event *event)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct perf_sample sample;

	if (!dtl || !dtl->running)
		return false;
	dtl->tools_sample = NULL;
	if (event->header.type == PERF_RECORD_AUX)
		return true;
	if (!perfx_dtl_trace__needs_initial_tasks(dtl->trace))
		return false;

	/* A copy is parsed, since parsing changes a sample of the other byte order. */
	event = memdup(event, event->header.size);
	if (!event)
		return false;

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(session->evlist, event, &sample) && sample_is_timed(&sample) &&
	    names_task(dtl, event, &sample))
		perfx_dtl_trace__set_initial_task(dtl->trace, sample.cpu,
						  vpa_dtl__task_before(event, &sample));
	perf_sample__exit(&sample);
	free(event);
	return false;
}

static int process_auxtrace_event(struct perf_session *session, union perf_event *event,
				  const struct perf_tool *tool __maybe_unused)
{
	struct perf_record_auxtrace *chunk = &event->auxtrace;
	struct vpa_dtl *dtl = session_dtl(session);

	perf_data__skip_payload(session->data, chunk->size);
	vpa_dtl__release_input(dtl, event);
	if (!dtl->running)
		return 0;
	return check(dtl,
		     perfx_dtl_trace__dump(dtl->trace, chunk->cpu, chunk->offset, chunk->size));
}

static int finish(struct vpa_dtl *dtl, bool aborted)
{
	int err = dtl->running ? read_until(dtl, UINT64_MAX) : dtl->pipe_error;

	if (err || !dtl->running || session_done())
		return err;

	dtl->running = false;
	return check(dtl, perfx_dtl_trace__finish(dtl->trace, aborted));
}

static int flush_events(struct perf_session *session, const struct perf_tool *tool __maybe_unused)
{
	return finish(session_dtl(session), /*aborted=*/false);
}

/* A record stays in the queue until it has been handled without a failure. */
static bool tool_has_failed(struct vpa_dtl *dtl)
{
	return dtl->tools_sample &&
	       (!dtl->sample_was_queued || is_first_queued(dtl->session, dtl->tools_sample));
}

int vpa_dtl__salvage(struct perf_session *session, int err)
{
	struct vpa_dtl *dtl = session_dtl(session);

	/* perf refuses a record that it cannot parse or does not know with one of these errors. */
	if (!dtl || !dtl->running || (err != -EINVAL && err != -EFAULT && err != -1))
		return err;
	/* So may the tool or a dlfilter refuse a sample, and that is no damage. */
	if (tool_has_failed(dtl))
		return err;

	/* The flush stops at the invalid record, if that was queued. */
	ordered_events__flush(&session->ordered_events, OE_FLUSH__FINAL);
	return dtl->running && !tool_has_failed(dtl) ? finish(dtl, /*aborted=*/true) : err;
}

bool vpa_dtl__pipe_at_valid_end(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	const struct perfx_dtl_recovery *recovery;

	if (!dtl)
		return false;
	recovery = perfx_dtl_trace__recovery(dtl->trace);
	while (perfx_dtl_trace__lacks(dtl->trace, UINT64_MAX) &&
	       perf_data__position(session->data) >= recovery->valid_end) {
		u64 first_queued = ordered_events__first_time(&session->ordered_events);

		if (!dtl->running)
			return true;
		dtl->pipe_error = check(dtl, perfx_dtl_trace__catch_up(dtl->trace, first_queued));
		if (dtl->running)
			dtl->pipe_error = read_more(dtl);
	}
	return recovery->is_needed && perf_data__position(session->data) >= recovery->valid_end;
}

/* Called once, when the session has no more records. */
static void free_events(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	const char *warning = dtl->failed ? NULL : perfx_dtl_trace__warning(dtl->trace);

	if (warning && !session->tool->no_warn) {
		fflush(stdout);
		ui__warning("%s", warning);
	}
}

static void free_trace(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);

	perfx_dtl_trace__delete(dtl->trace);
	perf_data_spool__delete(dtl->spool);
	free(dtl->synth_event);
	free(dtl);
	session->auxtrace = NULL;
}

static bool evsel_is_auxtrace(struct perf_session *session, struct evsel *evsel)
{
	return evsel == session_dtl(session)->pmu_evsel;
}

/* With this, perf script -F tod works. The records' clock has no id. */
static void set_wall_clock(struct vpa_dtl *dtl)
{
	struct perf_env *env = &dtl->session->header.env;
	uint64_t time, wall_time;

	if (dtl->pmu_evsel->core.attr.use_clockid ||
	    !perfx_dtl_trace__wall_clock(dtl->trace, &time, &wall_time))
		return;

	env->clock.clockid = -1;
	env->clock.clockid_ns = time;
	env->clock.tod_ns = wall_time;
	env->clock.enabled = true;
}

int vpa_dtl__open_announced(struct perf_session *session, union perf_event *event, bool live)
{
	struct vpa_dtl *dtl;
	int err;

	if (session->auxtrace)
		return session_dtl(session) ? 0 : -EEXIST;

	dtl = zalloc(sizeof(*dtl));
	if (!dtl)
		return -ENOMEM;

	dtl->session = session;
	dtl->trace = vpa_dtl__open_input(dtl, event, live);
	if (!dtl->trace) {
		perf_data_spool__delete(dtl->spool);
		free(dtl);
		return -EIO;
	}

	dtl->auxtrace = (struct auxtrace) {
		.process_event = process_event,
		.process_auxtrace_event = process_auxtrace_event,
		.flush_events = flush_events,
		.free_events = free_events,
		.free = free_trace,
		.evsel_is_auxtrace = evsel_is_auxtrace,
	};
	session->auxtrace = &dtl->auxtrace;
	/* A task runs on for a moment after its PERF_RECORD_EXIT. */
	symbol_conf.keep_exited_threads = true;
	err = read_until(dtl, 0);
	set_wall_clock(dtl);
	return err;
}

int vpa_dtl__read_header(struct perf_session *session)
{
	if (!vpa_dtl__file_has_trace(session))
		return 0;
	return vpa_dtl__open_announced(session, NULL, /*live=*/false);
}

int vpa_dtl__start(struct perf_session *session, struct perfx_dtl_request *request)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct perfx_dtl_callbacks callbacks = vpa_dtl__callbacks(dtl);
	int err = vpa_dtl__name_unknown_task(dtl) ?: vpa_dtl__add_traced_cpus(dtl);

	if (err)
		return err;

	request->tracking = vpa_dtl__find_tracking(dtl);
	request->event_config = dtl->pmu_evsel->core.attr.config;
	vpa_dtl__describe_machine(dtl, &request->view);
	dtl->has_own_output = request->output != PERFX_DTL_OUTPUT_SAMPLES;
	dtl->running = true;
	return check(dtl, perfx_dtl_trace__start(dtl->trace, &callbacks, request));
}

int vpa_dtl__process_auxtrace_info(union perf_event *event, struct perf_session *session)
{
	struct itrace_synth_opts *opts = session->itrace_synth_opts;
	struct perf_record_auxtrace_info *info = &event->auxtrace_info;
	struct perfx_dtl_request request = {
		.output = dump_trace ? PERFX_DTL_OUTPUT_DUMP : PERFX_DTL_OUTPUT_SAMPLES,
		.out = stdout,
	};
	bool cpus[PERFX_MAX_CPUS] = {};
	int cpu, err;

	if (info->header.size >= sizeof(*info) + sizeof(u64))
		dump_printf("  PMU Type           %" PRIu64 "\n",
			    (u64)info->priv[PERFX_DTL_INFO_PMU_TYPE]);
	if (!opts || opts->dont_decode)
		return 0;

	err = vpa_dtl__open_announced(session, event, /*live=*/!dump_trace);
	if (err || session_dtl(session)->running)
		return err;

	if (opts->cpu_bitmap) {
		for_each_set_bit(cpu, opts->cpu_bitmap, min(MAX_NR_CPUS, PERFX_MAX_CPUS))
			cpus[cpu] = true;
		request.cpus = cpus;
	}
	if (!dump_trace)
		err = vpa_dtl__synth_attr(session_dtl(session));
	return err ?: vpa_dtl__start(session, &request);
}

void vpa_dtl__widen_time_range(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct evlist *evlist = session->evlist;
	struct perfx_dtl_interval range = {
		evlist__first_sample_time(evlist), evlist__last_sample_time(evlist)
	};

	if (dtl && !read_until(dtl, UINT64_MAX) &&
	    !perfx_dtl_trace__extend_time_range(dtl->trace, &range)) {
		evlist__set_first_sample_time(evlist, range.start);
		evlist__set_last_sample_time(evlist, range.end);
	}
}

int vpa_dtl__convert_times(struct perf_session *session, const char **times)
{
	struct vpa_dtl *dtl = session_dtl(session);

	if (!dtl || !*times || !strchr(*times, ':'))
		return 0;

	*times = perfx_dtl_trace__convert_times(dtl->trace, *times);
	if (!*times)
		pr_err("--time: %s\n", perfx_last_error());
	return *times ? 0 : -EINVAL;
}
