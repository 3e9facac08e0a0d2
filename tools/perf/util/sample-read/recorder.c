// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <inttypes.h>
#include <linux/zalloc.h>
#include <perf/mmap.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>

#include "util/compat/base.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/session.h"
#include "util/target.h"
#include "exits.h"
#include "format.h"
#include "recorder.h"

static bool asks_for_read(const struct evsel *evsel)
{
	return evsel->sample_read;
}

static bool has_inherited_read(const struct evsel *evsel)
{
	return perf_event_attr__has_inherited_read(&evsel->core.attr);
}

static bool samples_inherited_read(const struct evsel *evsel)
{
	return has_inherited_read(evsel) && evsel->core.attr.sample_period;
}

static bool is_not_inherited(const struct evsel *evsel)
{
	return !evsel->core.attr.inherit;
}

/* How many events pass @test, in @leader's group or, if that is NULL, in all. */
static int count_events(struct evlist *evlist, struct evsel *leader,
			bool test(const struct evsel *evsel))
{
	struct evsel *evsel;
	int count = 0;

	evlist__for_each_entry(evlist, evsel)
		count += (!leader || evsel__has_leader(evsel, leader)) && test(evsel);
	return count;
}

/* The kernel requires that either all events of a group are inherited, or none. */
static void set_inherit(struct evlist *evlist, struct evsel *leader, bool inherit)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__has_leader(evsel, leader))
			continue;
		evsel->core.attr.inherit = inherit;
		if (!has_inherited_read(evsel))
			continue;
		/* The stream id tells threads apart, and the time shows which have exited. */
		evsel__set_sample_bit(evsel, STREAM_ID);
		evsel__set_sample_bit(evsel, TIME);
		/* A member that samples must show its counter as the leader does. */
		evsel->core.attr.read_format |= leader->core.attr.read_format & PERF_FORMAT_GROUP;
	}
}

static void warn_not_followed(const char *cause)
{
	pr_warning("WARNING: %s.\n"
		   "Events with :S will count only the threads that exist at the start;\n"
		   "threads and child processes created later will be missing.\n", cause);
}

void evlist__target_sample_read(struct evlist *evlist, struct record_opts *opts)
{
	/* An inherited event needs a buffer for each CPU. */
	if (opts->target.pid && !opts->no_inherit && count_events(evlist, NULL, asks_for_read))
		opts->target.default_per_cpu = true;
}

void evlist__config_sample_read(struct evlist *evlist, struct record_opts *opts)
{
	/* A CPU has one counter for all tasks, but the inherit flag would mislead some readers. */
	bool allowed = !target__has_cpu(&opts->target);
	struct evsel *leader;

	if (allowed && count_events(evlist, NULL, has_inherited_read) &&
	    perfx_sample_read_kernel_refuses_inherit()) {
		warn_not_followed("This kernel cannot inherit sample reads (Linux 6.12 can)");
		allowed = false;
	}
	evlist__for_each_entry(evlist, leader) {
		if (evsel__is_group_leader(leader) && count_events(evlist, leader, evsel__has_read))
			set_inherit(evlist, leader,
				    allowed && !leader->core.system_wide &&
				    !count_events(evlist, leader, is_not_inherited));
	}
}

int sample_read_recorder__parse_form(const struct option *opt, const char *str, int unset)
{
	struct sample_read_recorder *recorder = opt->value;

	recorder->raw = !unset && !strcmp(str, "raw");
	if (unset || recorder->raw || !strcmp(str, "portable"))
		return 0;
	pr_err("--read-values is 'portable' or 'raw', not '%s'\n", str);
	return -1;
}

void sample_read_recorder__prepare(struct sample_read_recorder *recorder, struct evlist *evlist,
				   bool split)
{
	struct evsel *leader;

	recorder->evlist = evlist;
	/*
	 * If several members take samples, one thread's counters have several stream
	 * ids. Only a reader, which has all records in time order, can pair them.
	 */
	evlist__for_each_entry(evlist, leader) {
		if (count_events(evlist, leader, samples_inherited_read) <= 1)
			continue;
		if (split) {
			warn_not_followed("--switch-output cannot split a group of two samplers");
			set_inherit(evlist, leader, false);
		} else if (!recorder->raw) {
			pr_warning("Several events of a group sample: values are written raw.\n"
				   "Other versions of perf will refuse the output until\n"
				   "'perf inject' has converted it.\n");
			recorder->raw = true;
		}
	}
	sample_read_recorder__prepare_exits(recorder);
}

