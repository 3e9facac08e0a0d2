/* SPDX-License-Identifier: GPL-2.0 */
/* What perf report shows of sample reads with --header and -D. */
#ifndef __PERF_SAMPLE_READ_DUMP_H
#define __PERF_SAMPLE_READ_DUMP_H

#include <stdio.h>

#include "util/event.h"

struct evsel;
struct perf_sample;
struct perf_session;

/* For 'perf report --header': names the form of the events so far. Returns whether it printed. */
bool perf_session__fprintf_read_form(struct perf_session *session, FILE *fp);
/* For 'perf report -D'. Returns false, having printed nothing, unless the record is a group's. */
bool sample_read__dump_read(struct perf_session *session, struct evsel *evsel,
			    union perf_event *event, const struct perf_sample *sample);
/* For 'perf report -D': the periods of the last sample, if the recording has inherited reads. */
void sample_read__dump_periods(struct perf_session *session, const struct evsel *evsel);
/* For 'perf report -D', with an EVENT_UPDATE of a type that perf does not know. */
size_t sample_read__fprintf_total(union perf_event *event, FILE *fp);

#endif /* __PERF_SAMPLE_READ_DUMP_H */
