/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NVMe drives as PMUs. The kernel knows nothing of these events: tools/lib/perfx/nvme reads them
 * from the drives' log pages. The PMUs are on no list in pmus.c, so that scanning those, as most
 * commands do, never looks for a drive.
 */
#ifndef __PERF_NVME_PMU_H
#define __PERF_NVME_PMU_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "evsel.h"

struct aggr_cpu_id;
struct evlist;
struct list_head;
struct parse_events_state;
struct parse_events_terms;
struct perf_stat_config;
struct perf_stat_output_ctx;
struct perfx_nvme_session;
struct perfx_nvme_attr;
struct print_callbacks;
struct target;

/* The type of nvmeN's PMU is PERF_PMU_TYPE_NVME_START + N. */
#define PERF_PMU_TYPE_NVME_START	0xFFFD0000U
#define PERF_PMU_TYPE_NVME_END		0xFFFDFFFFU

static inline bool perf_pmu_type__is_nvme(u32 type)
{
	return type >= PERF_PMU_TYPE_NVME_START && type <= PERF_PMU_TYPE_NVME_END;
}

static inline bool evsel__is_nvme(const struct evsel *evsel)
{
	return perf_pmu_type__is_nvme(evsel->core.attr.type);
}

/* pmu.c */
struct perf_pmu *nvme_pmus__find_by_type(u32 type);
void nvme_pmus__destroy(void);
struct perfx_nvme_session *nvme_pmus__session(void);
struct perfx_nvme_session *nvme_pmus__session_if_open(void);
void nvme_pmus__delete_session(void);
int nvme_pmus__use_sysfs(const char *path);
void nvme_pmus__show_notes(bool show);

/* parse.c */
int parse_events_add_nvme(struct parse_events_state *parse_state, const char *head,
			  const struct parse_events_terms *terms, int column,
			  struct list_head **listp);
void parse_events__ungroup_nvme(struct list_head *group);
int evlist__add_nvme_metrics(struct evlist *evlist, char **metrics);

/* evsel.c */
void evsel__nvme_attr(const struct evsel *evsel, struct perfx_nvme_attr *attr);
int evsel__nvme_set_cpu(struct evsel *evsel, int cpu);
int evsel__nvme_add(struct evsel *evsel, struct perfx_nvme_session *session);
int evsel__nvme_open(struct evsel *evsel);
int evsel__nvme_strerror(struct evsel *evsel, char *msg, size_t size);
int evlist__nvme_strerror(char *msg, size_t size);
int evsel__nvme_enable(struct evsel *evsel, bool enable);
int evsel__nvme_read(struct evsel *evsel, int cpu_map_idx, int thread);
int evsel__synthesize_ids(struct evsel *evsel, struct evlist *evlist);
void evsel__nvme_exit(struct evsel *evsel);
void evlist__nvme_enable(struct evlist *evlist, const char *name, bool enable);
int evlist__nr_nvme(struct evlist *evlist);

/* stat.c */
int nvme_stat__prepare(struct evlist *evlist, const struct perf_stat_config *config,
		       const struct target *target);
void nvme_stat__start(void);
void nvme_stat__sample(struct evlist *evlist, bool last,
		       int read_counter(struct evsel *evsel, int cpu_map_idx));
unsigned int nvme_stat__waited_ms(void);
void nvme_stat__finish(void);
void nvme_stat__summarize(struct evlist *evlist);
void nvme_stat__average_times(struct evlist *evlist, const struct perf_stat_config *config);
double nvme_stat__value(const struct perf_stat_config *config, struct evsel *evsel, u64 value);
bool nvme_stat__skip_row(struct perf_stat_config *config, struct evsel *evsel,
			 const struct aggr_cpu_id *id);
void nvme_stat__print_csv_name(struct perf_stat_config *config, struct evsel *evsel);
void nvme_stat__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			     struct perf_stat_output_ctx *out);

/* list.c. A NULL glob matches all. */
bool nvme_pmus__is_name(const char *word);
void print_nvme_events(const struct print_callbacks *print_cb, void *print_state,
		       const char *pmu_glob, const char *event_glob);
void print_nvme_metrics(const struct print_callbacks *print_cb, void *print_state,
			const char *glob);

#endif /* __PERF_NVME_PMU_H */
