/* SPDX-License-Identifier: GPL-2.0 */
/* Alpha's ProfileMe events, in a recording from any machine. */
#ifndef __PERF_PROFILEME_H
#define __PERF_PROFILEME_H

#include <stdbool.h>

struct evlist;
struct evsel;
struct perf_env;
struct perf_sample;
union perf_event;

/* Whether the running kernel has the ProfileMe driver. */
bool perf_pmus__have_profileme(void);

bool perf_env__is_alpha(struct perf_env *env);
bool evsel__is_profileme(struct evsel *evsel, struct perf_env *env);
void evlist__profileme_sample_raw(struct evlist *evlist, union perf_event *event,
				  struct perf_sample *sample);

#endif /* __PERF_PROFILEME_H */
