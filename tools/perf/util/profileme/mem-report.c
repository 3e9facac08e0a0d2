// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <perfx/profileme/addresses.h>
#include <perfx/profileme/profileme.h>

#include "addr_location.h"
#include "compat/base.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "mem-events.h"
#include "mem-info.h"
#include "mem-report.h"
#include "profileme.h"
#include "sample.h"
#include "session.h"
#include "sort.h"

static s64 operation_of(const struct hist_entry *he)
{
	return he->mem_info ? mem_info__const_data_src(he->mem_info)->mem_op : PERF_MEM_OP_NA;
}

static s64 sort__op_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return operation_of(right) - operation_of(left);
}

static int hist_entry__op_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	char name[16];

	perf_mem__op_scnprintf(name, sizeof(name), he->mem_info);
	return scnprintf(bf, size, "%-*s", width, name);
}

struct sort_entry sort_mem_op = {
	.se_header	= "Operation",
	.se_cmp		= sort__op_cmp,
	.se_snprintf	= hist_entry__op_snprintf,
	.se_width_idx	= HISTC_MEM_OP,
};

bool mem_report__is_implied(void)
{
	return perfx_profileme_has_memory_key(sort_order) ||
	       perfx_profileme_has_memory_key(field_order);
}

static struct evsel *first_profileme_event(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_profileme(evsel, evlist__env(evlist)))
			return evsel;
	}
	return NULL;
}

/* Like the lists that sort.c makes, the new one lasts as long as perf. */
static bool add_columns(const char **keys)
{
	if (!*keys)
		return true;
	*keys = perfx_profileme_add_memory_columns(*keys);
	return *keys;
}

/*
 * A row is shown or hidden as its first sample is. So samples that pass a
 * filter must not share a row with those that fail it.
 */
static bool add_filtered_columns(void)
{
	const struct symbol_conf *conf = &symbol_conf;
	char *keys;

	if (!conf->comm_list_str && !conf->pid_list_str && !conf->tid_list_str &&
	    !conf->dso_list_str && !conf->sym_list_str)
		return true;
	if (!sort_order)
		sort_order = is_strict_order(field_order) ? "" : "+";
	if (asprintf(&keys, "%s%s%s%s%s", sort_order, conf->comm_list_str ? ",comm" : "",
		     conf->pid_list_str || conf->tid_list_str ? ",pid" : "",
		     conf->dso_list_str ? ",dso" : "", conf->sym_list_str ? ",sym" : "") < 0)
		return false;
	sort_order = keys;
	return true;
}

int mem_report__choose_columns(struct evlist *evlist)
{
	struct evsel *evsel = first_profileme_event(evlist);

	if (!evsel)
		return 0;
	if (!sort_order && !field_order)
		sort_order = perfx_profileme_default_memory_columns(&evsel->core.attr);
	if (!add_columns(&sort_order) || !add_columns(&field_order) || !add_filtered_columns())
		return -ENOMEM;
	return 0;
}

/* An AUX area's samples have no event until it is decoded. */
static bool has_data_sources(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC ||
		    evsel->core.attr.type >= PERF_TYPE_MAX)
			return true;
	}
	return false;
}

int mem_report__pipe_header_done(struct evlist *evlist)
{
	const char *sort = sort_order, *fields = field_order;
	int err;

	if (!has_data_sources(evlist))
		return mem_report__refuse(evlist);
	if (!first_profileme_event(evlist))
		return 0;

	reset_output_field();
	sort_order = sort;
	field_order = fields;
	err = mem_report__choose_columns(evlist) ?: evlist__setup_sorting(evlist);
	sort__setup_elide(NULL);
	return err;
}

int mem_report__refuse(struct evlist *evlist)
{
	bool is_alpha = perf_env__is_alpha(evlist__env(evlist));

	ui__error("%s\n", perfx_profileme_explain_no_data_sources(is_alpha));
	return -1;
}

int mem_report__refuse_c2c(struct perf_env *env)
{
	if (!perf_env__is_alpha(env))
		return 0;
	pr_err("%s\n", perfx_profileme_explain_no_c2c());
	return -1;
}

u64 mem_report__add_cost(struct evsel *evsel, const struct perf_sample *sample,
			 const struct addr_location *al)
{
	union perf_mem_data_src source = { .val = sample->data_src };
	struct hists *hists = evsel__hists(evsel);
	u64 cost = sample->weight ?: 1;

	/* Only ProfileMe measures a weight of 0. Elsewhere it means that there is none. */
	if (evsel__is_profileme(evsel, evsel__env(evsel)))
		cost = perfx_profileme_is_weighted(&evsel->core.attr) ? sample->weight : 1;

	/* The sums are parts of hists__total_period(). */
	if ((symbol_conf.filter_relative && al->filtered) || source.mem_op & PERF_MEM_OP_NA)
		return cost;
	hists->accesses[!!sample->addr]++;
	if (source.mem_dtlb & PERF_MEM_TLB_MISS)
		hists->dtb_misses[!!sample->addr]++;
	if (source.mem_op & PERF_MEM_OP_LOAD)
		hists->load_cost += cost;
	else if (source.mem_op & PERF_MEM_OP_STORE)
		hists->store_cost += cost;
	return cost;
}

static char *notes_of(struct evsel *evsel, const char *prefix)
{
	struct hists *hists = evsel__hists(evsel);
	struct perfx_profileme_memory_costs costs = {
		.total	= hists__total_period(hists),
		.loads	= hists->load_cost,
		.stores	= hists->store_cost,
	};
	struct perfx_profileme_address_counts counts = {
		.accesses		 = hists->accesses[false] + hists->accesses[true],
		.accesses_with_address	 = hists->accesses[true],
		.dtb_misses		 = hists->dtb_misses[false] + hists->dtb_misses[true],
		.dtb_misses_with_address = hists->dtb_misses[true],
	};
	char *on_costs = perfx_profileme_describe_memory(&evsel->core.attr, &costs, prefix);
	char *on_addresses = perfx_profileme_describe_addresses(&evsel->core.attr, &counts, prefix);
	char *notes;

	if (!on_costs || !on_addresses || asprintf(&notes, "%s%s", on_costs, on_addresses) < 0)
		notes = NULL;
	free(on_costs);
	free(on_addresses);
	return notes;
}

size_t mem_report__fprintf_notes(struct evsel *evsel, FILE *fp)
{
	size_t printed;
	char *notes;

	if (!perf_env__is_alpha(evsel__env(evsel)))
		return 0;
	notes = notes_of(evsel, "\n# ");
	printed = fprintf(fp, "%s", notes ?: "");
	free(notes);
	return printed;
}

void mem_report__replace_tip(struct evlist *evlist, char **tip)
{
	struct evsel *evsel = first_profileme_event(evlist);
	char *notes = evsel ? notes_of(evsel, " ") : NULL;

	if (notes) {
		free(*tip);
		*tip = notes;
	}
}
