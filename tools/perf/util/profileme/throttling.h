/* SPDX-License-Identifier: GPL-2.0 */
/* How many samples throttling has cost a recording from an Alpha. */
#ifndef __PERF_THROTTLING_H
#define __PERF_THROTTLING_H

struct evsel;
struct perf_sample;
struct perf_session;
union perf_event;

/* For each record of the kernel's. Fails only without memory. */
int throttling__add(struct perf_session *session, struct evsel *evsel,
		    const union perf_event *event, const struct perf_sample *sample);
void throttling__warn(const struct perf_session *session);
void throttling__delete(struct perf_session *session);

/* For a report that has notes of its own: there will be no warning. Fails only without memory. */
int throttling__leave_to_caller(struct perf_session *session);
/* The warning as one line, or NULL. */
const char *throttling__describe(const struct perf_session *session);

#endif /* __PERF_THROTTLING_H */
