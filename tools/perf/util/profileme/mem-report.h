/* SPDX-License-Identifier: GPL-2.0 */
/* perf report's memory mode, also for hardware that knows no cache level. */
#ifndef __PERF_MEM_REPORT_H
#define __PERF_MEM_REPORT_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct addr_location;
struct evlist;
struct evsel;
struct perf_env;
struct perf_sample;

extern struct sort_entry sort_mem_op;

/* Whether --sort or --fields names a key that only memory mode has. */
bool mem_report__is_implied(void);

/* Before setup_sorting(). In a pipe that is too early to know the events. */
int mem_report__choose_columns(struct evlist *evlist);
int mem_report__pipe_header_done(struct evlist *evlist);

/* Says how to record data sources, and returns an error. */
int mem_report__refuse(struct evlist *evlist);

/* If @env, or else this machine, is an Alpha: says why perf c2c cannot work, and fails. */
int mem_report__refuse_c2c(struct perf_env *env);

/* Returns what @sample adds to Overhead, and sums that for loads and for stores. */
u64 mem_report__add_cost(struct evsel *evsel, const struct perf_sample *sample,
			 const struct addr_location *al);

size_t mem_report__fprintf_notes(struct evsel *evsel, FILE *fp);
/* A browser has only its help line for the notes. */
void mem_report__replace_tip(struct evlist *evlist, char **tip);

#endif /* __PERF_MEM_REPORT_H */
