// SPDX-License-Identifier: GPL-2.0
/* perf stat's side of the events that have a table of operations: when and how they are shown. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <perf/cpumap.h>
#include "counts.h"
#include "cpumap.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "pmu-ops.h"
#include "stat.h"
#include "target.h"

static unsigned int waited_ms;
/* Whether there are such events, and whether their devices have been read for the last time. */
static bool has_events, is_last;

int evlist__nr_machine_wide(struct evlist *evlist)
{
	struct evsel *evsel;
	int nr = 0;

	evlist__for_each_entry(evlist, evsel)
		nr += evsel__is_machine_wide(evsel);
	return nr;
}

/* -C gives every event all the CPUs named. One is enough, and keeps the row from repeating. */
static int keep_one_cpu(struct evsel *evsel, struct perf_cpu_map *requested)
{
	struct perf_cpu own = perf_cpu_map__cpu(evsel__pmu_cpus(evsel), 0);

	if (perf_cpu_map__has_any_cpu(requested))
		return 0;
	if (!perf_cpu_map__has(requested, own))
		own = perf_cpu_map__cpu(requested, 0);
	return evsel__set_row_cpu(evsel, own.cpu);
}

static int prepare_machine_wide(struct evsel *evsel, const struct target *target)
{
	return evsel__check_machine_wide(evsel, target) ?:
	       keep_one_cpu(evsel, evlist__core(evsel->evlist)->user_requested_cpus);
}

/* Call once the CPU and thread maps are made. */
int pmu_ops__prepare_stat(struct evlist *evlist, const struct perf_stat_config *config,
			  const struct target *target)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_pmu_ops *ops = evsel__ops(evsel);
		int err;

		if (!ops)
			continue;
		if (evsel->core.attr.sample_period) {
			pr_err("%s: interval= is for perf record. Use -I %" PRIu64 ".\n",
			       evsel__name(evsel), (u64)evsel->core.attr.sample_period);
			return -EINVAL;
		}
		err = ops->machine_wide ? prepare_machine_wide(evsel, target) : 0;
		if (!err)
			err = ops->prepare_stat(evsel, config, target);
		if (err)
			return err;
		has_events = true;
	}
	/* Unbuffered, a row takes seven writes, which cost more than its reading. */
	if (has_events && config->interval && config->output == stderr)
		setlinebuf(stderr);
	return 0;
}

/* perf's summary is the sum of the intervals. For a gauge, this puts the last reading there. */
static void summarize_gauges(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__is_gauge(evsel))
			continue;
		perf_counts(evsel->counts, 0, 0)->val = evsel__ops(evsel)->last_reading(evsel);
	}
}

/* Reads the devices, and has perf stat's @read_counter take each event's count. */
void pmu_ops__read_counters(struct evlist *evlist, const struct perf_stat_config *config, bool last,
			    int read_counter(struct evsel *evsel, int cpu_map_idx))
{
	const struct perf_pmu_ops *ops;
	struct evsel *evsel;

	if (config->stop_read_counter) {
		summarize_gauges(evlist);
		return;
	}
	waited_ms = 0;
	is_last |= last;
	for_each_pmu_ops(ops)
		waited_ms += ops->fetch(is_last);
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__ops(evsel))
			continue;
		for (int idx = 0; idx < (int)perf_cpu_map__nr(evsel__cpus(evsel)); idx++)
			evsel->err = evsel->err ?: read_counter(evsel, idx);
	}
}

/* How long the last reading took: at most half an interval, if more follow. */
unsigned int pmu_ops__waited_ms(void)
{
	return waited_ms;
}

/*
 * Keeps the devices' last reading out of the elapsed time. If the workload has ended during
 * an interval's reading, perf stat prints no more, but a slow device still has counts to give.
 */
void pmu_ops__finish_run(const struct perf_stat_config *config, int intervals_left,
			 void (*process_interval)(void))
{
	const struct perf_pmu_ops *ops;

	if (has_events && config->interval && !is_last && (!config->times || intervals_left)) {
		is_last = true;
		process_interval();
	}
	for_each_pmu_ops(ops)
		ops->finish_run();
}

unsigned int evsel__averaged_runs(struct evsel *evsel, const struct perf_stat_config *config)
{
	if (!evsel__is_machine_wide(evsel) || config->run_count < 2 ||
	    config->aggr_mode != AGGR_GLOBAL || config->interval)
		return 0;
	return evsel->stats->res_stats.n;
}

/* With -r, perf averages the counts but not the running times, which rates need. */
void evlist__average_run_times(struct evlist *evlist, const struct perf_stat_config *config)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_stat_evsel *stats = evsel->stats;

		if (evsel__averaged_runs(evsel, config)) {
			stats->aggr[0].counts.run = stats->res_time / stats->res_stats.n;
			stats->aggr[0].counts.ena = stats->aggr[0].counts.run;
		}
	}
}

/* perf rounds a mean down to a whole @value, and a device's units can be too large for that. */
double evsel__exact_mean(struct evsel *evsel, const struct perf_stat_config *config, u64 value)
{
	return evsel__averaged_runs(evsel, config) ? avg_stats(&evsel->stats->res_stats) : value;
}

/* A machine-wide event is shown only in its CPU's or first thread's row, but for --metric-only. */
bool evsel__is_in_other_row(struct evsel *evsel, struct perf_stat_config *config,
			    const struct aggr_cpu_id *id)
{
	struct aggr_cpu_id own;

	if (config->aggr_mode == AGGR_GLOBAL || config->metric_only)
		return false;
	if (config->aggr_mode == AGGR_THREAD)
		return id->thread_idx != 0;
	own = config->aggr_get_id(config, perf_cpu_map__cpu(evsel->core.cpus, 0));
	return !aggr_cpu_id__equal(id, &own);
}

/* These events' names often have several terms, so they are quoted as RFC 4180 does. */
void evsel__print_csv_name(struct evsel *evsel, FILE *output, const char *separator)
{
	const char *name = evsel__name(evsel);

	if (!evsel__ops(evsel) || (!strstr(name, separator) && !strchr(name, '"'))) {
		fputs(name, output);
		return;
	}
	fputc('"', output);
	for (; *name; name++) {
		if (*name == '"')
			fputc('"', output);
		fputc(*name, output);
	}
	fputc('"', output);
}

/* Returns the number of metrics printed. Those of perf's own tables follow them. */
int pmu_ops__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			  struct perf_stat_output_ctx *out)
{
	return evsel__ops(evsel)->print_metric(config, evsel, aggr_idx, out);
}
