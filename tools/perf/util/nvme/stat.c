// SPDX-License-Identifier: GPL-2.0
/* perf stat's side of NVMe events: when drives are read, and how their rows are printed. */
#include <errno.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>
#include <perfx/nvme/nvme.h>
#include "counts.h"
#include "cpumap.h"
#include "debug.h"
#include "evlist.h"
#include "nvme-pmu.h"
#include "stat.h"
#include "target.h"

static unsigned int waited_ms;

/* -C gives every event all the CPUs named. One is enough, and keeps the row from repeating. */
static int keep_one_cpu(struct evsel *evsel, struct perf_cpu_map *requested)
{
	struct perf_cpu own = perf_cpu_map__cpu(evsel->core.own_cpus, 0);

	if (perf_cpu_map__has_any_cpu(requested))
		return 0;
	if (!perf_cpu_map__has(requested, own))
		own = perf_cpu_map__cpu(requested, 0);
	return evsel__nvme_set_cpu(evsel, own.cpu);
}

/* Call once the CPU and thread maps are made. */
int nvme_stat__prepare(struct evlist *evlist, const struct perf_stat_config *config,
		       const struct target *target)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const char *refused = NULL;
		struct perfx_nvme_session *session;

		if (!evsel__is_nvme(evsel))
			continue;
		if (evsel->cgrp)
			refused = "per cgroup";
		else if (evsel->bpf_counter || target->use_bpf || target->bpf_str)
			refused = "with BPF";
		else if (evsel->filter)
			refused = "with a filter";
		if (refused) {
			pr_err("Cannot count %s %s: an NVMe drive counts for the whole machine.\n",
			       evsel__name(evsel), refused);
			return -EINVAL;
		}
		session = nvme_pmus__session();
		if (!session || keep_one_cpu(evsel, evlist->core.user_requested_cpus))
			return -ENOMEM;
		/*
		 * This starts the drive's thread. perf later pins itself to one CPU to open
		 * events, and a thread that was started then would stay on that CPU.
		 */
		if (evsel__nvme_add(evsel, session)) {
			pr_err("NVMe: %s\n", perfx_last_error());
			return -EINVAL;
		}
		perfx_nvme_session__set_interval(session, config->interval);
	}
	/* Unbuffered, a row takes seven writes, which cost more than its reading. */
	if (config->interval && config->output == stderr && evlist__nr_nvme(evlist))
		setlinebuf(stderr);
	return 0;
}

/* Stands in for enable_on_exec, and spares each drive a second baseline reading. */
void nvme_stat__start(void)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();

	if (session)
		perfx_nvme_session__start(session);
}

/* Reads the drives, and has perf stat's @read_counter fetch each NVMe event's count. */
void nvme_stat__sample(struct evlist *evlist, bool last,
		       int read_counter(struct evsel *evsel, int cpu_map_idx))
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();
	struct evsel *evsel;

	if (session && perfx_nvme_session__sample(session, last, &waited_ms))
		pr_err("NVMe: %s\n", perfx_last_error());
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_nvme(evsel))
			evsel->err = read_counter(evsel, /*cpu_map_idx=*/0);
	}
}

/* How long the last sample took: at most half an interval. */
unsigned int nvme_stat__waited_ms(void)
{
	return waited_ms;
}

/* Keeps the drives' last reading out of the elapsed time. */
void nvme_stat__finish(void)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();

	if (session)
		perfx_nvme_session__finish(session);
}

/* perf's summary is the sum of the intervals. For a gauge, this puts the last reading there. */
void nvme_stat__summarize(struct evlist *evlist)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_nvme(evsel))
			perf_counts(evsel->counts, 0, 0)->val =
				perfx_nvme_session__summary(session, evsel);
	}
}

/* With -r a row shows the mean of the runs that had a reading. Returns their number, or 0. */
static unsigned int averaged_runs(const struct perf_stat_config *config, struct evsel *evsel)
{
	if (config->run_count < 2 || config->aggr_mode != AGGR_GLOBAL || config->interval)
		return 0;
	return evsel->stats->res_stats.n;
}

/* With -r, perf averages the counts but not the running times, which rates need. */
void nvme_stat__average_times(struct evlist *evlist, const struct perf_stat_config *config)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_stat_evsel *stats = evsel->stats;

		if (evsel__is_nvme(evsel) && averaged_runs(config, evsel)) {
			stats->aggr[0].counts.run = stats->res_time / stats->res_stats.n;
			stats->aggr[0].counts.ena = stats->aggr[0].counts.run;
		}
	}
}

/* perf rounds a mean down to a whole @value, and a drive's units are too large for that. */
double nvme_stat__value(const struct perf_stat_config *config, struct evsel *evsel, u64 value)
{
	if (evsel__is_nvme(evsel) && averaged_runs(config, evsel))
		return avg_stats(&evsel->stats->res_stats);
	return value;
}

/* An event is shown only in its CPU's or first thread's row. --metric-only skips none. */
bool nvme_stat__skip_row(struct perf_stat_config *config, struct evsel *evsel,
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

void nvme_stat__print_csv_name(struct perf_stat_config *config, struct evsel *evsel)
{
	perfx_nvme_print_csv_field(config->output, evsel__name(evsel), config->csv_sep);
}

static struct perfx_nvme_measure measure(const struct perf_stat_config *config,
					 struct evsel *evsel, int aggr_idx)
{
	const struct perf_counts_values *counts = &evsel->stats->aggr[aggr_idx].counts;
	struct perfx_nvme_measure result = {
		.mean		= nvme_stat__value(config, evsel, counts->val),
		.nanoseconds	= counts->run,
		.runs		= averaged_runs(config, evsel) ?: 1,
	};

	evsel__nvme_attr(evsel, &result.attr);
	return result;
}

void nvme_stat__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			     struct perf_stat_output_ctx *out)
{
	bool paired = evsel != evlist__first(evsel->evlist) && evsel__is_nvme(evsel__prev(evsel));
	struct perfx_nvme_measure own = measure(config, evsel, aggr_idx), previous;
	struct perfx_nvme_style style = {
		.human_readable	= !config->csv_output && !config->json_output,
		.metric_only	= config->metric_only,
		.header		= out->force_header,
	};
	struct perfx_nvme_cell cell;

	if (paired)
		previous = measure(config, evsel__prev(evsel), aggr_idx);
	if (perfx_nvme_metric_cell(&own, paired ? &previous : NULL, style, &cell))
		out->print_metric(config, out->ctx, NULL, cell.format, cell.title, cell.value);
	else
		out->print_metric(config, out->ctx, NULL, NULL, config->metric_only ? NULL : "", 0);
}
