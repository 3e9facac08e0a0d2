// SPDX-License-Identifier: GPL-2.0
/* Creates the PMUs that have a table of operations, and parses and lists their events. */
#include <errno.h>
#include <string.h>
#include <linux/list.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "nvme/nvme-pmu.h"
#include "parse-events.h"
#include "pmu-ops.h"

const struct perf_pmu_ops *const all_pmu_ops[] = { &nvme_pmu_ops, NULL };

const struct perf_pmu_ops *perf_pmu_type__ops(u32 type)
{
	const struct perf_pmu_ops *ops;

	for_each_pmu_ops(ops) {
		if (type >= ops->first_type && type <= ops->last_type)
			break;
	}
	return ops;
}

struct perf_pmu *pmu_ops__new_pmu(struct list_head *pmus, u32 type)
{
	struct perf_pmu *pmu = zalloc(sizeof(*pmu));

	if (!pmu)
		return NULL;
	pmu->type = type;
	/* sysfs has nothing on it. */
	pmu->sysfs_aliases_loaded = true;
	pmu->cpu_aliases_added = true;
	pmu->caps_initialized = true;
	pmu->cpus = perf_cpu_map__new("0");
	if (perf_pmu__init_tables(pmu) || !pmu->cpus ||
	    perf_pmu_type__ops(type)->init_pmu(pmu)) {
		perf_pmu__delete(pmu);
		return NULL;
	}
	list_add_tail(&pmu->list, pmus);
	return pmu;
}

/*
 * The parser ends each failure with "Bad event name" or the like, and prints that first. After a
 * message that names the cause, this sends it to a list that is never printed.
 */
static void drop_further_errors(struct parse_events_state *parse_state)
{
	static struct parse_events_error dropped = { .list = LIST_HEAD_INIT(dropped.list) };

	parse_events_error__exit(&dropped);
	parse_state->error = &dropped;
}

/* Parses an event that no kernel PMU took, written as @head alone or with @terms. */
int pmu_ops__parse_event(struct parse_events_state *parse_state, const char *head,
			 const struct parse_events_terms *terms, int column,
			 struct list_head *list)
{
	const struct perf_pmu_ops *ops;

	for_each_pmu_ops(ops) {
		int err = ops->parse_event(parse_state, head, terms, column, list);

		if (err == -ENOENT)
			continue;
		if (err)
			drop_further_errors(parse_state);
		/* Taking these events out of their groups loses nothing, so it needs no warning. */
		parse_state->wild_card_pmus = true;
		return err;
	}
	return -ENOENT;
}

/* Takes these PMUs' metrics out of the list *@metrics, which is freed if that leaves none. */
int pmu_ops__parse_metrics(struct evlist *evlist, const struct perf_stat_config *config,
			   char **metrics)
{
	const struct perf_pmu_ops *ops;

	if (!*metrics || !**metrics)
		return 0;
	for_each_pmu_ops(ops) {
		int err = ops->parse_metrics(evlist, config, *metrics);

		if (err)
			return err;
	}
	if (!**metrics)
		zfree(metrics);
	return 0;
}

int pmu_ops__prepare_list(int argc, const char **argv, const char *pmu_glob)
{
	const struct perf_pmu_ops *ops;
	int err = 0;

	for_each_pmu_ops(ops)
		err = ops->prepare_list(argc, argv, pmu_glob) ?: err;
	return err;
}

int pmu_ops__list_events(struct perf_pmu *pmu, void *state, pmu_event_callback cb)
{
	return perf_pmu_type__ops(pmu->type)->list_events(pmu, state, cb);
}

void pmu_ops__print_metrics(const struct print_callbacks *print_cb, void *print_state)
{
	const struct perf_pmu_ops *ops;

	for_each_pmu_ops(ops)
		ops->print_metrics(print_cb, print_state);
}

/* Returns whether @word is meant as such a PMU's name. Sets *@err if it could not be listed. */
bool pmu_ops__print_named_pmu(const struct print_callbacks *print_cb, void *print_state,
			      const char *word, int *err)
{
	const struct perf_pmu_ops *ops;

	for_each_pmu_ops(ops) {
		int ret = ops->print_named_pmu(print_cb, print_state, word);

		if (ret == -ENOENT)
			continue;
		*err = ret ?: *err;
		return true;
	}
	return false;
}
