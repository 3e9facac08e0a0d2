/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TIMELINE_INTERNAL_H
#define __PERF_TIMELINE_INTERNAL_H

#include <perfx/base/error.h>

#include "util/compat/base.h"
#include "util/sample.h"
#include "util/task-records.h"
#include "util/tool.h"
#include "timeline.h"

struct evsel;
struct perf_data;
struct perf_session;
struct tep_format_field;

/* One pass over a recording. */
struct timeline_reader {
	struct perf_tool tool;
	struct perf_session *session;
	struct perfx_timeline *drawing;
	const struct timeline_options *options;
	/* The pages of the file's mapping have been released up to this address. */
	const void *released;
	/* This pass only finds the span of the recording. */
	bool only_measures;
	bool started;
	/* The first failure, which has been reported. */
	int status;
	u64 untimed_samples;

	enum perfx_timeline_switches switches;
	/* sched:sched_switch and its fields, if the switches come from it. */
	struct evsel *switch_evsel;
	struct tep_format_field *prev_pid, *prev_comm, *next_pid, *next_comm;
};

static inline struct timeline_reader *tool_reader(const struct perf_tool *tool)
{
	return container_of(tool, struct timeline_reader, tool);
}

/* events.c */
int timeline__event_number(struct timeline_reader *reader, struct evsel *evsel);
bool timeline__is_per_thread(struct timeline_reader *reader, u64 id);
void timeline__find_switches(struct timeline_reader *reader);

/* input.c */
void timeline__init_tool(struct timeline_reader *reader);
int timeline__read(struct timeline_reader *reader, const char *input);
int timeline__measure_span(struct perfx_timeline *drawing, const struct timeline_options *options,
			   const char **input);

/* records.c */
void timeline__take_records(struct perf_tool *tool);

/* session.c */
int timeline__start(struct timeline_reader *reader);
int timeline__check(struct timeline_reader *reader, int err);

#endif /* __PERF_TIMELINE_INTERNAL_H */
