// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <perfx/base/deferred-chains.h>
#include <perfx/base/error.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/sample-read/format.h"
#include "util/session.h"
#include "util/tool.h"
#include "base.h"
#include "deferred-chains.h"

/* Sessions process their records one after another, so one state serves them all. */
static struct {
	struct perf_session *session;
	deliver_record_t *deliver;
	int nr_events;
	/* NULL if no event defers its chains, or the tool wants the records as they are. */
	struct perfx_deferred_chains *chains;
	bool delivery_failed;
} state;

static int deliver_record(const struct perfx_file_record *record)
{
	int err = state.deliver(state.session, record->bytes, state.session->tool,
				record->file_offset, record->file_path);

	state.delivery_failed = err;
	return err;
}

static int check(int err)
{
	if (err && !state.delivery_failed)
		pr_err("%s\n", perfx_last_error());
	return err;
}

void deferred_chains__discard(struct perf_session *session)
{
	if (state.session != session)
		return;
	perfx_deferred_chains__delete(state.chains);
	memset(&state, 0, sizeof(state));
}

/* A pipe's events arrive one by one. */
static int look_at_events(struct perf_session *session)
{
	bool defers = false, reads = false;
	struct evsel *evsel;

	if (state.session != session)
		deferred_chains__discard(state.session);
	state.session = session;
	state.nr_events = evlist__nr_entries(session->evlist);
	evlist__for_each_entry(session->evlist, evsel) {
		defers |= perf_event_attr__defers_callchain(&evsel->core.attr);
		reads |= evsel__has_read(evsel);
	}
	if (!defers || !perf_tool__joins_callchains(session->tool))
		return 0;

	state.chains = state.chains ?: perfx_deferred_chains__new(deliver_record);
	if (state.chains && reads)
		perfx_deferred_chains__keep_order(state.chains);
	return state.chains ? 0 : -ENOMEM;
}

int deferred_chains__deliver(struct perf_session *session, union perf_event *event,
			     u64 file_offset, const char *file_path, deliver_record_t *deliver)
{
	struct perfx_file_record record = { event, file_offset, file_path };
	struct perf_sample sample;
	int err;

	if ((state.session != session || state.nr_events != evlist__nr_entries(session->evlist)) &&
	    look_at_events(session))
		return -ENOMEM;
	if (!state.chains)
		return deliver(session, event, session->tool, file_offset, file_path);

	state.deliver = deliver;
	perf_sample__init(&sample, /*all=*/true);
	/* The delivery reports a record that cannot be parsed. */
	if (evlist__parse_sample(session->evlist, event, &sample)) {
		err = deliver_record(&record);
	} else {
		struct perfx_chain_fields fields = { .tid = sample.tid, .ip = sample.ip };

		if (event->header.type == PERF_RECORD_SAMPLE && sample.callchain)
			fields.chain_offset = (void *)sample.callchain - (void *)event;
		err = check(perfx_deferred_chains__add(state.chains, &record, &fields));
	}
	perf_sample__exit(&sample);
	return err;
}

int deferred_chains__flush(struct perf_session *session)
{
	int err = 0;

	if (state.session == session && state.chains) {
		err = check(perfx_deferred_chains__finish(state.chains));
		pr_warning("%s", perfx_deferred_chains__warning(state.chains) ?: "");
	}
	deferred_chains__discard(session);
	return err;
}
