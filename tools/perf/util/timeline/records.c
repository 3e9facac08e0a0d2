// SPDX-License-Identifier: GPL-2.0
/* The tool's callbacks for the kernel's records, which come in time order. */
#include <string.h>

#include "util/addr_location.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/pmu.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/trace-event.h"
#include "internal.h"

/* The machine keeps its threads, and so this name, until the next record. */
static struct perfx_timeline_task find_task(struct machine *machine, pid_t pid, pid_t tid)
{
	struct thread *thread = tid != -1 ? machine__findnew_thread(machine, pid, tid) : NULL;
	struct perfx_timeline_task task = { pid, tid, NULL };

	if (thread) {
		task.pid = thread__pid(thread);
		task.comm = thread__comm_str(thread);
	}
	thread__put(thread);
	return task;
}

static struct perfx_timeline_record make_record(struct machine *machine,
						const struct perf_sample *sample,
						pid_t pid, pid_t tid)
{
	return (struct perfx_timeline_record) {
		.time = sample->time,
		.cpu = sample->cpu < PERFX_MAX_CPUS ? (s32)sample->cpu : -1,
		.task = find_task(machine, pid, tid),
	};
}

#ifdef HAVE_LIBTRACEEVENT
static bool has_field(const struct perf_sample *sample, const struct tep_format_field *field)
{
	return field->offset >= 0 && field->size > 0 &&
	       (u64)field->offset + field->size <= sample->raw_size;
}

/* The tracepoint also names a task that no other record does, or that has exited. */
static struct perfx_timeline_task switched_task(struct timeline_reader *reader,
						struct machine *machine, struct perf_sample *sample,
						struct tep_format_field *pid,
						struct tep_format_field *comm)
{
	struct perfx_timeline_task task = { -1, -1, NULL };
	const char *name;

	if (!has_field(sample, pid) || !has_field(sample, comm))
		return task;
	task = find_task(machine, -1, format_field__intval(pid, sample,
							   reader->switch_evsel->needs_swap));
	name = sample->raw_data + comm->offset;
	if ((!task.comm || task.comm[0] == ':') && memchr(name, 0, comm->size))
		task.comm = name;
	return task;
}

static int add_traced_switch(struct timeline_reader *reader, struct machine *machine,
			     struct perf_sample *sample, struct perfx_timeline_record *record)
{
	struct perfx_timeline_task next = switched_task(reader, machine, sample, reader->next_pid,
							reader->next_comm);

	if (!record->task.comm || record->task.comm[0] == ':')
		record->task = switched_task(reader, machine, sample, reader->prev_pid,
					     reader->prev_comm);
	return perfx_timeline__add_switch(reader->drawing, record, &next);
}
#else
static int add_traced_switch(struct timeline_reader *reader __maybe_unused,
			     struct machine *machine __maybe_unused,
			     struct perf_sample *sample __maybe_unused,
			     struct perfx_timeline_record *record __maybe_unused)
{
	return 0;
}
#endif

static void locate(struct machine *machine, struct perf_sample *sample,
		   struct perfx_timeline_sample *details)
{
	struct thread *thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	struct addr_location al;

	addr_location__init(&al);
	if (thread && thread__find_symbol(thread, sample->cpumode, sample->ip, &al))
		details->symbol = al.sym->name;
	if (al.map)
		details->object = dso__short_name(map__dso(al.map));
	addr_location__exit(&al);
	thread__put(thread);
}

