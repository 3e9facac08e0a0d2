// SPDX-License-Identifier: GPL-2.0
/* A session's records, told to the trace. */
#include <inttypes.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/data.h"
#include "util/data-spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/tool.h"
#include "internal.h"

static void free_trace(struct perf_session *session);

static struct vpa_dtl *session_dtl(struct perf_session *session)
{
	if (!session->auxtrace || session->auxtrace->free != free_trace)
		return NULL;
	return container_of(session->auxtrace, struct vpa_dtl, auxtrace);
}

/* After any failure the trace is left alone. Being interrupted is no error. */
static int check(struct vpa_dtl *dtl, int err)
{
	if (!err)
		return 0;

	dtl->running = false;
	dtl->failed = true;
	if (vpa_dtl_trace__error(dtl->trace))
		pr_err("Dispatch trace: %s\n", vpa_dtl_trace__error(dtl->trace));
	return err == -EINTR && session_done() ? 0 : err;
}

/* The records that perf record makes up have no time, and tell nothing about a CPU. */
static bool is_timed(const struct perf_sample *sample)
{
	return sample->time && sample->time != -1ULL;
}

static int process_poll(struct vpa_dtl *dtl, union perf_event *event, struct perf_sample *sample)
{
	struct perf_session *session = dtl->session;
	u32 rounds = session->evlist->stats.nr_events[PERF_RECORD_FINISHED_ROUND];
	struct vpa_dtl_poll poll = {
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
		err = vpa_dtl_trace__end_round(dtl->trace, first_queued);
	}
	return err ?: vpa_dtl_trace__poll(dtl->trace, &poll);
}

static int process_record(struct vpa_dtl *dtl, union perf_event *event, struct perf_sample *sample)
{
	int err = 0;

	if (is_timed(sample)) {
		err = vpa_dtl_trace__advance(dtl->trace, sample->time);
		vpa_dtl_trace__saw_task(dtl->trace, sample->cpu, sample->time,
					vpa_dtl__task_after(dtl, event, sample));
	}

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		vpa_dtl_trace__forget_names(dtl->trace, sample->cpumode == PERF_RECORD_MISC_KERNEL);
		break;
	case PERF_RECORD_KSYMBOL:
		vpa_dtl_trace__forget_names(dtl->trace, /*kernel=*/true);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		vpa_dtl_trace__forget_names(dtl->trace, /*kernel=*/false);
		break;
	default:
		break;
	}
	return err;
}

static int process_event(struct perf_session *session, union perf_event *event,
			 struct perf_sample *sample, const struct perf_tool *tool __maybe_unused)
{
	struct vpa_dtl *dtl = session_dtl(session);
	int err = 0;

	if (dtl->running && event->header.type == PERF_RECORD_AUX)
		err = process_poll(dtl, event, sample);
	else if (dtl->running)
		err = process_record(dtl, event, sample);
	if (err)
		return check(dtl, err);

	return event->header.type == PERF_RECORD_SAMPLE && vpa_dtl__is_unreadable(dtl, sample);
}

bool vpa_dtl__preview_event(struct perf_session *session, union perf_event *event)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct perf_sample sample;

	if (!dtl || !dtl->running)
		return false;
	if (event->header.type == PERF_RECORD_AUX)
		return true;
	if (!vpa_dtl_trace__has_unseen_cpus(dtl->trace))
		return false;

	/* Parsing a sample of the other byte order changes it. */
	event = memdup(event, event->header.size);
	if (!event)
		return false;

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(session->evlist, event, &sample) && is_timed(&sample))
		vpa_dtl_trace__foresee_task(dtl->trace, sample.cpu,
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
	return check(dtl, vpa_dtl_trace__dump(dtl->trace, chunk->cpu, chunk->offset, chunk->size));
}

static int finish(struct vpa_dtl *dtl, bool gave_up)
{
	if (!dtl->running || session_done())
		return 0;

	dtl->running = false;
	return check(dtl, vpa_dtl_trace__finish(dtl->trace, gave_up));
}

static int flush_events(struct perf_session *session, const struct perf_tool *tool __maybe_unused)
{
	return finish(session_dtl(session), /*gave_up=*/false);
}

