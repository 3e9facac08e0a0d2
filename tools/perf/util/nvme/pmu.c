// SPDX-License-Identifier: GPL-2.0
/* The table of the NVMe PMUs' operations, and the library's session, which they share. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include "debug.h"
#include "nvme-pmu.h"
#include "stat.h"

static struct perfx_nvme_session *session;
static bool show_notes;

static void print_message(bool warning, const char *text)
{
	if (warning || show_notes || verbose > 0)
		pr_warning("%s\n", text);
}

/* Notes are for people, and would be in the way of a program that reads the output. */
void nvme__choose_messages(const struct perf_stat_config *config)
{
	show_notes = !config->csv_output && !config->json_output;
}

void nvme__show_notes(void)
{
	show_notes = true;
}

/* Prints the library's last failure. */
void nvme__print_error(void)
{
	struct perfx_nvme_error error = perfx_nvme_last_parse_error();

	pr_err("%s\n", error.message);
	if (error.help)
		pr_err("%s\n", error.help);
}

/* Forgets all drives, and from now on looks for them below @path. */
int nvme__use_sysfs(const char *path)
{
	nvme__delete_session();
	session = perfx_nvme_session__new(path, print_message);
	return session ? 0 : -ENOMEM;
}

/* Creates the session on first use. Returns NULL if out of memory. */
struct perfx_nvme_session *nvme__session(void)
{
	if (!session)
		nvme__use_sysfs(sysfs__mountpoint() ?: "/sys");
	return session;
}

struct perfx_nvme_session *nvme__session_if_open(void)
{
	return session;
}

void nvme__delete_session(void)
{
	perfx_nvme_session__delete(session);
	session = NULL;
}

static int nvme__init_pmu(struct perf_pmu *pmu)
{
	char name[32];

	snprintf(name, sizeof(name), "nvme_nvme%u", pmu->type - PERF_PMU_TYPE_NVME_START);
	free((char *)pmu->name);
	pmu->name = strdup(name);
	pmu->alias_name = strdup(name + strlen("nvme_"));
	return pmu->name && pmu->alias_name ? 0 : -ENOMEM;
}

const struct perf_pmu_ops nvme_pmu_ops = {
	.first_type		= PERF_PMU_TYPE_NVME_START,
	.last_type		= PERF_PMU_TYPE_NVME_END,
	.machine_wide		= true,
	.is_gauge		= nvme__is_gauge,
	.init_pmu		= nvme__init_pmu,
	.parse_event		= nvme__parse_event,
	.parse_metrics		= nvme__parse_metrics,
	.prepare_list		= nvme__prepare_list,
	.list_events		= nvme__list_events,
	.print_metrics		= nvme__print_metrics,
	.print_named_pmu	= nvme__print_named_pmu,
	.prepare_stat		= nvme__prepare_stat,
	.open			= nvme__open,
	.open_error		= perfx_last_error,
	.set_enabled		= nvme__set_enabled,
	.read			= nvme__read,
	.last_reading		= nvme__last_reading,
	.print_metric		= nvme__print_metric,
	.exit			= nvme__exit,
	.apply_enabled		= nvme__apply_enabled,
	.fetch			= nvme__fetch,
	.finish_run		= nvme__finish_run,
	.prepare_record		= nvme__prepare_record,
	.take_readings		= nvme__take_readings,
	.repeat_readings	= nvme__repeat_readings,
};
