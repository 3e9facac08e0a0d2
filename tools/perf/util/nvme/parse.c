// SPDX-License-Identifier: GPL-2.0
/* Creates NVMe evsels from the arguments of -e and -M. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/list.h>
#include <perf/cpumap.h>
#include "cpumap.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "nvme-pmu.h"
#include "parse-events.h"
#include "pmus.h"

struct new_evsels {
	struct list_head *list;
	int idx;
	bool cpu_offline;
};

static bool cpu_is_online(int cpu)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	bool found = perf_cpu_map__has(online, (struct perf_cpu){ .cpu = cpu });

	perf_cpu_map__put(online);
	return found;
}

static int add_row(void *context, const struct perfx_nvme_row *row)
{
	struct perf_event_attr attr = {
		.type = PERF_PMU_TYPE_NVME_START + row->attr.drive,
		.config = row->attr.config,
		.config1 = row->attr.config1,
		.config2 = row->attr.config2,
		.sample_period = row->interval_ms,
	};
	struct perf_pmu *pmu = perf_pmus__find_by_type(attr.type);
	struct new_evsels *added = context;
	struct evsel *evsel;

	if (row->cpu >= 0 && !cpu_is_online(row->cpu)) {
		added->cpu_offline = true;
		return -EINVAL;
	}
	event_attr_init(&attr);
	evsel = pmu ? parse_events__add_event(added->idx++, &attr, row->label, row->metric_id, pmu)
		    : NULL;
	if (!evsel)
		return -ENOMEM;
	list_add_tail(&evsel->core.node, added->list);

	/* The label already tells the drives apart. */
	evsel->use_config_name = true;
	if (attr.config2)
		evsel->metric_leader = evsel;
	evsel->scale = row->scale;
	free((char *)evsel->unit);
	evsel->unit = strdup(row->unit);
	if (!evsel->unit)
		return -ENOMEM;
	return row->cpu >= 0 ? evsel__set_row_cpu(evsel, row->cpu) : 0;
}

static void delete_evsels(struct list_head *list)
{
	struct evsel *evsel, *next;

	list_for_each_entry_safe(evsel, next, list, core.node) {
		list_del_init(&evsel->core.node);
		evsel__put(evsel);
	}
}

static struct perfx_nvme_term convert_term(const struct parse_events_term *term)
{
	bool is_text = term->type_val == PARSE_EVENTS__TERM_TYPE_STR;

	return (struct perfx_nvme_term){
		/* perf's own terms, such as name=, carry a type in place of a name. */
		.name = term->config ?: parse_events__term_type_str(term->type_term),
		.text = is_text ? term->val.str : NULL,
		.has_number = !is_text && !term->no_value,
		.number = is_text ? 0 : term->val.num,
	};
}

static void report_error(struct parse_events_error *errors, const struct list_head *terms,
			 int column, struct perfx_nvme_error error)
{
	const struct parse_events_term *term;

	list_for_each_entry(term, terms, list) {
		if (error.term-- == 0)
			column = term->err_term;
	}
	if (errors)
		parse_events_error__handle(errors, column, strdup(error.message),
					   error.help ? strdup(error.help) : NULL);
}

int nvme__parse_event(struct parse_events_state *parse_state, const char *head,
		      const struct parse_events_terms *terms, int column, struct list_head *list)
{
	static const struct perfx_nvme_error offline = { "cpu= names no online CPU", NULL, -1 };
	LIST_HEAD(no_terms);
	const struct list_head *term_list = terms ? &terms->terms : &no_terms;
	struct new_evsels added = { list, parse_state->idx, false };
	struct perfx_nvme_session *session = nvme__session();
	const struct parse_events_term *term;
	struct perfx_nvme_term *converted;
	size_t nr = 0;
	int err;

	list_for_each_entry(term, term_list, list)
		nr++;
	converted = session ? calloc(nr + 1, sizeof(*converted)) : NULL;
	if (!converted)
		return -ENOMEM;
	nr = 0;
	list_for_each_entry(term, term_list, list)
		converted[nr++] = convert_term(term);

	err = perfx_nvme_session__parse_event(session, head, converted, nr, add_row, &added);
	free(converted);
	if (err && err != -ENOENT)
		report_error(parse_state->error, term_list, column,
			     added.cpu_offline ? offline : perfx_nvme_last_parse_error());
	if (err)
		delete_evsels(list);
	else
		parse_state->idx = added.idx;
	return err;
}

int nvme__parse_metrics(struct evlist *evlist, const struct perf_stat_config *config,
			char *metrics)
{
	LIST_HEAD(list);
	struct new_evsels added = { &list, evlist__nr_entries(evlist), false };
	struct perfx_nvme_session *session = nvme__session();
	int err;

	if (!session)
		return -ENOMEM;
	nvme__choose_messages(config);
	err = perfx_nvme_session__parse_metrics(session, metrics, add_row, &added);
	if (err) {
		nvme__print_error();
		delete_evsels(&list);
	}
	evlist__splice_list_tail(evlist, &list);
	return err;
}
