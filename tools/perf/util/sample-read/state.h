/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that read sample values share. */
#ifndef __PERF_SAMPLE_READ_INTERNAL_H
#define __PERF_SAMPLE_READ_INTERNAL_H

#include "util/event.h"
#include "util/evsel.h"
#include "util/session.h"
#include "format.h"
#include "sample-read.h"

struct sample_read_state {
	struct perfx_read_reader *reader;
	/* The block of the last sample that was delivered. */
	struct perfx_read_block block;
	int nr_events;
	/* Some event has values in its samples or READ records. */
	bool active;
	/* Some event's records have no time, so that none can be put in order. */
	bool untimed;
	bool described;
	/* The same losses are reported as they happen and as totals. */
	u64 lost, lost_samples;
	int deferred_err;
	/* Only when converting. */
	struct perf_tool *converter;
	union perf_event *copy;
};

static inline struct sample_read_state *active_state(const struct perf_session *session)
{
	return session->sample_read && session->sample_read->active ? session->sample_read : NULL;
}

int sample_read__create_state(struct perf_session *session);

/* Makes the attributes of the events so far describe the converted samples. */
void sample_read__convert_events(struct perf_session *session);
/* Replaces the sample that the reader has just seen by a copy in the portable form. */
int sample_read__convert_sample(struct perf_session *session,
				const struct perfx_read_event *format, union perf_event **event,
				struct perf_sample *sample);

#endif /* __PERF_SAMPLE_READ_INTERNAL_H */