/* perf delivers a sample that reads a group once for each event that has advanced. */
static int add_sample(struct timeline_reader *reader, union perf_event *event,
		      struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct perfx_timeline_sample details = {
		.period = sample->period,
		.ip = sample->ip,
		.raw = sample->raw_data,
		.raw_size = sample->raw_data ? sample->raw_size : 0,
	};
	int number = timeline__event_number(reader, evsel), err = 0;
	struct perfx_timeline_record record;

	if (number < 0)
		return number;
	if (evsel__is_machine_wide(evsel))
		return perfx_timeline__add_reading(reader->drawing, number, sample->time,
						   sample->period);

	record = make_record(machine, sample, sample->pid, sample->tid);
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ) {
		struct evlist *evlist = reader->session->evlist;
		struct evsel *sampler = evlist__event2evsel(evlist, event) ?: evsel;
		struct perfx_timeline_count count = {
			.event = number,
			.sampler = sampler->core.idx,
			.period = sample->period,
			.cpu_wide = !timeline__is_per_thread(reader, sample->id),
		};

		err = perfx_timeline__add_count(reader->drawing, &record, &count);
		if (err || sampler != evsel)
			return err;
	}

	if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT &&
	    perfx_timeline__shows_details(reader->drawing, &record))
		locate(machine, sample, &details);
	err = perfx_timeline__add_sample(reader->drawing, number, &record, &details);
	if (!err && evsel == reader->switch_evsel)
		err = add_traced_switch(reader, machine, sample, &record);
	return err;
}

static int take_sample(const struct perf_tool *tool, union perf_event *event,
		       struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct timeline_reader *reader = tool_reader(tool);

	if (!sample_is_timed(sample))
		reader->untimed_samples++;
	else if (!timeline__start(reader))
		timeline__check(reader, add_sample(reader, event, sample, evsel, machine));
	return 0;
}

PERF_SAMPLE_OP(process_sample, take_sample);

static int add_change(const struct perf_tool *tool, struct perf_sample *sample,
		      struct machine *machine, pid_t pid, pid_t tid,
		      enum perfx_timeline_change change)
{
	struct timeline_reader *reader = tool_reader(tool);
	struct perfx_timeline_record record;

	if (sample_is_timed(sample) && !timeline__start(reader)) {
		record = make_record(machine, sample, pid, tid);
		timeline__check(reader,
				perfx_timeline__add_change(reader->drawing, &record, change));
	}
	return 0;
}

static int process_switch(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	bool out = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct timeline_reader *reader = tool_reader(tool);
	struct perfx_timeline_task own, other;
	struct perfx_timeline_record record;

	if (!sample_is_timed(sample) || timeline__start(reader))
		return 0;
	if (reader->switches != PERFX_TIMELINE_SWITCHES_OF_CPUS)
		return add_change(tool, sample, machine, sample->pid, sample->tid,
				  out ? PERFX_TIMELINE_SWITCH_OUT : PERFX_TIMELINE_SWITCH_IN);
	if (event->header.type != PERF_RECORD_SWITCH_CPU_WIDE)
		return 0;

	record = make_record(machine, sample, sample->pid, sample->tid);
	own = record.task;
	other = find_task(machine, event->context_switch.next_prev_pid,
			  event->context_switch.next_prev_tid);
	record.task = out ? own : other;
	timeline__check(reader,
			perfx_timeline__add_switch(reader->drawing, &record, out ? &other : &own));
	return 0;
}

static int process_comm(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	bool exec = event->header.misc & PERF_RECORD_MISC_COMM_EXEC;

	return perf_event__process_comm(tool, event, sample, machine) ?:
	       add_change(tool, sample, machine, event->comm.pid, event->comm.tid,
			  exec ? PERFX_TIMELINE_EXEC : PERFX_TIMELINE_RENAME);
}

static int process_fork(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	return perf_event__process_fork(tool, event, sample, machine) ?:
	       add_change(tool, sample, machine, event->fork.pid, event->fork.tid,
			  PERFX_TIMELINE_FORK);
}

static int process_exit(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	return add_change(tool, sample, machine, event->fork.pid, event->fork.tid,
			  PERFX_TIMELINE_EXIT) ?:
	       perf_event__process_exit(tool, event, sample, machine);
}

static int process_lost(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			struct perf_sample *sample, struct machine *machine)
{
	return add_change(tool, sample, machine, -1, -1, PERFX_TIMELINE_LOST);
}

void timeline__take_records(struct perf_tool *tool)
{
	tool->sample = process_sample;
	tool->context_switch = process_switch;
	tool->comm = process_comm;
	tool->fork = process_fork;
	tool->exit = process_exit;
	tool->lost = process_lost;
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->namespaces = perf_event__process_namespaces;
}
