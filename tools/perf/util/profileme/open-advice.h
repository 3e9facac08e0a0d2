/* SPDX-License-Identifier: GPL-2.0 */
/* What an architecture can say about the events to open. */
#ifndef __PERF_OPEN_ADVICE_H
#define __PERF_OPEN_ADVICE_H

#include <stdbool.h>
#include <linux/perf_event.h>

struct evlist;
struct evsel;
struct perf_stat_config;

/* What to sample if no event is named, or NULL for perf's choice. @one_mode: as --all-user. */
const char *arch_evlist__default_event(bool one_mode);
/* Adds that event to an empty @evlist. */
int evlist__add_arch_default(struct evlist *evlist, bool one_mode);

/* What to ask of the kernel for @evsel. A recording holds the evsel's own attributes. */
struct perf_event_attr arch_evsel__attr_to_open(struct evsel *evsel);

/* Why the kernel refused @evsel with @err, and what to use instead; or NULL. */
const char *arch_evsel__refusal(struct evsel *evsel, int err);

/* For perf stat, which goes on without the event. */
void evsel__warn_refusal(struct evsel *evsel, int err, const struct perf_stat_config *config);

#endif /* __PERF_OPEN_ADVICE_H */
