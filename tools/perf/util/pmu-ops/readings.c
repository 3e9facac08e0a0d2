// SPDX-License-Identifier: GPL-2.0
/* perf record's side of the events that have a table of operations. */
#include <errno.h>
#include <poll.h>
#include <linux/list.h>
#include <linux/time64.h>
#include <api/fd/array.h>
#include <internal/evlist.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "pmu-ops.h"
#include "readings.h"
#include "record.h"
#include "sample.h"

#define DEFAULT_INTERVAL_MS MSEC_PER_SEC

/* perf script refuses -F ip or -F tid unless every event has the field. */
#define READING_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

struct output {
	const struct perf_tool *tool;
	perf_event__handler_t write;
};

static LIST_HEAD(set_aside);
/* The list that has the events, once they are open. */
static struct evlist *recorded;

static int prepare(struct evsel *evsel, const struct record_opts *opts)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	attr->sample_period = attr->sample_period ?: DEFAULT_INTERVAL_MS;
	return evsel__check_machine_wide(evsel, &opts->target) ?:
	       evsel__ops(evsel)->prepare_record(evsel, opts);
}

int pmu_ops__prepare_record(struct evlist *evlist, struct record_opts *opts)
{
	struct evsel *evsel, *next;
	int idx = 0, polled = -1;

	evlist__for_each_entry_safe(evlist, next, evsel) {
		int fd;

		if (!evsel__ops(evsel))
			continue;
		fd = prepare(evsel, opts);
		if (fd < 0)
			return fd;
		if (fd != polled &&
		    perf_evlist__add_pollfd(evlist__core(evlist), fd, NULL, POLLIN,
					    fdarray_flag__nonfilterable |
					    fdarray_flag__non_perf_event) < 0)
			return -ENOMEM;
		polled = fd;
		evlist__remove(evlist, evsel);
		list_add_tail(&evsel->core.node, &set_aside);
	}
	if (list_empty(&set_aside))
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		evsel->tracking = idx == 0;
		evsel->core.idx = idx++;
	}
	/* A reader must tell the kinds of samples apart, whatever else they hold. */
	opts->sample_identifier = true;
	/* With --per-thread, samples would have no time to set beside a reading's. */
	opts->sample_time_set = true;
	/* Without an event of the kernel's, perf would add cycles. */
	return idx ? 0 : evlist__add_dummy(evlist);
}

static int add_to_list(struct evlist *evlist, struct evsel *evsel)
{
	const struct perf_event_attr *first = &evlist__first(evlist)->core.attr;
	struct perf_event_attr *attr = &evsel->core.attr;

	attr->sample_type = READING_FIELDS | (first->sample_type & PERF_SAMPLE_CPU);
	attr->read_format = PERF_FORMAT_ID;
	attr->sample_id_all = first->sample_id_all;
	attr->use_clockid = first->use_clockid;
	attr->clockid = first->clockid;
	/* perf loads no kernel symbols if no event needs them. */
	attr->exclude_kernel = evlist__exclude_kernel(evlist);
	evsel->sample_size = __evsel__sample_size(attr->sample_type);
	evsel__calc_id_pos(evsel);
	evsel->supported = true;
	/* A period is already in the event's unit. */
	evsel->scale = 1;

	/* The ring buffers are mapped, so the list's CPUs must not change. */
	evlist__core(evlist)->needs_map_propagation = false;
	evlist__add(evlist, evsel);
	evsel->core.threads = perf_thread_map__new_dummy();
	return evsel->core.threads ? evsel__store_ids(evsel, evlist) : -ENOMEM;
}

int pmu_ops__start_record(struct evlist *evlist)
{
	struct evsel *evsel, *next;
	int err = 0;

	list_for_each_entry_safe(evsel, next, &set_aside, core.node) {
		const struct perf_pmu_ops *ops = evsel__ops(evsel);

		list_del_init(&evsel->core.node);
		err = ops->open(evsel);
		if (!err) {
			recorded = evlist;
			err = add_to_list(evlist, evsel);
		} else if (err == -EOPNOTSUPP && (recorded || !list_empty(&set_aside))) {
			/* Of many drives, some may lack an event. */
			pr_warning("%s is left out.\n", evsel__name(evsel));
			evsel__put(evsel);
			err = 0;
		} else {
			pr_err("Cannot record %s: %s.\n", evsel__name(evsel), ops->open_error());
			evsel__put(evsel);
		}
		if (err)
			break;
	}
	if (err)
		recorded = NULL;
	return err;
}

static int write_reading(void *context, const void *key, uint64_t time, uint64_t period)
{
	static union perf_event event;
	const struct output *output = context;
	const struct evsel *evsel = key;
	u64 type = evsel->core.attr.sample_type;
	struct perf_sample sample = {
		.id = evsel->core.id[0],
		.pid = -1,
		.tid = -1,
		.time = time,
		/* Some readers index an array with it, so it cannot be -1. */
		.cpu = perf_cpu_map__cpu(evsel__pmu_cpus(evsel), 0).cpu,
		.period = period,
	};

	event.header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_USER,
		.size = sample__event_size(&sample, type),
	};
	return sample__synthesize(&sample, type, &event) ||
	       output->write(output->tool, &event, NULL, NULL);
}

int pmu_ops__write_readings(const struct perf_tool *tool, perf_event__handler_t write, bool last)
{
	struct output output = { tool, write };
	const struct perf_pmu_ops *ops;
	int err = 0;

	if (!recorded)
		return 0;
	/* The ring buffers must not overflow during the wait. */
	if (last)
		evlist__disable(recorded);
	for_each_pmu_ops(ops)
		err = err ?: ops->take_readings(last, write_reading, &output);
	return err;
}

void pmu_ops__split_record(void)
{
	const struct perf_pmu_ops *ops;

	for_each_pmu_ops(ops)
		ops->repeat_readings();
}
