// SPDX-License-Identifier: GPL-2.0
/* Passes a session's events and records to the reader, and gets periods from it. */
#include <errno.h>
#include <inttypes.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/thread.h"
#include "util/tool.h"
#include "convert.h"
#include "dump.h"
#include "format.h"
#include "sample-read.h"
#include "state.h"

static int create_state(struct perf_session *session)
{
	struct sample_read_state *state = session->sample_read;

	if (!state)
		state = zalloc(sizeof(*state));
	if (state && !state->reader)
		state->reader = perfx_sample_read_reader__new();
	session->sample_read = state;
	return state && state->reader ? 0 : -ENOMEM;
}

void sample_read__close(struct perf_session *session)
{
	if (!session->sample_read)
		return;
	perfx_sample_read_reader__delete(session->sample_read->reader);
	free(session->sample_read->copy);
	zfree(&session->sample_read);
}

static int refuse(struct perf_session *session, u64 file_offset, const char *file_path,
		  const char *cause)
{
	/* In a pipe, perf counts from the first record. */
	if (perf_data__is_pipe(session->data)) {
		file_offset += sizeof(struct perf_pipe_file_header) +
			       session->header.capabilities_size;
		file_path = session->data->path;
	}
	pr_err("%s: offset %#" PRIx64 ": %s\n", file_path, file_offset, cause);
	return -EINVAL;
}

static int add_event(struct perf_session *session, struct evsel *evsel)
{
	struct sample_read_state *state = session->sample_read;
	struct perfx_sample_read_event event = evsel__read_event(evsel);
	int err;

	state->nr_events++;
	state->active |= (event.sample_type & PERF_SAMPLE_READ) || event.inherit_stat;
	state->untimed |= !(event.sample_type & PERF_SAMPLE_TIME) || !event.sample_id_all;
	err = perfx_sample_read_reader__add_event(state->reader, &event, (__u64 *)evsel->core.id,
						  evsel->core.ids);
	if (err)
		pr_err("%s: event %s: %s\n", session->data ? session->data->path : "perf",
		       evsel__name(evsel), perfx_last_error());
	return err;
}

int sample_read__add_events(struct perf_session *session)
{
	struct sample_read_state *state;
	struct evsel *evsel;
	int err, idx = 0;

	/* perf record reads its own output only for build ids, which need no periods. */
	if (session->data && !perf_data__is_read(session->data))
		return 0;
	err = create_state(session);
	if (err)
		return err;
	state = session->sample_read;
	evlist__for_each_entry(session->evlist, evsel) {
		err = idx++ < state->nr_events ? 0 : add_event(session, evsel);
		if (err)
			return err;
	}
	if (state->converter)
		sample_read__convert_events(session);
	/* A pipe's header is printed as it arrives. */
	if (session->data && perf_data__is_pipe(session->data) && session->tool &&
	    session->tool->show_feat_hdr && !state->described)
		state->described = perf_session__fprintf_read_form(session, stdout);
	return 0;
}

/* perf maps the records, and reading a mapping beyond the end of the file raises SIGBUS. */
static int check_file_size(struct perf_session *session)
{
	u64 end = session->header.data_offset + session->header.data_size;
	struct stat st;

	if (fstat(perf_data__fd(session->data), &st) || (u64)st.st_size >= end)
		return 0;
	return refuse(session, st.st_size, session->data->path,
		      "the file is cut short, within its records");
}

int sample_read__open(struct perf_session *session)
{
	const struct perf_header *header = &session->header;
	int err = sample_read__add_events(session);
	struct perfx_sample_read_reader *reader;

	if (err || perf_data__is_pipe(session->data))
		return err;
	reader = session->sample_read->reader;
	if (!perfx_sample_read_reader__is_inherited(reader))
		return 0;
	if (check_file_size(session))
		return -EINVAL;
	if (header->env.cmdline_argv)
		perfx_sample_read_reader__note_cmdline(reader, header->env.cmdline_argv,
						       header->env.nr_cmdline,
						       header->version == PERF_HEADER_VERSION_3);
	err = perfx_sample_read_reader__find_targets(reader, perf_data__fd(session->data),
						     header->data_offset,
						     header->data_offset + header->data_size,
						     header->needs_swap);
	if (err)
		pr_err("%s: %s\n", session->data->path, perfx_last_error());
	return err;
}

