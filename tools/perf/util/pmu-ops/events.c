// SPDX-License-Identifier: GPL-2.0
/* Opens, enables and reads the events that have a table of operations. */
#include <errno.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>
#include "counts.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "pmu-ops.h"
#include "target.h"

#define NO_SAMPLES \
	"This event can be counted but not sampled. Try 'perf stat -I' or 'perf record'."

/* Why the first event that must not be skipped failed to open. */
static char refusal[BUFSIZ];

/* It goes by the type, because an event that was read from a file has no PMU yet. */
const struct perf_pmu_ops *evsel__ops(const struct evsel *evsel)
{
	return perf_pmu_type__ops(evsel->core.attr.type);
}

bool evsel__is_machine_wide(const struct evsel *evsel)
{
	const struct perf_pmu_ops *ops = evsel__ops(evsel);

	return ops && ops->machine_wide;
}

bool evsel__is_gauge(const struct evsel *evsel)
{
	const struct perf_pmu_ops *ops = evsel__ops(evsel);

	return ops && ops->is_gauge(evsel);
}

int evsel__check_machine_wide(struct evsel *evsel, const struct target *target)
{
	const char *refused;

	if (evsel->cgrp)
		refused = "per cgroup";
	else if (evsel->bpf_counter || target->use_bpf || target->bpf_str)
		refused = "with BPF";
	else if (evsel->filter)
		refused = "with a filter";
	else
		return 0;
	pr_err("Cannot count %s %s: it counts for the whole machine.\n", evsel__name(evsel),
	       refused);
	return -EINVAL;
}

int evsel__set_row_cpu(struct evsel *evsel, int cpu)
{
	struct perf_cpu_map *cpus;
	char list[16];

	scnprintf(list, sizeof(list), "%d", cpu);
	cpus = perf_cpu_map__new(list);
	if (!cpus)
		return -ENOMEM;
	perf_cpu_map__put(evsel->core.cpus);
	perf_cpu_map__put(evsel__pmu_cpus(evsel));
	evsel->core.cpus = cpus;
	evsel__pmu_cpus(evsel) = perf_cpu_map__get(cpus);
	return 0;
}

/*
 * The kernel implements groups, so these events can neither lead nor join one. Tool events, such
 * as duration_time, leave such a group too.
 */
void pmu_ops__ungroup(struct list_head *group)
{
	struct evsel *first = list_first_entry(group, struct evsel, core.node);
	struct evsel *evsel, *leader = NULL;
	bool has_ops = false;

	list_for_each_entry(evsel, group, core.node)
		has_ops = has_ops || evsel__ops(evsel);
	if (!has_ops)
		return;

	list_for_each_entry(evsel, group, core.node) {
		evsel->core.nr_members = 0;
		if (evsel__ops(evsel) || evsel__is_tool(evsel)) {
			evsel__set_leader(evsel, evsel);
			continue;
		}
		leader = leader ?: evsel;
		evsel__set_leader(evsel, leader);
		leader->core.nr_members++;
	}
	if (leader && leader != first) {
		leader->group_name = first->group_name;
		first->group_name = NULL;
	}
}

static bool wants_samples(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	/* perf trace samples with no period, and perf stat record counts with an identifier. */
	return attr->sample_period || attr->sample_type & ~PERF_SAMPLE_IDENTIFIER;
}

/*
 * Sets errno, which the callers of evsel__open() read. It leaves the thread map's err_thread
 * unset, so that perf stat --per-thread does not drop a thread and retry when a device fails.
 */
int pmu_ops__open(struct evsel *evsel)
{
	int err = wants_samples(evsel) ? -EINVAL : evsel__ops(evsel)->open(evsel);

	/* perf trace prints only the errno. */
	if (wants_samples(evsel) && !evsel->core.attr.sample_period)
		pr_err("%s: %s\n", evsel__name(evsel), NO_SAMPLES);
	/* After EACCES, perf would rename the event and try again with :u. */
	if (err == -EACCES)
		err = -EPERM;
	if (err)
		errno = -err;
	return err;
}

/* These two are for a perf stat that skips every event that fails to open. */
void pmu_ops__note_refusal(struct evsel *evsel, int err)
{
	if (err != EOPNOTSUPP && !*refusal)
		pmu_ops__open_strerror(evsel, refusal, sizeof(refusal));
}

int pmu_ops__report_refusal(void)
{
	if (*refusal)
		ui__error("%s\n", refusal);
	return *refusal ? -1 : 0;
}

/* The kernel's ids count up from 1, and never get this far. */
int pmu_ops__make_ids(struct evsel *evsel, struct evlist *evlist)
{
	static u64 next_id = 1ULL << 62;

	for (int idx = 0; idx < xyarray__max_x(evsel->core.sample_id); idx++) {
		for (int thread = 0; thread < xyarray__max_y(evsel->core.sample_id); thread++)
			perf_evlist__id_add(evlist__core(evlist), &evsel->core, idx, thread,
					    next_id++);
	}
	return 0;
}

int pmu_ops__open_strerror(struct evsel *evsel, char *msg, size_t size)
{
	if (wants_samples(evsel))
		return scnprintf(msg, size, "%s: %s", evsel__name(evsel), NO_SAMPLES);
	return scnprintf(msg, size, "Cannot count %s: %s.", evsel__name(evsel),
			 evsel__ops(evsel)->open_error());
}

/* Enables or disables the events called @name, or all of them if it is NULL. */
void pmu_ops__enable(struct evlist *evlist, const char *name, bool enable)
{
	const struct perf_pmu_ops *ops;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		ops = evsel__ops(evsel);
		if (ops && (!name || evsel__name_is(evsel, name)))
			ops->set_enabled(evsel, enable);
	}
	for_each_pmu_ops(ops)
		ops->apply_enabled();
}

/* A machine-wide count goes to the first CPU and thread, and only there. */
int pmu_ops__read(struct evsel *evsel, int cpu_map_idx, int thread)
{
	struct perf_counts_values *total = perf_counts(evsel->counts, cpu_map_idx, thread);

	*total = (struct perf_counts_values){};
	if (!evsel__is_machine_wide(evsel) || (cpu_map_idx == 0 && thread == 0))
		evsel__ops(evsel)->read(evsel, total);
	return 0;
}

void pmu_ops__exit(struct evsel *evsel)
{
	if (evsel__ops(evsel))
		evsel__ops(evsel)->exit(evsel);
}
