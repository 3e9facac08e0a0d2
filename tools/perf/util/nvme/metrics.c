// SPDX-License-Identifier: GPL-2.0
/* Computes NVMe metrics with perf's expression parser, and prints them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "evlist.h"
#include "evsel.h"
#include "expr.h"
#include "nvme-pmu.h"
#include "stat.h"

/* The row that a metric is printed in. */
struct metric_row {
	const struct perf_stat_config *config;
	struct evsel *evsel;
	int aggr_idx;
};

static bool counts_the_same(const struct evsel *evsel, const struct perfx_nvme_attr *attr)
{
	return evsel->core.attr.type == PERF_PMU_TYPE_NVME_START + attr->drive &&
	       evsel->core.attr.config == attr->config && evsel->core.attr.config1 == attr->config1;
}

/* It searches from the end, as the events of -M follow those of -e, which may repeat them. */
static struct evsel *find_operand(struct evsel *own, const struct perfx_nvme_attr *attr)
{
	struct evsel *evsel;

	if (counts_the_same(own, attr))
		return own;
	evlist__for_each_entry_reverse(own->evlist, evsel) {
		if (counts_the_same(evsel, attr))
			return evsel;
	}
	return NULL;
}

static struct perfx_nvme_measure measure(void *context, const struct perfx_nvme_attr *attr)
{
	const struct metric_row *row = context;
	struct evsel *evsel = find_operand(row->evsel, attr);
	const struct perf_counts_values *counts;

	if (!evsel)
		return (struct perfx_nvme_measure){};
	counts = &evsel->stats->aggr[row->aggr_idx].counts;
	return (struct perfx_nvme_measure){
		.mean		= evsel__exact_mean(evsel, row->config, counts->val),
		.nanoseconds	= counts->run,
		.runs		= evsel__averaged_runs(evsel, row->config) ?: 1,
	};
}

double nvme__evaluate(const char *formula, const struct perfx_nvme_variable *variables,
		      size_t nr_variables)
{
	struct expr_parse_ctx *ctx = expr__ctx_new();
	bool failed = !ctx;
	double value;

	for (size_t i = 0; !failed && i < nr_variables; i++) {
		char *id = strdup(variables[i].name);

		failed = !id || expr__add_id_val(ctx, id, variables[i].value);
	}
	if (failed || expr__parse(&value, ctx, formula))
		value = NAN;
	expr__ctx_free(ctx);
	return value;
}

bool nvme__print_metric(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx,
			struct perf_stat_output_ctx *out)
{
	struct metric_row row = { config, evsel, aggr_idx };
	const struct perfx_nvme_evaluator evaluator = { measure, nvme__evaluate, &row };
	const struct perfx_nvme_attr attr = nvme__attr(evsel);
	const struct perfx_nvme_style style = {
		.human_readable	= !config->csv_output && !config->json_output,
		.metric_only	= config->metric_only,
		.header		= out->force_header,
	};
	struct perfx_nvme_cell cell;

	if (!perfx_nvme_metric_cell(&attr, &evaluator, style, &cell))
		return false;
	out->print_metric(config, out->ctx, METRIC_THRESHOLD_UNKNOWN, cell.format, cell.title,
			  cell.format ? cell.value : NAN);
	return true;
}
