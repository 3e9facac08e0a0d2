// SPDX-License-Identifier: GPL-2.0
/* The synthesized event "vpa-dtl": one sample for each entry. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/tool.h"
#include "internal.h"

#define SYNTH_ID_OFFSET 1000000000
#define SYNTH_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
/* In a record, raw data and its 32-bit size must fill whole words. */
#define PADDED_ENTRY_SIZE (PERFX_DTL_ENTRY_SIZE + sizeof(u32))

static int forward_name(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample __maybe_unused,
			struct machine *machine __maybe_unused)
{
	struct evlist *unused = NULL;

	return tool->event_update(tool, event, &unused);
}

int vpa_dtl__synth_attr(struct vpa_dtl *dtl)
{
	struct perf_session *session = dtl->session;
	const struct perf_evsel *pmu = &dtl->pmu_evsel->core;
	bool inject = session->itrace_synth_opts->inject;
	u64 id = (pmu->ids ? pmu->id[0] : 0) + SYNTH_ID_OFFSET;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SYNTH,
		.config = PERF_SYNTH_POWERPC_VPA_DTL,
		.sample_period = 1,
		.sample_type = (pmu->attr.sample_type & PERF_SAMPLE_MASK) | SYNTH_SAMPLE_TYPE |
			       (inject ? PERF_SAMPLE_RAW : 0),
		.sample_id_all = pmu->attr.sample_id_all,
		.read_format = pmu->attr.read_format,
	};
	int err = perf_session__deliver_synth_attr_event(session, &attr, id);

	if (err)
		return err;

	dtl->synth_evsel = evlist__last(session->evlist);
	if (dtl->synth_evsel->core.attr.type != PERF_TYPE_SYNTH)
		return -EINVAL;

	free(dtl->synth_evsel->name);
	dtl->synth_evsel->name = strdup("vpa-dtl");
	dtl->synth_event = zalloc(PERF_SAMPLE_MAX_SIZE);
	if (!dtl->synth_evsel->name || !dtl->synth_event)
		return -ENOMEM;
	dtl->synth_event->header.type = PERF_RECORD_SAMPLE;
	dtl->synth_event->header.size = sizeof(struct perf_event_header);

	/* A pipe has no header to carry the name. */
	if (inject)
		err = perf_event__synthesize_event_update_name(session->tool, dtl->synth_evsel,
							       forward_name);
	return err;
}

static int fill_record(struct vpa_dtl *dtl, struct perf_sample sample)
{
	u64 type = dtl->synth_evsel->core.attr.sample_type;
	u8 padded[PADDED_ENTRY_SIZE] = {};

	sample.raw_data = memcpy(padded, sample.raw_data, PERFX_DTL_ENTRY_SIZE);
	sample.raw_size = sizeof(padded);
	dtl->synth_event->header.size = sample__event_size(&sample, type);
	return sample__synthesize(&sample, type, dtl->synth_event);
}

/* perf inject writes these two times to the header. */
static void include_time(struct evlist *evlist, u64 time)
{
	if (!evlist__first_sample_time(evlist) || time < evlist__first_sample_time(evlist))
		evlist__set_first_sample_time(evlist, time);
	if (time > evlist__last_sample_time(evlist))
		evlist__set_last_sample_time(evlist, time);
}

int vpa_dtl__deliver(void *context, const struct perfx_dtl_sample *entry)
{
	struct vpa_dtl *dtl = context;
	struct perf_session *session = dtl->session;
	u8 cpumode = entry->user_mode ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
	struct perf_sample sample = {
		.ip = entry->ip,
		.pid = entry->task.pid,
		.tid = entry->task.tid,
		.time = entry->time,
		.id = dtl->synth_evsel->core.id[0],
		.stream_id = dtl->synth_evsel->core.id[0],
		.period = 1,
		.cpu = entry->cpu,
		.cpumode = cpumode,
		.misc = cpumode,
		.raw_data = (void *)entry->entry,
		.raw_size = PERFX_DTL_ENTRY_SIZE,
	};
	int err = 0;

	if (session_done())
		return -EINTR;

	dtl->synth_event->header.misc = cpumode;
	if (session->itrace_synth_opts->inject) {
		include_time(session->evlist, entry->time);
		err = fill_record(dtl, sample);
	}
	/* The tool is called directly, to save the session's lookup of the event and machine. */
	events_stats__inc(evlist__stats(session->evlist), PERF_RECORD_SAMPLE);
	err = err ?: perf_tool__deliver_sample(session->tool, dtl->synth_event, &sample,
					       dtl->synth_evsel, &session->machines.host);
	perf_sample__exit(&sample);
	return err;
}
