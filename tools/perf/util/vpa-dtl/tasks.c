// SPDX-License-Identifier: GPL-2.0
/* Looks up tasks and symbols for the library, and finds the running task in other records. */
#include "util/addr_location.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/task-records.h"
#include "util/thread.h"
#include "internal.h"

static struct thread *get_thread(struct vpa_dtl *dtl, struct perfx_dtl_task task)
{
	return machine__findnew_thread(&dtl->session->machines.host, task.pid, task.tid);
}

static bool is_mapped(void *context, struct perfx_dtl_task task, uint64_t ip)
{
	struct thread *thread = get_thread(context, task);
	struct map *map = thread && thread__maps(thread) ? maps__find(thread__maps(thread), ip) :
							   NULL;
	bool found = map;

	map__put(map);
	thread__put(thread);
	return found;
}

/* The machine keeps its threads and objects, and so these names, until the next record. */
static const char *comm(void *context, struct perfx_dtl_task task)
{
	struct thread *thread = get_thread(context, task);
	const char *name = thread ? thread__comm_str(thread) : NULL;

	thread__put(thread);
	return name;
}

static struct perfx_dtl_symbol locate(void *context, struct perfx_dtl_task task, uint64_t ip,
				      bool user_mode)
{
	u8 cpumode = user_mode ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
	struct thread *thread = get_thread(context, task);
	struct perfx_dtl_symbol found = {};
	struct addr_location al;

	addr_location__init(&al);
	if (thread && thread__find_symbol(thread, cpumode, ip, &al)) {
		found.symbol = al.sym->name;
		found.start = ip - (al.addr - al.sym->start);
		found.end = ip + (al.sym->end - al.addr);
	}
	if (al.map)
		found.object = dso__short_name(map__dso(al.map));
	addr_location__exit(&al);
	thread__put(thread);
	return found;
}

struct perfx_dtl_callbacks vpa_dtl__callbacks(struct vpa_dtl *dtl)
{
	return (struct perfx_dtl_callbacks) {
		.context = dtl,
		.is_mapped = is_mapped,
		.comm = comm,
		.locate = locate,
		.deliver = vpa_dtl__deliver,
	};
}

int vpa_dtl__name_unknown_task(struct vpa_dtl *dtl)
{
	struct thread *thread = get_thread(dtl, (struct perfx_dtl_task){ -1, -1 });
	int err = thread ? thread__set_comm(thread, "[unknown]", 0) : -ENOMEM;

	thread__put(thread);
	return err;
}

#ifdef HAVE_LIBTRACEEVENT
static struct perfx_dtl_task switched_to(struct vpa_dtl *dtl, struct perf_sample *sample)
{
	struct tep_format_field *field = evsel__field(dtl->switch_evsel, "next_pid");
	struct perfx_dtl_task task = { -1, -1 };
	struct thread *thread;

	if (field->offset < 0 || (u64)field->offset + field->size > sample->raw_size)
		return task;

	task.tid = format_field__intval(field, sample, dtl->switch_evsel->needs_swap);
	thread = machine__find_thread(&dtl->session->machines.host, -1, task.tid);
	if (thread)
		task.pid = thread__pid(thread);
	thread__put(thread);
	return task;
}
#else
static struct perfx_dtl_task switched_to(struct vpa_dtl *dtl __maybe_unused,
					 struct perf_sample *sample __maybe_unused)
{
	return (struct perfx_dtl_task){ -1, -1 };
}
#endif

enum perfx_dtl_tracking vpa_dtl__find_tracking(struct vpa_dtl *dtl)
{
	bool switches = false;
	struct evsel *evsel;

	if (!dtl->session->tool->ordered_events)
		return PERFX_DTL_TRACKING_NONE;

	evlist__for_each_entry(dtl->session->evlist, evsel) {
		if (!(evsel->core.attr.sample_type & PERF_SAMPLE_CPU))
			continue;
		if (evsel__samples_every_switch(evsel))
			dtl->switch_evsel = evsel;
		switches |= evsel->core.attr.context_switch;
	}
	return switches || dtl->switch_evsel ? PERFX_DTL_TRACKING_SWITCHES :
					       PERFX_DTL_TRACKING_SAMPLED;
}

/* A switch has two records, one from each task, and each names the other task too. */
static struct perfx_dtl_task task_beside(const union perf_event *event,
					 const struct perf_sample *sample, bool after)
{
	bool out = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (event->header.type == PERF_RECORD_SWITCH_CPU_WIDE && out == after)
		return (struct perfx_dtl_task){ event->context_switch.next_prev_pid,
						event->context_switch.next_prev_tid };
	return (struct perfx_dtl_task){ sample->pid, sample->tid };
}

struct perfx_dtl_task vpa_dtl__task_before(const union perf_event *event,
					   const struct perf_sample *sample)
{
	return task_beside(event, sample, false);
}

struct perfx_dtl_task vpa_dtl__task_after(struct vpa_dtl *dtl, const union perf_event *event,
					  struct perf_sample *sample)
{
	if (event->header.type == PERF_RECORD_SAMPLE && dtl->switch_evsel &&
	    evlist__id2evsel(dtl->session->evlist, sample->id) == dtl->switch_evsel)
		return switched_to(dtl, sample);
	return task_beside(event, sample, true);
}
