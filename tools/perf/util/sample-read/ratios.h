/* SPDX-License-Identifier: GPL-2.0 */
/* Ratios between the events of a group, in perf script and perf report. */
#ifndef __PERF_SAMPLE_READ_RATIOS_H
#define __PERF_SAMPLE_READ_RATIOS_H

struct perf_hpp_list;
struct perf_sample;
struct perf_session;

/*
 * The metrics of the sample that is being delivered, as lines that end with a newline. A sample
 * is delivered once for each event that has advanced, and only the last of those has any.
 */
const char *sample_read__metrics(struct perf_session *session, const struct perf_sample *sample);

/* These add the column of each member over its leader if @key names it, or else return -ESRCH. */
int perf_hpp_list__add_ratio_field(struct perf_hpp_list *list, const char *key);
int perf_hpp_list__add_ratio_sort_key(struct perf_hpp_list *list, const char *key);

#endif /* __PERF_SAMPLE_READ_RATIOS_H */
