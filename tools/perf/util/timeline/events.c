// SPDX-License-Identifier: GPL-2.0
/* Describes a session's events to the library, and finds those that show context switches. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/session.h"
#include "util/trace-event.h"
#include "internal.h"

#define MAX_FIELDS 128

#ifdef HAVE_LIBTRACEEVENT
static enum perfx_timeline_field_type field_type(const struct tep_format_field *field)
{
	/* libtraceevent also calls an array of u8 a string. */
	if ((field->flags & TEP_FIELD_IS_STRING) && strstr(field->type, "char"))
		return PERFX_TIMELINE_FIELD_TEXT;
	if (field->flags & TEP_FIELD_IS_POINTER)
		return PERFX_TIMELINE_FIELD_POINTER;
	return field->flags & TEP_FIELD_IS_SIGNED ? PERFX_TIMELINE_FIELD_SIGNED :
						    PERFX_TIMELINE_FIELD_UNSIGNED;
}

static enum perfx_timeline_field_place field_place(const struct tep_format_field *field)
{
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
		return PERFX_TIMELINE_FIELD_INLINE;
	return strstr(field->type, "__rel_loc") ? PERFX_TIMELINE_FIELD_REL_LOC :
						  PERFX_TIMELINE_FIELD_DATA_LOC;
}

static size_t describe_fields(struct evsel *evsel, struct perfx_timeline_field *fields)
{
	struct tep_event *format = evsel__tp_format(evsel);
	struct tep_format_field *field = format ? format->format.fields : NULL;
	size_t nr = 0;

	for (; field && nr < MAX_FIELDS; field = field->next) {
		bool is_array = field->flags & TEP_FIELD_IS_ARRAY;

		if (!field->name || !field->type)
			continue;
		fields[nr++] = (struct perfx_timeline_field) {
			.name = field->name,
			.offset = field->offset,
			.size = field->size,
			.element_size = is_array ? field->elementsize ?: 1 : 0,
			.type = field_type(field),
			.place = field_place(field),
		};
	}
	return nr;
}

/* In a recording of some tasks only, the tracepoint shows when they stop but not when they run. */
static void try_switch_tracepoint(struct timeline_reader *reader, struct evsel *evsel)
{
	if (!evsel__samples_every_switch(evsel) ||
	    (evsel->core.ids && timeline__is_per_thread(reader, evsel->core.id[0])))
		return;

	reader->prev_pid = evsel__field(evsel, "prev_pid");
	reader->prev_comm = evsel__field(evsel, "prev_comm");
	reader->next_pid = evsel__field(evsel, "next_pid");
	reader->next_comm = evsel__field(evsel, "next_comm");
	if (reader->prev_pid && reader->prev_comm && reader->next_pid && reader->next_comm) {
		reader->switch_evsel = evsel;
		reader->switches = PERFX_TIMELINE_SWITCHES_OF_CPUS;
	}
}
#else
static size_t describe_fields(struct evsel *evsel __maybe_unused,
			      struct perfx_timeline_field *fields __maybe_unused)
{
	return 0;
}

static void try_switch_tracepoint(struct timeline_reader *reader __maybe_unused,
				  struct evsel *evsel __maybe_unused)
{
}
#endif

static int add_event(struct timeline_reader *reader, struct evsel *evsel)
{
	struct perfx_timeline_field fields[MAX_FIELDS];
	struct perfx_timeline_event event = {
		.name = evsel__name(evsel),
		.unit = evsel->unit,
		.scale = evsel->scale > 0 ? evsel->scale : 1,
		.is_gauge = evsel__is_gauge(evsel),
		.is_tracepoint = evsel->core.attr.type == PERF_TYPE_TRACEPOINT,
		.swapped = evsel->needs_swap,
		.fields = fields,
	};

	if (event.is_tracepoint)
		event.nr_fields = describe_fields(evsel, fields);
	return perfx_timeline__add_event(reader->drawing, &event);
}

/* An event is added at its first sample, when a pipe has told all about it. */
int timeline__event_number(struct timeline_reader *reader, struct evsel *evsel)
{
	if (!evsel->db_id) {
		int number = add_event(reader, evsel);

		if (number < 0)
			return number;
		evsel->db_id = number + 1;
	}
	return evsel->db_id - 1;
}

/* The thread that an event was opened for, or -1. It is 0 without PERF_RECORD_ID_INDEX. */
static pid_t target_of(struct timeline_reader *reader, u64 id)
{
	struct perf_sample_id *sid = evlist__id2sid(reader->session->evlist, id);

	return sid ? sid->tid : 0;
}

bool timeline__is_per_thread(struct timeline_reader *reader, u64 id)
{
	return target_of(reader, id) > 0;
}

/* The switch records of whole CPUs can be read as those of tasks, but not the reverse. */
void timeline__find_switches(struct timeline_reader *reader)
{
	struct evsel *evsel;

	evlist__for_each_entry(reader->session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (!attr->context_switch || reader->switches == PERFX_TIMELINE_SWITCHES_OF_CPUS)
			continue;
		reader->switches = (attr->sample_type & PERF_SAMPLE_CPU) && evsel->core.ids &&
				   target_of(reader, evsel->core.id[0]) == -1 ?
				   PERFX_TIMELINE_SWITCHES_OF_CPUS :
				   PERFX_TIMELINE_SWITCHES_OF_TASKS;
	}
	evlist__for_each_entry(reader->session->evlist, evsel) {
		if (reader->switches == PERFX_TIMELINE_SWITCHES_NONE)
			try_switch_tracepoint(reader, evsel);
	}
}