static int create_writer(struct sample_read_recorder *recorder)
{
	struct evlist *evlist = recorder->evlist;
	struct evsel *evsel;
	int err;

	/* A forward and a backward buffer for each CPU or thread. */
	recorder->writer = perfx_sample_read_writer__new(2 * evlist__core(evlist)->nr_mmaps,
							 !recorder->raw);
	if (!recorder->writer)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel) {
		struct perfx_sample_read_event event = evsel__read_event(evsel);

		err = perfx_sample_read_writer__add_event(recorder->writer, &event,
							  (__u64 *)evsel->core.id, evsel->core.ids);
		if (err)
			return err;
	}
	return 0;
}

static void delete_writer(struct sample_read_recorder *recorder)
{
	perfx_sample_read_writer__delete(recorder->writer);
	recorder->writer = NULL;
}

int sample_read_recorder__start(struct sample_read_recorder *recorder,
				struct perf_session *session, bool split)
{
	struct evlist *evlist = recorder->evlist;
	bool inherited = count_events(evlist, NULL, has_inherited_read);
	struct evsel *evsel;

	recorder->data = session->data;
	recorder->main_thread = pthread_self();
	recorder->totals = calloc(evlist__nr_entries(evlist), sizeof(*recorder->totals));
	if (!recorder->totals)
		return -ENOMEM;
	sample_read_recorder__start_exits(recorder);

	/* Raw values are copied unread, so only a reader can add up their periods. */
	if (count_events(evlist, NULL, evsel__has_read) &&
	    (split || !inherited || !recorder->raw)) {
		int err = create_writer(recorder);

		if (err && (split || inherited)) {
			pr_err("Cannot record sample reads: %s\n", perfx_last_error());
			return err;
		}
		/* Otherwise it would change no value, and only add up the periods. */
		if (err)
			delete_writer(recorder);
	}
	if (inherited && recorder->raw) {
		session->header.version = PERF_HEADER_VERSION_3;
		return 0;
	}
	/* The events are open, so from here on the attributes describe the file. */
	evlist__for_each_entry(evlist, evsel) {
		if (has_inherited_read(evsel))
			perf_event_attr__make_portable(&evsel->core.attr);
	}
	return 0;
}

void sample_read_recorder__exit(struct sample_read_recorder *recorder)
{
	sample_read_recorder__print_coverage(recorder);
	delete_writer(recorder);
	perfx_sample_read_exits__delete(recorder->exits);
	recorder->exits = NULL;
	zfree(&recorder->totals);
}

void sample_read_recorder__split(struct sample_read_recorder *recorder)
{
	if (recorder->writer && perfx_sample_read_writer__split(recorder->writer))
		pr_err("The next file will count earlier ones again: %s\n", perfx_last_error());
}

struct pusher {
	int (*push)(struct mmap *map, void *to, void *buf, size_t size);
	struct mmap *map;
	void *to;
	bool pushed;
};

static int push_records(void *context, void *records, size_t size)
{
	struct pusher *pusher = context;

	pusher->pushed = true;
	return pusher->push(pusher->map, pusher->to, records, size);
}

int sample_read_recorder__push(struct sample_read_recorder *recorder, struct mmap *map, void *to,
			       int push(struct mmap *map, void *to, void *buf, size_t size))
{
	struct pusher pusher = { .push = push, .map = map, .to = to };
	struct evlist *evlist = recorder->evlist;
	struct perf_mmap *core = &map->core;
	struct perfx_sample_read_ring ring;
	__u64 garbled;
	size_t buffer;
	int err;

	if (!recorder->writer)
		return perf_mmap__push(map, to, push);

	if (core->overwrite)
		buffer = evlist__core(evlist)->nr_mmaps + (map - evlist__overwrite_mmap(evlist));
	else
		buffer = map - evlist__forward_mmap(evlist);
	perfx_sample_read_writer__begin(recorder->writer, buffer);
	err = perf_mmap__read_init(core);
	if (err < 0)
		return err == -EAGAIN ? 1 : -1;

	ring = (struct perfx_sample_read_ring) {
		.data		= core->base + page_size,
		.size		= core->mask + 1ULL,
		.start		= core->start,
		.end		= core->end,
		.backward	= core->overwrite,
	};
	if (perfx_sample_read_writer__drain(recorder->writer, buffer, &ring, push_records, &pusher,
					    &garbled)) {
		pr_err("Cannot record sample reads: %s\n", perfx_last_error());
		return -1;
	}
	if (garbled)
		pr_warning("WARNING: Skipped %" PRI_lu64 " garbled bytes of a ring buffer.\n",
			   garbled);

	core->prev = core->overwrite ? core->start : core->end;
	perf_mmap__consume(core);
	return pusher.pushed ? 0 : 1;
}