int vpa_dtl__salvage(struct perf_session *session, int err)
{
	struct vpa_dtl *dtl = session_dtl(session);

	/* These are how perf refuses a record that it cannot parse or does not know. */
	if (!dtl || !dtl->running || (err != -EINVAL && err != -EFAULT && err != -1))
		return err;

	/* This ends at the bad record, if it was queued. */
	ordered_events__flush(&session->ordered_events, OE_FLUSH__FINAL);
	return dtl->running ? finish(dtl, /*gave_up=*/true) : err;
}

bool vpa_dtl__pipe_is_spent(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	u64 sound_end;

	return dtl && vpa_dtl_trace__is_broken(dtl->trace, &sound_end) &&
	       (u64)lseek(perf_data__fd(session->data), 0, SEEK_CUR) >= sound_end;
}

/* Called once, when the session has no more records. */
static void free_events(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	const char *warning = dtl->failed ? NULL : vpa_dtl_trace__warning(dtl->trace);

	if (warning && !session->tool->no_warn) {
		fflush(stdout);
		ui__warning("%s", warning);
	}
}

static void free_trace(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);

	vpa_dtl_trace__close(dtl->trace);
	free(dtl->synth_event);
	free(dtl);
	session->auxtrace = NULL;
}

static bool evsel_is_auxtrace(struct perf_session *session, struct evsel *evsel)
{
	return evsel == session_dtl(session)->pmu_evsel;
}

int vpa_dtl__open(struct perf_session *session)
{
	struct vpa_dtl *dtl;

	if (session->auxtrace)
		return session_dtl(session) ? 0 : -EEXIST;

	dtl = zalloc(sizeof(*dtl));
	if (!dtl)
		return -ENOMEM;

	dtl->session = session;
	dtl->trace = vpa_dtl__open_input(dtl);
	if (!dtl->trace) {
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
	return 0;
}

int vpa_dtl__read_header(struct perf_session *session)
{
	return vpa_dtl__file_has_trace(session) ? vpa_dtl__open(session) : 0;
}

int vpa_dtl__start(struct perf_session *session, struct vpa_dtl_request *request)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct vpa_dtl_host host = vpa_dtl__host(dtl);
	int err = vpa_dtl__name_unknown_task(dtl);

	request->evidence = vpa_dtl__find_evidence(dtl);
	request->logged = dtl->pmu_evsel->core.attr.config;
	dtl->running = true;
	return check(dtl, err ?: vpa_dtl_trace__start(dtl->trace, &host, request));
}

int vpa_dtl__process_auxtrace_info(union perf_event *event, struct perf_session *session)
{
	struct itrace_synth_opts *opts = session->itrace_synth_opts;
	struct perf_record_auxtrace_info *info = &event->auxtrace_info;
	struct vpa_dtl_request request = {
		.output = dump_trace ? VPA_DTL_OUTPUT_DUMP : VPA_DTL_OUTPUT_SAMPLES,
		.out = stdout,
	};
	bool cpus[VPA_DTL_MAX_CPUS] = {};
	int cpu, err;

	if (info->header.size >= sizeof(*info) + VPA_DTL_AUXTRACE_PRIV_MAX * sizeof(u64))
		dump_printf("  PMU Type           %" PRIu64 "\n",
			    (u64)info->priv[VPA_DTL_PMU_TYPE]);
	if (!opts || opts->dont_decode)
		return 0;

	err = vpa_dtl__open(session);
	if (err || session_dtl(session)->running)
		return err;

	if (opts->cpu_bitmap) {
		for_each_set_bit(cpu, opts->cpu_bitmap, min(MAX_NR_CPUS, VPA_DTL_MAX_CPUS))
			cpus[cpu] = true;
		request.cpus = cpus;
	}
	if (opts->inject)
		vpa_dtl__widen_time_range(session);
	if (!dump_trace)
		err = vpa_dtl__synth_attr(session_dtl(session));
	return err ?: vpa_dtl__start(session, &request);
}

void vpa_dtl__widen_time_range(struct perf_session *session)
{
	struct vpa_dtl *dtl = session_dtl(session);
	struct evlist *evlist = session->evlist;
	struct vpa_dtl_interval range = { evlist->first_sample_time, evlist->last_sample_time };

	if (dtl && !vpa_dtl_trace__widen(dtl->trace, &range)) {
		evlist->first_sample_time = range.start;
		evlist->last_sample_time = range.end;
	}
}
