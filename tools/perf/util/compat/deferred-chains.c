// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/intlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/tool.h"
#include "base.h"
#include "deferred-chains.h"

/* A thread may sleep in the kernel for the whole recording, while the records behind it pile up. */
#define MAX_HELD_BYTES (128 << 20)

struct held_record {
	struct list_head node;
	/* In its thread's list while it waits for its user part, and else empty. */
	struct list_head waiting;
	union perf_event *event;
	u64 file_offset;
	const char *file_path;
	/* Of a sample that waits: the offset of its chain's length, its cookie, and its own IP. */
	size_t chain;
	u64 cookie;
	u64 ip;
};

struct thread_chains {
	struct list_head waiting;
	/* A sample can still be taken between the kernel's unwinding and its return. */
	struct deferred_chain *last;
};

/* Sessions process their records one after another, so one state serves them all. */
static struct {
	struct perf_session *session;
	deliver_record_t *deliver;
	int nr_events;
	bool active;
	/* A period that is a difference of counter values needs the samples in their order. */
	bool keep_order;
	struct list_head held;
	size_t held_bytes;
	/* From a thread id to its struct thread_chains. */
	struct intlist *threads;
	unsigned int given_up;
} state;

static void free_record(struct held_record *record)
{
	state.held_bytes -= record->event->header.size;
	list_del(&record->node);
	free(record->event);
	free(record);
}

static void free_thread(struct thread_chains *thread)
{
	if (thread)
		free(thread->last);
	free(thread);
}

void deferred_chains__discard(struct perf_session *session)
{
	struct held_record *record, *next;
	struct int_node *node;

	if (state.session != session)
		return;
	list_for_each_entry_safe(record, next, &state.held, node)
		free_record(record);
	if (state.threads) {
		intlist__for_each_entry(node, state.threads)
			free_thread(node->priv);
		intlist__delete(state.threads);
	}
	memset(&state, 0, sizeof(state));
}

/* A pipe's events arrive one by one. */
static void look_at_events(struct perf_session *session)
{
	struct evsel *evsel;

	if (state.session != session) {
		if (state.session)
			deferred_chains__discard(state.session);
		state.session = session;
		INIT_LIST_HEAD(&state.held);
	}
	state.nr_events = evlist__nr_entries(session->evlist);
	evlist__for_each_entry(session->evlist, evsel) {
		state.active |= perf_event_attr__defers_callchain(&evsel->core.attr);
		state.keep_order |= !!(evsel->core.attr.sample_type & PERF_SAMPLE_READ);
	}
	state.active &= perf_tool__joins_callchains(session->tool);
}

static struct thread_chains *find_thread(u32 tid)
{
	struct thread_chains *thread;
	struct int_node *node;

	if (!state.threads)
		state.threads = intlist__new(NULL);
	node = state.threads ? intlist__findnew(state.threads, tid) : NULL;
	if (!node || node->priv)
		return node ? node->priv : NULL;

	thread = zalloc(sizeof(*thread));
	if (thread)
		INIT_LIST_HEAD(&thread->waiting);
	node->priv = thread;
	return thread;
}

static struct held_record *hold(union perf_event *event, u64 file_offset, const char *file_path)
{
	struct held_record *record = zalloc(sizeof(*record));

	if (record)
		record->event = memdup(event, event->header.size);
	if (!record || !record->event) {
		free(record);
		return NULL;
	}
	record->file_offset = file_offset;
	record->file_path = file_path;
	INIT_LIST_HEAD(&record->waiting);
	list_add_tail(&record->node, &state.held);
	state.held_bytes += event->header.size;
	return record;
}

static int release(struct held_record *record)
{
	int err = state.deliver(state.session, record->event, state.session->tool,
				record->file_offset, record->file_path);

	free_record(record);
	return err;
}

/* Replaces the marker and the cookie by a user context of @nr addresses, or by nothing. */
static int replace_cookie(struct held_record *record, const u64 *ips, size_t nr)
{
	size_t size = record->event->header.size;
	const void *old = record->event;
	u64 kept = *(const u64 *)(old + record->chain) - 2;
	size_t head = record->chain + (1 + kept) * sizeof(u64), tail = head + 2 * sizeof(u64);
	size_t words, new_size;
	u64 *user;
	void *new;

	/* A record's size has 16 bits. */
	nr = min(nr, (UINT16_MAX - size) / sizeof(u64) + 1);
	words = nr ? 1 + nr : 0;
	new_size = head + words * sizeof(u64) + size - tail;
	new = malloc(new_size);
	if (!new)
		return -ENOMEM;

	memcpy(new, old, head);
	user = new + head;
	if (nr) {
		user[0] = PERF_CONTEXT_USER;
		memcpy(user + 1, ips, nr * sizeof(u64));
	}
	memcpy(user + words, old + tail, size - tail);
	*(u64 *)(new + record->chain) = kept + words;

	free(record->event);
	record->event = new;
	record->event->header.size = new_size;
	state.held_bytes += new_size - size;
	return 0;
}

