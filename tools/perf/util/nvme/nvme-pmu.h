/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NVMe drives as PMUs. The kernel knows nothing of these events: tools/lib/perfx/nvme reads them
 * from the drives' log pages. A drive's PMU joins perf's list only when it is named, so that
 * scanning the list, as most commands do, never looks for a drive.
 */
#ifndef __PERF_NVME_PMU_H
#define __PERF_NVME_PMU_H

#include <perfx/nvme/nvme.h>
#include "pmu-ops/pmu-ops.h"

/* The type of nvmeN's PMU is PERF_PMU_TYPE_NVME_START + N. */
#define PERF_PMU_TYPE_NVME_START	0xFFFD0000U
#define PERF_PMU_TYPE_NVME_END		0xFFFDFFFFU

/* pmu.c. The other files have the operations, which pmu-ops.h describes. */
extern const struct perf_pmu_ops nvme_pmu_ops;
struct perfx_nvme_session *nvme__session(void);
struct perfx_nvme_session *nvme__session_if_open(void);
void nvme__delete_session(void);
int nvme__use_sysfs(const char *path);
void nvme__choose_messages(const struct perf_stat_config *config);
void nvme__show_notes(void);
void nvme__print_error(void);

/* parse.c */
int nvme__parse_event(struct parse_events_state *parse_state, const char *head,
		      const struct parse_events_terms *terms, int column, struct list_head *list);
int nvme__parse_metrics(struct evlist *evlist, const struct perf_stat_config *config,
			char *metrics);

/* list.c */
int nvme__prepare_list(int argc, const char **argv, const char *pmu_glob);
int nvme__list_events(struct perf_pmu *pmu, void *state, pmu_event_callback cb);
void nvme__print_metrics(const struct print_callbacks *print_cb, void *print_state);
int nvme__print_named_pmu(const struct print_callbacks *print_cb, void *print_state,
			  const char *word);

/* evsel.c */
struct perfx_nvme_attr nvme__attr(const struct evsel *evsel);
bool nvme__is_gauge(const struct evsel *evsel);
int nvme__prepare_stat(struct evsel *evsel, const struct perf_stat_config *config,
		       const struct target *target);
int nvme__open(struct evsel *evsel);
void nvme__set_enabled(struct evsel *evsel, bool enabled);
void nvme__apply_enabled(void);
unsigned int nvme__fetch(bool last);
void nvme__read(struct evsel *evsel, struct perf_counts_values *total);
u64 nvme__last_reading(struct evsel *gauge);
void nvme__finish_run(void);
int nvme__prepare_record(struct evsel *evsel, const struct record_opts *opts);
int nvme__take_readings(bool last, pmu_reading_fn write, void *context);
int nvme__repeat_readings(void);
void nvme__exit(struct evsel *evsel);

/* metrics.c */
bool nvme__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			struct perf_stat_output_ctx *out);
double nvme__evaluate(const char *formula, const struct perfx_nvme_variable *variables,
		      size_t nr_variables);

#endif /* __PERF_NVME_PMU_H */
