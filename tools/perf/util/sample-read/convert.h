/* SPDX-License-Identifier: GPL-2.0 */
/* For perf inject: converts raw values to the portable form on their way to the tool. */
#ifndef __PERF_SAMPLE_READ_CONVERT_H
#define __PERF_SAMPLE_READ_CONVERT_H

struct perf_event_attr;
struct perf_sample;
struct perf_session;
struct perf_tool;
struct perfx_sample_read_event;
union perf_event;

/* Makes a session that reads a file hand @tool samples and attributes in the portable form. */
int sample_read__convert(struct perf_session *session, struct perf_tool *tool);
/* Makes the attributes of the events so far describe the converted samples. */
void sample_read__convert_events(struct perf_session *session);
/* The same for one attribute that comes through a pipe. */
void sample_read__convert_attr(struct perf_session *session, struct perf_event_attr *attr);
/* Replaces the sample that the reader has just seen by a copy in the portable form. */
int sample_read__convert_sample(struct perf_session *session,
				const struct perfx_sample_read_event *format,
				union perf_event **event, struct perf_sample *sample);

#endif /* __PERF_SAMPLE_READ_CONVERT_H */
