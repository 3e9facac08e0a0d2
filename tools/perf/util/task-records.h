/* SPDX-License-Identifier: GPL-2.0 */
/* Which records tell what task was running. */
#ifndef __PERF_TASK_RECORDS_H
#define __PERF_TASK_RECORDS_H

#include <string.h>

#include "compat/base.h"
#include "evsel.h"
#include "sample.h"

/* The records that perf record synthesizes have no time, and say nothing about a CPU. */
static inline bool sample_is_timed(const struct perf_sample *sample)
{
	return sample->time && sample->time != -1ULL;
}

#ifdef HAVE_LIBTRACEEVENT
/* With PERF_SAMPLE_PERIOD, the kernel ignores a tracepoint's period, unless that is 0. */
static inline bool evsel__samples_every_switch(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return attr->type == PERF_TYPE_TRACEPOINT && evsel__tp_format(evsel) &&
	       !strcmp(evsel__tp_format(evsel)->name, "sched_switch") &&
	       evsel__field(evsel, "next_pid") && (attr->sample_type & PERF_SAMPLE_RAW) &&
	       (attr->sample_type & PERF_SAMPLE_CPU) && !attr->freq && attr->sample_period &&
	       (attr->sample_period == 1 || (attr->sample_type & PERF_SAMPLE_PERIOD));
}
#else
static inline bool evsel__samples_every_switch(struct evsel *evsel __maybe_unused)
{
	return false;
}
#endif

#endif /* __PERF_TASK_RECORDS_H */