bool sample_read__orders(const struct perf_session *session, const struct perf_tool *tool)
{
	return tool->ordered_events || (has_raw_values(session) && !session->sample_read->untimed);
}

static int check_block(struct perf_session *session, union perf_event *event,
		       u64 file_offset, const char *file_path)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, event);
	struct perfx_sample_read_event format;
	struct perfx_sample_read_block block;

	if (!evsel)
		return refuse(session, file_offset, file_path,
			      "the record is cut short, too long or names an unknown event id");
	format = evsel__read_event(evsel);
	if (event->header.type == PERF_RECORD_SAMPLE && !(format.sample_type & PERF_SAMPLE_READ))
		return 0;
	if (perfx_sample_read_reader__decode(session->sample_read->reader, &format, event, &block))
		return refuse(session, file_offset, file_path, perfx_last_error());
	return 0;
}

int sample_read__check(struct perf_session *session, union perf_event *event,
		       u64 file_offset, const char *file_path)
{
	struct sample_read_state *state = active_state(session);

	if (!state)
		return 0;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_READ:
		return check_block(session, event, file_offset, file_path);
	case PERF_RECORD_ID_INDEX:
	case PERF_RECORD_THREAD_MAP:
		perfx_sample_read_reader__note_targets(state->reader, event);
		return 0;
	case PERF_RECORD_EVENT_UPDATE:
		if (perfx_sample_read_reader__note_total(state->reader, event))
			return refuse(session, file_offset, file_path, perfx_last_error());
		return 0;
	case PERF_RECORD_FINISHED_ROUND:
		if (session->tool->ordered_events || !sample_read__orders(session, session->tool))
			return 0;
		return ordered_events__flush(&session->ordered_events, OE_FLUSH__ROUND);
	case PERF_RECORD_HEADER_FEATURE:
		/* perf inject passes features on unread, but decompression needs this one. */
		if (state->converter && event->feat.feat_id == HEADER_COMPRESSED)
			return perf_session__process_feature(session, event);
		return 0;
	case PERF_RECORD_COMPRESSED:
	case PERF_RECORD_COMPRESSED2:
		if (state->converter && perf_tool__compressed_is_stub(state->converter))
			return refuse(session, file_offset, file_path,
				      "this perf has no zstd, so it cannot convert compressed samples");
		return 0;
	default:
		return 0;
	}
}

void sample_read__cut_short(struct perf_session *session, u64 file_offset)
{
	struct sample_read_state *state = active_state(session);

	if (state && perfx_sample_read_reader__is_inherited(state->reader))
		state->deferred_err = refuse(session, file_offset, NULL, "the record is cut short");
}

static int account_sample(struct perf_session *session, union perf_event **event,
			  struct perf_sample *sample, u64 time)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, *event);
	struct sample_read_state *state = session->sample_read;
	struct perfx_sample_read_event format = evsel__read_event(evsel);
	struct perfx_sample_read_origin origin = {
		.id		= sample->id,
		.stream_id	= sample->stream_id,
		.time		= time,
		.pid		= sample->pid,
		.tid		= sample->tid,
		.period		= sample->period,
	};
	int err;

	state->block.nr = 0;
	if (!(format.sample_type & PERF_SAMPLE_READ))
		return evsel->core.idx >= state->nr_events ? 0 :
		       perfx_sample_read_reader__add_period(state->reader, evsel->core.idx,
							    sample->period);
	/* perf inject and -D need no such periods, and may see a backward buffer newest first. */
	if ((dump_trace || state->converter) &&
	    !perfx_sample_read_reader__is_inherited(state->reader))
		return 0;

	err = perfx_sample_read_reader__add_sample(state->reader, &format, *event, &origin,
						   &state->block);
	if (!err && state->converter && perfx_sample_read_reader__is_raw(state->reader))
		return sample_read__convert_sample(session, &format, event, sample);
	for (size_t i = 0; !err && i < state->block.nr; i++) {
		const struct perfx_sample_read_count *count = &state->block.counts[i];

		evlist__id2sid(session->evlist, count->id)->period = count->value - count->period;
	}
	return err;
}

