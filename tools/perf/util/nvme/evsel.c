// SPDX-License-Identifier: GPL-2.0
/* Opens, enables and reads NVMe evsels. They have no file descriptor, so no system call can. */
#include <errno.h>
#include <string.h>
#include <internal/evlist.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>
#include <perfx/nvme/nvme.h>
#include "counts.h"
#include "debug.h"
#include "evlist.h"
#include "nvme-pmu.h"
#include "time-utils.h"

#define NO_SAMPLES "NVMe events can be counted but not sampled. Try 'perf stat -I'."

void evsel__nvme_attr(const struct evsel *evsel, struct perfx_nvme_attr *attr)
{
	attr->drive = evsel->core.attr.type - PERF_PMU_TYPE_NVME_START;
	attr->config = evsel->core.attr.config;
	attr->config1 = evsel->core.attr.config1;
	attr->config2 = evsel->core.attr.config2;
}

/* Chooses the CPU whose row shows the event. */
int evsel__nvme_set_cpu(struct evsel *evsel, int cpu)
{
	struct perf_cpu_map *cpus;
	char list[16];

	scnprintf(list, sizeof(list), "%d", cpu);
	cpus = perf_cpu_map__new(list);
	if (!cpus)
		return -ENOMEM;
	perf_cpu_map__put(evsel->core.cpus);
	perf_cpu_map__put(evsel->core.own_cpus);
	evsel->core.cpus = cpus;
	evsel->core.own_cpus = perf_cpu_map__get(cpus);
	return 0;
}

int evlist__nr_nvme(struct evlist *evlist)
{
	struct evsel *evsel;
	int nr = 0;

	evlist__for_each_entry(evlist, evsel)
		nr += evsel__is_nvme(evsel);
	return nr;
}

/* Starts the drive's thread if need be, but sends the drive nothing. */
int evsel__nvme_add(struct evsel *evsel, struct perfx_nvme_session *session)
{
	struct perfx_nvme_attr attr;

	evsel__nvme_attr(evsel, &attr);
	return perfx_nvme_session__add(session, evsel, &attr);
}

/* duration_time starts when it is opened. Restarting it leaves out the wait for the drives. */
static void restart_clocks(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__tool_event(evsel) == PERF_TOOL_DURATION_TIME)
			evsel->start_time = rdclock();
	}
}

/* Opens the list's other NVMe events too, so that all share one first reading. */
static int open_together(struct perfx_nvme_session *session, struct evsel *evsel)
{
	struct evlist *evlist = evsel->evlist;
	bool only_nvme = !evlist || evlist__nr_nvme(evlist) == evlist->core.nr_entries;
	int err = evsel__nvme_add(evsel, session);
	struct evsel *pos;

	if (evlist) {
		evlist__for_each_entry(evlist, pos) {
			if (!err && evsel__is_nvme(pos) && !pos->core.fd && !pos->errored)
				err = evsel__nvme_add(pos, session);
		}
	}
	if (!err)
		err = perfx_nvme_session__open(session, only_nvme);
	if (evlist)
		restart_clocks(evlist);
	return err ?: perfx_nvme_session__take_open_result(session, evsel);
}

static bool wants_samples(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	/* perf trace samples with no period, and perf stat record counts with an identifier. */
	return attr->sample_period || attr->sample_type & ~PERF_SAMPLE_IDENTIFIER;
}

/*
 * Sets errno, which the callers of evsel__open() read. It leaves the thread map's err_thread
 * unset, so that perf stat --per-thread does not drop a thread and retry when a drive fails.
 */
int evsel__nvme_open(struct evsel *evsel)
{
	struct perfx_nvme_session *session = nvme_pmus__session();
	int err;

	if (wants_samples(evsel))
		err = -EINVAL;
	else
		err = session ? perfx_nvme_session__take_open_result(session, evsel) : -ENOMEM;
	if (err == -ENOENT)
		err = open_together(session, evsel);
	if (err)
		errno = -err;
	return err;
}

int evlist__nvme_strerror(char *msg, size_t size)
{
	scnprintf(msg, size, "%s", NO_SAMPLES);
	return 0;
}

int evsel__nvme_strerror(struct evsel *evsel, char *msg, size_t size)
{
	if (wants_samples(evsel))
		return scnprintf(msg, size, "%s: %s", evsel__name(evsel), NO_SAMPLES);
	return scnprintf(msg, size, "Cannot count %s: %s.", evsel__name(evsel), perfx_last_error());
}

int evsel__nvme_enable(struct evsel *evsel, bool enable)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();

	if (!session)
		return -EBADF;
	perfx_nvme_session__set_enabled(session, evsel, enable);
	return perfx_nvme_session__apply_enabled(session);
}

/* Enables or disables the NVMe events called @name, or all of them if it is NULL. */
void evlist__nvme_enable(struct evlist *evlist, const char *name, bool enable)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();
	struct evsel *evsel;

	if (!session)
		return;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_nvme(evsel) && (!name || evsel__name_is(evsel, name)))
			perfx_nvme_session__set_enabled(session, evsel, enable);
	}
	if (perfx_nvme_session__apply_enabled(session))
		pr_err("NVMe: %s\n", perfx_last_error());
}

/* A drive belongs to no CPU or thread. Its count goes to the first of each, and only there. */
int evsel__nvme_read(struct evsel *evsel, int cpu_map_idx, int thread)
{
	struct perf_counts_values *values = perf_counts(evsel->counts, cpu_map_idx, thread);
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();
	struct perfx_nvme_count count = {};

	if (session && cpu_map_idx == 0 && thread == 0)
		count = perfx_nvme_session__total(session, evsel);
	values->val = count.value;
	values->ena = count.nanoseconds;
	values->run = count.nanoseconds;
	return 0;
}

/* perf stat record needs an ID for each event. These are far above any that the kernel gives. */
int evsel__synthesize_ids(struct evsel *evsel, struct evlist *evlist)
{
	static u64 next_id = 1ULL << 62;

	for (int cpu = 0; cpu < xyarray__max_x(evsel->core.sample_id); cpu++) {
		for (int thread = 0; thread < xyarray__max_y(evsel->core.sample_id); thread++)
			perf_evlist__id_add(&evlist->core, &evsel->core, cpu, thread, next_id++);
	}
	return 0;
}

void evsel__nvme_exit(struct evsel *evsel)
{
	struct perfx_nvme_session *session = nvme_pmus__session_if_open();

	if (session && perfx_nvme_session__remove(session, evsel))
		nvme_pmus__delete_session();
}
