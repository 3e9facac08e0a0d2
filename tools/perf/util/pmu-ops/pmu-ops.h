/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The operations of a kind of PMU whose events perf counts by itself. They have no file
 * descriptor, raise no interrupt, and join no group. To add a kind, list its table in pmus.c.
 */
#ifndef __PERF_PMU_OPS_H
#define __PERF_PMU_OPS_H

#include <stdint.h>
#include "compat/base.h"
#include "pmu.h"

struct perf_counts_values;
struct record_opts;

/* Is given a reading of the evsel @key: its @time on the recording's clock, and its @period. */
typedef int (*pmu_reading_fn)(void *context, const void *key, uint64_t time, uint64_t period);

/* Those that return int return 0 or a negative errno, unless they say otherwise. */
struct perf_pmu_ops {
	/* The values of perf_event_attr.type that belong to this kind. */
	u32 first_type, last_type;

	bool machine_wide;
	bool (*is_gauge)(const struct evsel *evsel);

	/*
	 * Names a new PMU. A PMU joins perf's list when its type is first looked up. That type may
	 * come from a file that was recorded elsewhere, so this must need no device.
	 */
	int (*init_pmu)(struct perf_pmu *pmu);

	/* Is given each event that no kernel PMU took. Returns -ENOENT if it is not this kind's. */
	int (*parse_event)(struct parse_events_state *parse_state, const char *head,
			   const struct parse_events_terms *terms, int column,
			   struct list_head *list);
	/* Adds the events of its metrics, and removes those from the comma-separated @metrics. */
	int (*parse_metrics)(struct evlist *evlist, const struct perf_stat_config *config,
			     char *metrics);

	/* Looks up the PMUs of which "perf list @argv" may show something, and no others. */
	int (*prepare_list)(int argc, const char **argv, const char *pmu_glob);
	int (*list_events)(struct perf_pmu *pmu, void *state, pmu_event_callback cb);
	void (*print_metrics)(const struct print_callbacks *print_cb, void *print_state);
	/* Returns -ENOENT if @word does not have the form of a name of this kind of PMU. */
	int (*print_named_pmu)(const struct print_callbacks *print_cb, void *print_state,
			       const char *word);

	/* Is called before perf stat first opens the event. */
	int (*prepare_stat)(struct evsel *evsel, const struct perf_stat_config *config,
			    const struct target *target);
	int (*open)(struct evsel *evsel);
	/* Why the last open() failed. */
	const char *(*open_error)(void);
	void (*set_enabled)(struct evsel *evsel, bool enabled);
	/* The running total as of the last fetch(). A gauge's total grows by each reading. */
	void (*read)(struct evsel *evsel, struct perf_counts_values *total);
	u64 (*last_reading)(struct evsel *gauge);
	/* Returns whether the event has a metric of this kind's own. */
	bool (*print_metric)(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			     struct perf_stat_output_ctx *out);
	void (*exit)(struct evsel *evsel);

	/* These act on all events at once, so that they share a reading. There may be none. */
	void (*apply_enabled)(void);
	/* Reads the devices, for an interval that may be the @last. Returns the ms that it took. */
	unsigned int (*fetch)(bool last);
	/* The run is over: disabling an event need no longer read its device. */
	void (*finish_run)(void);

	/*
	 * perf record reads an event every attr.sample_period ms. This returns a descriptor, which
	 * is readable when it is time for take_readings().
	 */
	int (*prepare_record)(struct evsel *evsel, const struct record_opts *opts);
	/* Only the @last call waits for a device. */
	int (*take_readings)(bool last, pmu_reading_fn write, void *context);
	/* Makes each event's last reading the first of a new file. */
	int (*repeat_readings)(void);
};

/* It ends with NULL. */
extern const struct perf_pmu_ops *const all_pmu_ops[];

#define for_each_pmu_ops(ops) \
	for (const struct perf_pmu_ops *const *pos_ = all_pmu_ops; ((ops) = *pos_) != NULL; pos_++)

/* Returns -EINVAL, with a message, if the event is to be narrowed down as it cannot be. */
int evsel__check_machine_wide(struct evsel *evsel, const struct target *target);

/* Chooses the CPU whose row shows a machine-wide event. */
int evsel__set_row_cpu(struct evsel *evsel, int cpu);

/* With -r a row shows the mean of the runs that had a reading. Returns their number, or 0. */
unsigned int evsel__averaged_runs(struct evsel *evsel, const struct perf_stat_config *config);

#endif /* __PERF_PMU_OPS_H */
