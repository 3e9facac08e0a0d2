/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf's own code calls for PMUs that the kernel knows nothing of. Each kind of such a PMU
 * has a table of operations: see pmu-ops.h. pmu.h includes this file, so it is kept small.
 */
#ifndef __PERF_PMU_OPS_HOOKS_H
#define __PERF_PMU_OPS_HOOKS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct aggr_cpu_id;
struct evlist;
struct evsel;
struct list_head;
struct parse_events_state;
struct parse_events_terms;
struct perf_pmu;
struct perf_pmu_ops;
struct perf_stat_config;
struct perf_stat_output_ctx;
struct pmu_event_info;
struct print_callbacks;
struct target;

/* These return NULL for the kernel's PMUs and events. */
const struct perf_pmu_ops *perf_pmu_type__ops(u32 type);
const struct perf_pmu_ops *evsel__ops(const struct evsel *evsel);

/* The event counts for no one CPU, thread or cgroup, and so has a single row. */
bool evsel__is_machine_wide(const struct evsel *evsel);
/* The event shows a level, such as a temperature, which is never added up. */
bool evsel__is_gauge(const struct evsel *evsel);

/* pmus.c */
struct perf_pmu *pmu_ops__new_pmu(struct list_head *pmus, u32 type);
int pmu_ops__parse_event(struct parse_events_state *parse_state, const char *head,
			 const struct parse_events_terms *terms, int column,
			 struct list_head *list);
int pmu_ops__parse_metrics(struct evlist *evlist, const struct perf_stat_config *config,
			   char **metrics);
int pmu_ops__prepare_list(int argc, const char **argv, const char *pmu_glob);
int pmu_ops__list_events(struct perf_pmu *pmu, void *state,
			 int (*cb)(void *state, struct pmu_event_info *info));
void pmu_ops__print_metrics(const struct print_callbacks *print_cb, void *print_state);
bool pmu_ops__print_named_pmu(const struct print_callbacks *print_cb, void *print_state,
			      const char *word, int *err);

/* events.c */
void pmu_ops__ungroup(struct list_head *group);
int pmu_ops__open(struct evsel *evsel);
int pmu_ops__open_strerror(struct evsel *evsel, char *msg, size_t size);
void pmu_ops__enable(struct evlist *evlist, const char *name, bool enable);
int pmu_ops__read(struct evsel *evsel, int cpu_map_idx, int thread);
void pmu_ops__exit(struct evsel *evsel);
int pmu_ops__make_ids(struct evsel *evsel, struct evlist *evlist);
void pmu_ops__note_refusal(struct evsel *evsel, int err);
int pmu_ops__report_refusal(void);

/* stat.c */
int evlist__nr_machine_wide(struct evlist *evlist);
int pmu_ops__prepare_stat(struct evlist *evlist, const struct perf_stat_config *config,
			  const struct target *target);
void pmu_ops__read_counters(struct evlist *evlist, const struct perf_stat_config *config, bool last,
			    int read_counter(struct evsel *evsel, int cpu_map_idx));
unsigned int pmu_ops__waited_ms(void);
void pmu_ops__finish_run(const struct perf_stat_config *config, int intervals_left,
			 void (*process_interval)(void));
void evlist__average_run_times(struct evlist *evlist, const struct perf_stat_config *config);
double evsel__exact_mean(struct evsel *evsel, const struct perf_stat_config *config, u64 value);
bool evsel__is_in_other_row(struct evsel *evsel, struct perf_stat_config *config,
			    const struct aggr_cpu_id *id);
void evsel__print_csv_name(struct evsel *evsel, FILE *output, const char *separator);
int pmu_ops__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			  struct perf_stat_output_ctx *out);

#endif /* __PERF_PMU_OPS_HOOKS_H */
