/* SPDX-License-Identifier: GPL-2.0 */
/* A session's state for sample reads. Only the files of this folder include this. */
#ifndef __PERF_SAMPLE_READ_STATE_H
#define __PERF_SAMPLE_READ_STATE_H

#include <perfx/sample-read/sample-read.h>

#include "util/session.h"

struct sample_read_state {
	struct perfx_sample_read_reader *reader;
	/* The block of the last sample that was delivered. */
	struct perfx_sample_read_block block;
	int nr_events;
	/* Some event has values in its samples or READ records. */
	bool active;
	/* Some event's records have no time, so that none can be put in order. */
	bool untimed;
	/* The line about sample reads in a pipe's header has been printed. */
	bool described;
	/* The reader follows each thread to its final counts. */
	bool keeps_unsampled;
	/* The same losses are reported as they happen and as totals. */
	u64 lost, lost_samples;
	int deferred_err;
	/* The tool that gets samples in the portable form, if any, and room for one. */
	struct perf_tool *converter;
	union perf_event *copy;
};

static inline struct sample_read_state *active_state(const struct perf_session *session)
{
	return session->sample_read && session->sample_read->active ? session->sample_read : NULL;
}

/* Whether the samples of some id have the values of several threads. */
static inline bool has_raw_values(const struct perf_session *session)
{
	return active_state(session) &&
	       perfx_sample_read_reader__is_raw(session->sample_read->reader);
}

#endif /* __PERF_SAMPLE_READ_STATE_H */
