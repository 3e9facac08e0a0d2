// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>
#include <perfx/profileme/profileme.h>

#include "../../ui/ui.h"
#include "by-time.h"
#include "compat/base.h"
#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "profileme.h"
#include "sample.h"
#include "session.h"
#include "sort.h"
#include "tool.h"

/* The fields that come before a sample's period. Each takes one word. */
#define FIELDS_BEFORE_PERIOD								\
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |	\
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

bool by_time;

static bool hint_given;

/* The session that is being processed. A tool's callbacks have no room for it. */
static struct {
	struct perf_session *session;
	event_sample deliver;
	event_op2 copy_feature;
	enum by_time_reader reader;
	bool checked, is_alpha;
	/* One for each event. */
	struct perfx_profileme_time *times;
	int nr_times;
	union perf_event *copy;
} pass;

static bool has_time(struct evsel *evsel)
{
	return pass.is_alpha && perfx_profileme_time_applies(&evsel->core.attr);
}

/* A pipe names its events and its architecture before its first sample, but not sooner. */
static int check_events(void)
{
	struct evlist *evlist = pass.session->evlist;
	struct evsel *evsel;
	bool found = false;

	pass.checked = true;
	pass.is_alpha = evlist && perf_env__is_alpha(&pass.session->header.env);
	if (!by_time)
		return 0;

	if (evlist) {
		evlist__for_each_entry(evlist, evsel) {
			if (!has_time(evsel))
				continue;
			found = true;
			if (perfx_profileme_time_check(evsel__name(evsel), &evsel->core.attr,
						       pass.reader == BY_TIME__FILE)) {
				ui__error("%s\n", perfx_last_error());
				return -EINVAL;
			}
		}
	}
	if (!found) {
		ui__error("%s\n", perfx_profileme_time_explain_no_event());
		return -EINVAL;
	}
	evlist__for_each_entry(evlist, evsel) {
		if (!has_time(evsel) && !evsel__is_dummy_event(evsel))
			pr_warning("--by-time leaves %s as it is.\n", evsel__name(evsel));
	}
	free(pass.times);
	pass.nr_times = evlist__nr_entries(evlist);
	pass.times = calloc(pass.nr_times, sizeof(*pass.times));
	return pass.times ? 0 : -ENOMEM;
}

static void print_hint(void)
{
	fprintf(stderr, "%s\n", perfx_profileme_time_hint());
}

static void give_hint(void)
{
	hint_given = true;
	/* The TUI would draw over it. */
	if (use_browser > 0)
		atexit(print_hint);
	else
		print_hint();
}

void by_time__replace_tip(char **tip)
{
	char *hint = hint_given ? strdup(perfx_profileme_time_hint()) : NULL;

	if (hint) {
		free(*tip);
		*tip = hint;
	}
}

/* Returns a copy of the record, marked as weighed, and points @sample at its raw data. */
static union perf_event *marked_copy(union perf_event *event, struct perf_sample *sample)
{
	size_t offset = sample->raw_data - (void *)event;

	if (offset > event->header.size || sample->raw_size > event->header.size - offset)
		return NULL;
	memcpy(pass.copy, event, event->header.size);
	sample->raw_data = (void *)pass.copy + offset;
	perfx_profileme_time_mark(sample->raw_data, sample->raw_size);
	return pass.copy;
}

static int deliver_copies(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	u64 type = evsel->core.attr.sample_type, cycles = sample->period;
	u64 copies = perfx_profileme_time__copies(&pass.times[evsel->core.idx], &evsel->core.attr,
						  cycles);
	void *raw = sample->raw_data;
	__u64 *period = NULL;
	int err = 0;

	if (pass.reader == BY_TIME__FILE) {
		event = marked_copy(event, sample);
		if (!event) {
			pr_err("--by-time cannot weigh samples that another option rewrites.\n");
			return -EINVAL;
		}
		if (type & PERF_SAMPLE_PERIOD)
			period = event->sample.array + hweight64(type & FIELDS_BEFORE_PERIOD);
	}
	for (; copies && !err; copies--) {
		sample->period = cycles / copies;
		cycles -= sample->period;
		if (period)
			*period = sample->period;
		err = sample_op__call(pass.deliver, tool, event, sample, evsel, machine);
	}
	sample->raw_data = raw;
	return err;
}

static int weigh_sample(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	if ((!pass.checked || (by_time && evsel->core.idx >= pass.nr_times)) && check_events())
		return -EINVAL;
	if (!has_time(evsel) || perfx_profileme_time_is_marked(sample->raw_data, sample->raw_size))
		return sample_op__call(pass.deliver, tool, event, sample, evsel, machine);
	if (!by_time) {
		if (!hint_given)
			give_hint();
		return sample_op__call(pass.deliver, tool, event, sample, evsel, machine);
	}

	sample->period = perfx_profileme_time__of(&pass.times[evsel->core.idx], &evsel->core.attr,
						  sample->raw_data, sample->raw_size,
						  evsel__own_period(evsel, event, sample),
						  sample->data_src);
	/* As perf does when a counter has not advanced, leave out a sample that has no weight. */
	if (!sample->period)
		return 0;
	if (pass.reader == BY_TIME__PERIODS)
		return sample_op__call(pass.deliver, tool, event, sample, evsel, machine);
	return deliver_copies(tool, event, sample, evsel, machine);
}

PERF_SAMPLE_OP(process_sample, weigh_sample);

/* perf inject copies a pipe's features without reading them. */
static int read_feature(struct perf_session *session, union perf_event *event)
{
	if ((event->feat.feat_id == HEADER_ARCH || event->feat.feat_id == HEADER_COMPRESSED) &&
	    perf_session__process_feature(session, event) < 0)
		return -EINVAL;
	return session_op__call(pass.copy_feature, session, event);
}

PERF_SESSION_OP(process_feature, read_feature);

/* perf inject copies compressed records as they are, but these have to change. */
static int prepare_file(struct perf_session *session, struct perf_tool *tool)
{
	struct perf_tool defaults;

	perf_tool__init(&defaults, /*ordered_events=*/false);
	tool->compressed = defaults.compressed;
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
	/* Keep every build ID, which may be all that finds an Alpha's files on this machine. */
	perf_session__dsos_hit_all(session);
	pass.copy_feature = tool->feature;
	tool->feature = process_feature;
	pass.copy = malloc(PERF_SAMPLE_MAX_SIZE);
	return pass.copy ? 0 : -ENOMEM;
}

int by_time__process_events(struct perf_session *session, struct perf_tool *tool,
			    enum by_time_reader reader)
{
	int err;

	/* Memory mode weighs samples by itself. */
	if (sort__mode == SORT_MODE__MEMORY ||
	    (!by_time && (reader == BY_TIME__FILE || quiet || dump_trace)))
		return perf_session__process_events(session);

	memset(&pass, 0, sizeof(pass));
	pass.session = session;
	pass.reader = reader;
	err = perf_data__is_pipe(session->data) ? 0 : check_events();
	if (!err && reader == BY_TIME__FILE)
		err = prepare_file(session, tool);
	if (!err) {
		pass.deliver = tool->sample;
		if (pass.is_alpha || !pass.checked)
			tool->sample = process_sample;
		err = perf_session__process_events(session);
		tool->sample = pass.deliver;
	}
	zfree(&pass.times);
	zfree(&pass.copy);
	return err;
}