/* Ends a sample's wait. @chain may be NULL or another sample's. */
static int join(struct held_record *record, const struct deferred_chain *chain)
{
	u16 mode = record->event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	int err;

	list_del_init(&record->waiting);
	if (chain && chain->nr && chain->cookie == record->cookie)
		err = replace_cookie(record, chain->ips, chain->nr);
	else
		err = replace_cookie(record, &record->ip, mode == PERF_RECORD_MISC_USER);
	return err || state.keep_order ? err : release(record);
}

static int join_all(struct thread_chains *thread, const struct deferred_chain *chain)
{
	struct held_record *record, *next;
	int err = 0;

	list_for_each_entry_safe(record, next, &thread->waiting, waiting) {
		err = join(record, chain);
		if (err)
			break;
	}
	return err;
}

static int add_chain(const union perf_event *event, u32 tid, u64 file_offset)
{
	const struct deferred_chain *chain = (const void *)event;
	struct thread_chains *thread;

	if (!deferred_chain__is_whole(chain)) {
		pr_err("%#" PRIx64 ": the deferred call chain is longer than its record\n",
		       file_offset);
		return -EINVAL;
	}
	thread = find_thread(tid);
	if (!thread)
		return -ENOMEM;
	free(thread->last);
	thread->last = memdup(chain, chain->header.size);
	return join_all(thread, chain);
}

static bool ends_in_cookie(const struct ip_callchain *chain)
{
	return chain && chain->nr >= 2 && chain->ips[chain->nr - 2] == PERF_CONTEXT_USER_DEFERRED;
}

static int add_sample(union perf_event *event, const struct perf_sample *sample, u64 file_offset,
		      const char *file_path)
{
	struct thread_chains *thread = find_thread(sample->tid);
	struct held_record *record = thread ? hold(event, file_offset, file_path) : NULL;

	if (!record)
		return -ENOMEM;
	record->chain = (void *)sample->callchain - (void *)event;
	record->cookie = sample->callchain->ips[sample->callchain->nr - 1];
	record->ip = sample->ip;
	list_add_tail(&record->waiting, &thread->waiting);
	if (thread->last && thread->last->cookie == record->cookie)
		return join(record, thread->last);
	return 0;
}

/* After an exit or exec, the stack that the samples wait for is gone, and so is their name. */
static int end_thread(u32 tid)
{
	struct int_node *node = state.threads ? intlist__find(state.threads, tid) : NULL;
	int err = node && node->priv ? join_all(node->priv, NULL) : 0;

	if (node && !err) {
		free_thread(node->priv);
		intlist__remove(state.threads, node);
	}
	return err;
}

static int pass_on(union perf_event *event, u64 file_offset, const char *file_path)
{
	if (state.keep_order && !list_empty(&state.held))
		return hold(event, file_offset, file_path) ? 0 : -ENOMEM;
	return state.deliver(state.session, event, state.session->tool, file_offset, file_path);
}

static int add_record(union perf_event *event, const struct perf_sample *sample, u64 file_offset,
		      const char *file_path)
{
	int err = 0;

	switch (event->header.type) {
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		return add_chain(event, sample->tid, file_offset);
	case PERF_RECORD_SAMPLE:
		if (ends_in_cookie(sample->callchain))
			return add_sample(event, sample, file_offset, file_path);
		break;
	case PERF_RECORD_EXIT:
		err = end_thread(event->fork.tid);
		break;
	case PERF_RECORD_COMM:
		if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			err = end_thread(event->comm.tid);
		break;
	default:
		break;
	}
	return err ?: pass_on(event, file_offset, file_path);
}

/* Delivers the oldest records, up to a sample that may go on waiting. */
static int release_oldest(bool at_end)
{
	int err = 0;

	while (!err && !list_empty(&state.held)) {
		struct held_record *record = list_first_entry(&state.held, typeof(*record), node);

		if (list_empty(&record->waiting)) {
			err = release(record);
		} else if (at_end || state.held_bytes > MAX_HELD_BYTES) {
			state.given_up += !at_end;
			err = join(record, NULL);
		} else {
			break;
		}
	}
	return err;
}

int deferred_chains__deliver(struct perf_session *session, union perf_event *event,
			     u64 file_offset, const char *file_path, deliver_record_t *deliver)
{
	struct perf_sample sample;
	int err;

	if (state.session != session || state.nr_events != evlist__nr_entries(session->evlist))
		look_at_events(session);
	if (!state.active)
		return deliver(session, event, session->tool, file_offset, file_path);

	state.deliver = deliver;
	perf_sample__init(&sample, /*all=*/true);
	/* The delivery reports a record that cannot be parsed. */
	if (evlist__parse_sample(session->evlist, event, &sample))
		err = deliver(session, event, session->tool, file_offset, file_path);
	else
		err = add_record(event, &sample, file_offset, file_path);
	perf_sample__exit(&sample);
	return err ?: release_oldest(/*at_end=*/false);
}

int deferred_chains__flush(struct perf_session *session)
{
	int err;

	if (state.session != session)
		return 0;
	err = release_oldest(/*at_end=*/true);
	if (state.given_up)
		pr_warning("%u call chains lack their user part: their threads stayed in the kernel for more than %d MB of records.\n",
			   state.given_up, MAX_HELD_BYTES >> 20);
	deferred_chains__discard(session);
	return err;
}
