// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/symbol.h"
#include "ratios.h"
#include "state.h"

#define RATIO_KEY "ratio"
/* That of "99999.999". */
#define RATIO_WIDTH 9
/* It sorts below all ratios. */
#define NO_RATIO (-1.0)

static struct perfx_sample_read_member member_of(struct evsel *evsel, u64 period)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return (struct perfx_sample_read_member) {
		.name		= evsel__name(evsel),
		.type		= attr->type,
		.config		= attr->config,
		.excluded	= attr->exclude_user | attr->exclude_kernel << 1 |
				  attr->exclude_hv << 2 | attr->exclude_idle << 3 |
				  attr->exclude_host << 4,
		.period		= period,
	};
}

const char *sample_read__metrics(struct perf_session *session, const struct perf_sample *sample)
{
	struct sample_read_state *state = active_state(session);
	struct perfx_sample_read_member *group;
	size_t last = state ? state->block.nr : 0;
	const char *lines;

	while (last && !state->block.counts[last - 1].period)
		last--;
	if (!last || state->block.counts[last - 1].id != sample->id)
		return "";
	group = calloc(state->block.nr, sizeof(*group));
	if (!group)
		return "";
	for (size_t i = 0; i < state->block.nr; i++) {
		const struct perfx_sample_read_count *count = &state->block.counts[i];

		group[i] = member_of(evlist__id2evsel(session->evlist, count->id), count->period);
	}
	lines = perfx_sample_read_metrics(group, state->block.nr);
	free(group);
	return lines ?: "";
}

static double ratio_of(struct hist_entry *he, int group_idx)
{
	struct hist_entry *pair;

	if (!he->stat.period)
		return NO_RATIO;
	list_for_each_entry(pair, &he->pairs.head, pairs.node) {
		if (evsel__group_idx(hists_to_evsel(pair->hists)) == group_idx)
			return (double)pair->stat.period / he->stat.period;
	}
	return 0;
}

/* Each member has a cell, under the heading "member/leader". */
static int cell_width(struct evsel *member, struct evsel *leader)
{
	int heading = strlen(evsel__name(member)) + 1 + strlen(evsel__name(leader));

	return symbol_conf.field_sep ? 0 : max(heading, RATIO_WIDTH);
}

/* Prints the cells of @he, or their headings if that is NULL. */
static int print_cells(struct perf_hpp *hpp, struct hists *hists, struct hist_entry *he)
{
	struct evsel *leader = hists_to_evsel(hists), *member;
	int printed = 0;

	if (!evsel__is_group_event(leader))
		return scnprintf(hpp->buf, hpp->size, "%*s",
				 symbol_conf.field_sep ? 0 : RATIO_WIDTH, he ? "N/A" : "Ratio");
	for_each_group_member(member, leader) {
		const char *gap = printed ? symbol_conf.field_sep ?: "  " : "";
		double ratio = he ? ratio_of(he, evsel__group_idx(member)) : NO_RATIO;
		const char *text = ratio < 0 ? "-" : perfx_sample_read_format_ratio(ratio) ?: "?";
		char heading[256];

		if (!he)
			scnprintf(heading, sizeof(heading), "%s/%s", evsel__name(member),
				  evsel__name(leader));
		/* As in perf's other columns, a name must not hold the separator. */
		for (char *at = heading; !he && symbol_conf.field_sep &&
		     (at = strchr(at, *symbol_conf.field_sep)) && *at; at++)
			*at = '.';
		printed += scnprintf(hpp->buf + printed, hpp->size - printed, "%s%*s", gap,
				     cell_width(member, leader), he ? text : heading);
	}
	return printed;
}

static int ratio__header(struct perf_hpp_fmt *fmt __maybe_unused, struct perf_hpp *hpp,
			 struct hists *hists, int line __maybe_unused, int *span __maybe_unused)
{
	return print_cells(hpp, hists, NULL);
}

static int ratio__entry(struct perf_hpp_fmt *fmt __maybe_unused, struct perf_hpp *hpp,
			struct hist_entry *he)
{
	return print_cells(hpp, he->hists, he);
}

static int ratio__width(struct perf_hpp_fmt *fmt __maybe_unused,
			struct perf_hpp *hpp __maybe_unused, struct hists *hists)
{
	struct evsel *leader = hists_to_evsel(hists), *member;
	int width = 0;

	if (!evsel__is_group_event(leader))
		return RATIO_WIDTH;
	for_each_group_member(member, leader)
		width += (width ? 2 : 0) + cell_width(member, leader);
	return width;
}

/* A ratio is computed from an entry's sums, so it has no part in forming the entries. */
static int64_t ratio__cmp(struct perf_hpp_fmt *fmt __maybe_unused,
			  struct hist_entry *a __maybe_unused, struct hist_entry *b __maybe_unused)
{
	return 0;
}

static int64_t ratio__sort(struct perf_hpp_fmt *fmt __maybe_unused, struct hist_entry *a,
			   struct hist_entry *b)
{
	struct evsel *leader = hists_to_evsel(a->hists);
	int idx = symbol_conf.group_sort_idx;
	double left, right;

	if (!evsel__is_group_event(leader))
		return 0;
	if (idx < 1 || idx >= leader->core.nr_members)
		idx = 1;
	left = ratio_of(a, idx);
	right = ratio_of(b, idx);
	return (left > right) - (left < right);
}

static bool ratio__equal(struct perf_hpp_fmt *a, struct perf_hpp_fmt *b)
{
	return a->entry == b->entry;
}

static void ratio__free(struct perf_hpp_fmt *fmt)
{
	free(fmt);
}

static int add_column(struct perf_hpp_list *list, const char *key,
		      void add(struct perf_hpp_list *list, struct perf_hpp_fmt *fmt))
{
	struct perf_hpp_fmt *fmt;

	if (strcasecmp(key, RATIO_KEY))
		return -ESRCH;
	fmt = malloc(sizeof(*fmt));
	if (!fmt)
		return -ENOMEM;
	*fmt = (struct perf_hpp_fmt) {
		.name		= "Ratio",
		.header		= ratio__header,
		.width		= ratio__width,
		.entry		= ratio__entry,
		.cmp		= ratio__cmp,
		.collapse	= ratio__cmp,
		.sort		= ratio__sort,
		.equal		= ratio__equal,
		.free		= ratio__free,
		/* It is none of perf's own columns. */
		.idx		= -1,
	};
	INIT_LIST_HEAD(&fmt->list);
	INIT_LIST_HEAD(&fmt->sort_list);
	add(list, fmt);
	return 0;
}

int perf_hpp_list__add_ratio_field(struct perf_hpp_list *list, const char *key)
{
	return add_column(list, key, perf_hpp_list__column_register);
}

int perf_hpp_list__add_ratio_sort_key(struct perf_hpp_list *list, const char *key)
{
	/* perf puts the overhead before the user's keys, which would leave only ties to sort. */
	bool first = sort_order && !strncasecmp(sort_order, RATIO_KEY, strlen(RATIO_KEY));

	return add_column(list, key, first ? perf_hpp_list__prepend_sort_field :
					     perf_hpp_list__register_sort_field);
}
