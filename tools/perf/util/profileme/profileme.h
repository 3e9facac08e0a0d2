/* SPDX-License-Identifier: GPL-2.0 */
/* Alpha's ProfileMe events, in a recording from any machine. */
#ifndef __PERF_PROFILEME_H
#define __PERF_PROFILEME_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_env;
struct perf_sample;
union perf_event;

/* Whether the running kernel has the ProfileMe driver. */
bool perf_pmus__have_profileme(void);

bool perf_env__is_alpha(struct perf_env *env);
bool evsel__is_profileme(struct evsel *evsel, struct perf_env *env);
/* With :S, perf replaces the period by the counter's advance, which spans dropped samples. */
u64 evsel__own_period(struct evsel *evsel, union perf_event *event,
		      const struct perf_sample *sample);
void evlist__profileme_sample_raw(struct evlist *evlist, union perf_event *event,
				  struct perf_sample *sample);

#endif /* __PERF_PROFILEME_H */
