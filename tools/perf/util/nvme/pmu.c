// SPDX-License-Identifier: GPL-2.0
/* The NVMe PMUs, and the library's session, which they share. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/list.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perfx/nvme/nvme.h>
#include "debug.h"
#include "nvme-pmu.h"
#include "pmu.h"

static LIST_HEAD(nvme_pmus);
static struct perfx_nvme_session *session;
static bool show_notes;

/* This needs no drive, because the type may come from a file that was recorded elsewhere. */
struct perf_pmu *nvme_pmus__find_by_type(u32 type)
{
	struct perf_pmu *pmu;
	char name[32];

	list_for_each_entry(pmu, &nvme_pmus, list) {
		if (pmu->type == type)
			return pmu;
	}

	pmu = zalloc(sizeof(*pmu));
	if (!pmu)
		return NULL;
	INIT_LIST_HEAD(&pmu->format);
	INIT_LIST_HEAD(&pmu->aliases);
	INIT_LIST_HEAD(&pmu->caps);
	pmu->type = type;
	pmu->sysfs_aliases_loaded = true;
	pmu->cpu_aliases_added = true;
	snprintf(name, sizeof(name), "nvme_nvme%u", type - PERF_PMU_TYPE_NVME_START);
	pmu->name = strdup(name);
	pmu->alias_name = strdup(name + strlen("nvme_"));
	pmu->cpus = perf_cpu_map__new("0");
	if (!pmu->name || !pmu->alias_name || !pmu->cpus) {
		perf_pmu__delete(pmu);
		return NULL;
	}
	list_add(&pmu->list, &nvme_pmus);
	return pmu;
}

void nvme_pmus__destroy(void)
{
	struct perf_pmu *pmu, *next;

	list_for_each_entry_safe(pmu, next, &nvme_pmus, list) {
		list_del(&pmu->list);
		perf_pmu__delete(pmu);
	}
	nvme_pmus__delete_session();
}

static void print_message(bool warning, const char *text)
{
	if (warning || show_notes || verbose > 0)
		pr_warning("%s\n", text);
}

void nvme_pmus__show_notes(bool show)
{
	show_notes = show;
}

/* Forgets all drives, and from now on looks for them below @path. */
int nvme_pmus__use_sysfs(const char *path)
{
	nvme_pmus__delete_session();
	session = perfx_nvme_session__new(path, print_message);
	return session ? 0 : -ENOMEM;
}

/* Creates the session on first use. Returns NULL if out of memory. */
struct perfx_nvme_session *nvme_pmus__session(void)
{
	if (!session)
		nvme_pmus__use_sysfs(sysfs__mountpoint() ?: "/sys");
	return session;
}

struct perfx_nvme_session *nvme_pmus__session_if_open(void)
{
	return session;
}

void nvme_pmus__delete_session(void)
{
	perfx_nvme_session__delete(session);
	session = NULL;
}