static int account_exit(struct perf_session *session, union perf_event *event, u64 time)
{
	struct sample_read_state *state = session->sample_read;
	struct thread *thread = NULL;
	int err;

	if (state->keeps_unsampled)
		thread = machine__find_thread(&session->machines.host, event->fork.pid,
					      event->fork.tid);
	err = perfx_sample_read_reader__note_task(state->reader, PERFX_SAMPLE_READ_EXIT,
						  event->fork.pid, event->fork.tid, time,
						  thread ? thread__comm_str(thread) : NULL);
	thread__put(thread);
	return err;
}

static int account_final_count(struct perf_session *session, union perf_event *event, u64 id)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, event);
	struct perfx_sample_read_event format = evsel__read_event(evsel);

	if (!(format.sample_type & PERF_SAMPLE_READ))
		return 0;
	return perfx_sample_read_reader__note_final_count(session->sample_read->reader, &format,
							  event, id);
}

static int account(struct perf_session *session, union perf_event **eventp,
		   struct perf_sample *sample)
{
	struct sample_read_state *state = session->sample_read;
	u64 time = state->untimed ? 0 : sample->time;
	union perf_event *event = *eventp;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		return account_sample(session, eventp, sample, time);
	case PERF_RECORD_FORK:
		/* A FORK without a time was synthesized, for a thread that already existed. */
		if (!event->fork.time)
			return 0;
		return perfx_sample_read_reader__note_task(state->reader, PERFX_SAMPLE_READ_FORK,
							   event->fork.pid, event->fork.tid, time,
							   NULL);
	case PERF_RECORD_EXIT:
		return account_exit(session, event, time);
	case PERF_RECORD_READ:
		return state->keeps_unsampled ? account_final_count(session, event, sample->id) : 0;
	case PERF_RECORD_COMM:
		if (!(event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
			return 0;
		return perfx_sample_read_reader__note_task(state->reader, PERFX_SAMPLE_READ_EXEC,
							   event->comm.pid, event->comm.tid, time,
							   NULL);
	case PERF_RECORD_LOST:
		state->lost += event->lost.lost;
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
			state->lost_samples += event->lost_samples.lost;
		return 0;
	default:
		return 0;
	}
}

int sample_read__account(struct perf_session *session, union perf_event **event,
			 struct perf_sample *sample)
{
	int err = active_state(session) ? account(session, event, sample) : 0;

	if (err)
		pr_err("Cannot work out the periods of a sample: %s\n", perfx_last_error());
	return err;
}

struct evsel *sample_read__next(struct perf_session *session, struct perf_sample *sample,
				size_t *pos)
{
	const struct perfx_sample_read_block *block = &session->sample_read->block;

	while (*pos < block->nr) {
		const struct perfx_sample_read_count *count = &block->counts[(*pos)++];

		if (count->period) {
			sample->id = count->id;
			sample->period = count->period;
			return evlist__id2evsel(session->evlist, count->id);
		}
	}
	return NULL;
}

int sample_read__finish(struct perf_session *session, int err)
{
	struct sample_read_state *state = active_state(session);
	const char *warning;

	if (!state || err)
		return err;
	warning = perfx_sample_read_reader__warning(state->reader,
						    max(state->lost, state->lost_samples));
	if (warning && !session->tool->no_warn)
		ui__warning("%s\n", warning);
	return state->deferred_err;
}
