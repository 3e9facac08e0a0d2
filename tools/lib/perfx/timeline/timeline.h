/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Draws the records of a recording on one time axis.
 *
 * The order of the calls on a timeline is:
 *
 *   1. __new();
 *   2. __extend_span(), which a picture needs, and the start of a dispatch trace;
 *   3. __start();
 *   4. __add_event() at any time, and the other __add_*() for the records in time order;
 *   5. __finish(), then __note();
 *   6. __delete(), which may also follow any other step.
 *
 * Failures are reported as perfx/base/error.h says. Every function that returns
 * int may fail with -ENOMEM, or with the errno of writing the output.
 *
 * Times are in ns. No pointer is kept beyond a call, except the request's @out.
 */
#ifndef PERFX_TIMELINE_H
#define PERFX_TIMELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "../base/selection.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PERFX_TIMELINE_MIN_WIDTH 600
#define PERFX_TIMELINE_MAX_WIDTH 20000

enum perfx_timeline_format {
	PERFX_TIMELINE_SVG,
	/* The Trace Event Format. */
	PERFX_TIMELINE_JSON,
};

struct perfx_timeline_request {
	enum perfx_timeline_format format;
	FILE *out;
	/* Of a picture, in pixels. */
	unsigned int width;
	/* The lists of --cpu, --pid and --comm as they were typed, or NULL for all. */
	const char *cpus;
	const char *pids;
	const char *comms;
};

/* Both ends are included. An end of 0 is open. */
struct perfx_timeline_interval {
	uint64_t start;
	uint64_t end;
};

/* An id is -1 if it is not known. The idle task is 0. */
struct perfx_timeline_task {
	int32_t pid;
	int32_t tid;
	const char *comm;
};

/* When, where and by which task a record was made. @cpu is -1 if it was not recorded. */
struct perfx_timeline_record {
	uint64_t time;
	int32_t cpu;
	struct perfx_timeline_task task;
};

/* Whose context switches a recording holds. */
enum perfx_timeline_switches {
	PERFX_TIMELINE_SWITCHES_NONE,
	PERFX_TIMELINE_SWITCHES_OF_TASKS,
	PERFX_TIMELINE_SWITCHES_OF_CPUS,
};

enum perfx_timeline_field_type {
	PERFX_TIMELINE_FIELD_UNSIGNED,
	PERFX_TIMELINE_FIELD_SIGNED,
	PERFX_TIMELINE_FIELD_POINTER,
	PERFX_TIMELINE_FIELD_TEXT,
};

enum perfx_timeline_field_place {
	PERFX_TIMELINE_FIELD_INLINE,
	/* The field holds the value's place, as with __data_loc and __rel_loc. */
	PERFX_TIMELINE_FIELD_DATA_LOC,
	PERFX_TIMELINE_FIELD_REL_LOC,
};

/* A field of a tracepoint's raw data. @element_size is 0 unless it is an array. */
struct perfx_timeline_field {
	const char *name;
	uint32_t offset;
	uint32_t size;
	uint32_t element_size;
	enum perfx_timeline_field_type type;
	enum perfx_timeline_field_place place;
};

struct perfx_timeline_event {
	const char *name;
	/* A period times @scale is in @unit, which may be NULL. */
	const char *unit;
	double scale;
	/* A period is a level, such as a temperature, and not a change. */
	bool is_gauge;
	bool is_tracepoint;
	/* The raw data is in the other byte order. */
	bool swapped;
	const struct perfx_timeline_field *fields;
	size_t nr_fields;
};

/* Only JSON shows these details. Each pointer may be NULL. */
struct perfx_timeline_sample {
	uint64_t period;
	uint64_t ip;
	const char *symbol;
	const char *object;
	const void *raw;
	uint32_t raw_size;
};

/* One value of a sample that reads its group (:S). */
struct perfx_timeline_count {
	/* The event that was read, and the one that took the sample. */
	int event;
	int sampler;
	/* The change since the previous sample: of the CPU if @cpu_wide, or else of the thread. */
	uint64_t period;
	bool cpu_wide;
};

enum perfx_timeline_change {
	PERFX_TIMELINE_FORK,
	PERFX_TIMELINE_EXEC,
	PERFX_TIMELINE_RENAME,
	PERFX_TIMELINE_EXIT,
	PERFX_TIMELINE_SWITCH_IN,
	PERFX_TIMELINE_SWITCH_OUT,
	/* Records of the CPU were lost, up to this one. */
	PERFX_TIMELINE_LOST,
};

struct perfx_timeline;

/* Fails with -EINVAL for a bad list or width. It writes nothing yet. */
struct perfx_timeline *perfx_timeline__new(const struct perfx_timeline_request *request);
void perfx_timeline__delete(struct perfx_timeline *timeline);

/* The span holds the times of all that may be drawn. It is zeros until it has been extended. */
void perfx_timeline__extend_span(struct perfx_timeline *timeline,
				 struct perfx_timeline_interval times);
struct perfx_timeline_interval perfx_timeline__span(const struct perfx_timeline *timeline);

/* Whether anything of @cpu is to be drawn. */
bool perfx_timeline__selects_cpu(const struct perfx_timeline *timeline, int32_t cpu);

/* Only what happened in @times will be drawn. */
int perfx_timeline__start(struct perfx_timeline *timeline, struct perfx_timeline_interval times,
			  enum perfx_timeline_switches switches);

/* Returns the number by which the other functions know the event. */
int perfx_timeline__add_event(struct perfx_timeline *timeline,
			      const struct perfx_timeline_event *event);

/* Whether a sample's symbol would be shown, and so is worth looking up. */
bool perfx_timeline__shows_details(const struct perfx_timeline *timeline,
				   const struct perfx_timeline_record *record);
int perfx_timeline__add_sample(struct perfx_timeline *timeline, int event,
			       const struct perfx_timeline_record *record,
			       const struct perfx_timeline_sample *sample);
int perfx_timeline__add_count(struct perfx_timeline *timeline,
			      const struct perfx_timeline_record *record,
			      const struct perfx_timeline_count *count);
/* A reading of a device, which belongs to no CPU or task. */
int perfx_timeline__add_reading(struct perfx_timeline *timeline, int event, uint64_t time,
				uint64_t period);

/* Something happened to the record's task. A new name is already in the record. */
int perfx_timeline__add_change(struct perfx_timeline *timeline,
			       const struct perfx_timeline_record *record,
			       enum perfx_timeline_change change);
/* With PERFX_TIMELINE_SWITCHES_OF_CPUS: the record's CPU went from the record's task to @next. */
int perfx_timeline__add_switch(struct perfx_timeline *timeline,
			       const struct perfx_timeline_record *record,
			       const struct perfx_timeline_task *next);

/* Completes the output. Fails with -EINVAL if there was nothing to draw. */
int perfx_timeline__finish(struct perfx_timeline *timeline);

/* Lines about what the output leaves out or changes, or NULL. */
const char *perfx_timeline__note(const struct perfx_timeline *timeline);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_TIMELINE_H */
