// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "sample.h"
#include "sample-read.h"
#include "older-perf.h"
#include "sample-read-format.h"
#include "session.h"
#include "tool.h"

struct sample_read_state {
	struct perfx_read_reader *reader;
	/* The block of the last sample that was delivered. */
	struct perfx_read_block block;
	int nr_events;
	/* Some event has values in its samples or READ records. */
	bool active;
	/* Some event's records have no time, so that none can be put in order. */
	bool untimed;
	bool has_id_index;
	bool described;
	/* The same losses are reported as they happen and as totals. */
	u64 lost, lost_samples;
	int deferred_err;
	/* Only when converting. */
	struct perf_tool *converter;
	union perf_event *copy;
};

static struct sample_read_state *active_state(const struct perf_session *session)
{
	return session->sample_read && session->sample_read->active ? session->sample_read : NULL;
}

static int create_state(struct perf_session *session)
{
	struct sample_read_state *state = session->sample_read;

	if (!state)
		state = zalloc(sizeof(*state));
	if (state && !state->reader)
		state->reader = perfx_read_reader__new();
	session->sample_read = state;
	return state && state->reader ? 0 : -ENOMEM;
}

void sample_read__close(struct perf_session *session)
{
	if (!session->sample_read)
		return;
	perfx_read_reader__delete(session->sample_read->reader);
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

/* perf inject copies compressed records unopened, but these have to change. */
static void decompress_for_converter(struct perf_session *session)
{
	struct perf_tool defaults;

	perf_tool__init(&defaults, /*ordered_events=*/false);
	session->sample_read->converter->compressed = defaults.compressed;
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
}

static void convert_events(struct perf_session *session)
{
	bool raw = perfx_read_reader__is_raw(session->sample_read->reader);
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (!perf_event_attr__has_inherited_read(&evsel->core.attr))
			continue;
		if (raw)
			perf_event_attr__make_portable(&evsel->core.attr);
		else
			evsel->core.attr.inherit = 0;
	}
	if (raw)
		decompress_for_converter(session);
}

int sample_read__convert(struct perf_session *session, struct perf_tool *tool)
{
	int err = create_state(session);

	if (err)
		return err;
	session->sample_read->copy = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!session->sample_read->copy)
		return -ENOMEM;
	session->sample_read->converter = tool;
	if (session->header.version == PERF_HEADER_VERSION_3)
		session->header.version = PERF_HEADER_VERSION_2;
	convert_events(session);
	/* The threads of perf record compress apart, and their streams cannot share a file. */
	if (perf_data__is_dir(session->data) && !perf_data__is_single_file(session->data))
		decompress_for_converter(session);
	return 0;
}

static int add_event(struct perf_session *session, struct evsel *evsel)
{
	struct sample_read_state *state = session->sample_read;
	struct perfx_read_event event = evsel__read_event(evsel);
	int err;

	state->nr_events++;
	state->active |= (event.sample_type & PERF_SAMPLE_READ) || event.inherit_stat;
	state->untimed |= !(event.sample_type & PERF_SAMPLE_TIME) || !event.sample_id_all;
	err = perfx_read_reader__add_event(state->reader, &event, (__u64 *)evsel->core.id,
					   evsel->core.ids);
	if (err)
		pr_err("%s: event %s: %s\n", session->data ? session->data->path : "perf",
		       evsel__name(evsel), perfx_read_error());
	return err;
}

int sample_read__add_events(struct perf_session *session)
{
	struct sample_read_state *state;
	struct evsel *evsel;
	int err, idx = 0;

	/* The recorder looks at its own output for build ids alone. */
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
		convert_events(session);
	/* A pipe's header is printed as it arrives. */
	if (session->data && perf_data__is_pipe(session->data) && session->tool &&
	    session->tool->show_feat_hdr && !state->described)
		state->described = perf_session__fprintf_read_form(session, stdout);
	return 0;
}

/* Only these two records tell whether an event was opened on a task or on a whole CPU. */
static void note_targets(struct perf_session *session, union perf_event *event)
{
	struct sample_read_state *state = session->sample_read;
	struct perf_record_thread_map *threads = &event->thread_map;
	struct perf_record_id_index *index = &event->id_index;
	size_t size = event->header.size;
	struct evsel *evsel;

	if (event->header.type == PERF_RECORD_ID_INDEX && size >= sizeof(*index)) {
		u64 nr = min_t(u64, index->nr, (size - sizeof(*index)) / sizeof(index->entries[0]));

		state->has_id_index = true;
		for (u64 i = 0; i < nr; i++) {
			const struct id_index_entry *entry = &index->entries[i];

			if ((s32)entry->tid == -1)
				perfx_read_reader__set_cpu_wide(state->reader, entry->id);
		}
	} else if (event->header.type == PERF_RECORD_THREAD_MAP && !state->has_id_index &&
		   size >= sizeof(*threads) + sizeof(threads->entries[0]) &&
		   (s32)threads->entries[0].pid == -1) {
		evlist__for_each_entry(session->evlist, evsel) {
			for (u32 i = 0; i < evsel->core.ids; i++)
				perfx_read_reader__set_cpu_wide(state->reader, evsel->core.id[i]);
		}
	}
}

/* Returns the offset of the next record that the kernel did not write. Peeking at each is slow. */
static u64 skip_kernel_records(const char *file, u64 offset, u64 end)
{
	struct perf_event_header header;

	for (; file != MAP_FAILED && offset + sizeof(header) <= end; offset += header.size) {
		memcpy(&header, file + offset, sizeof(header));
		if (header.type >= PERF_RECORD_USER_TYPE_START || header.size < sizeof(header))
			break;
	}
	return offset;
}

/* Looks ahead for those records, which --tail-synthesize puts after the samples. */
static int find_targets(struct perf_session *session)
{
	u64 offset = session->header.data_offset, end = offset + session->header.data_size;
	char *buf = malloc(PERF_SAMPLE_MAX_SIZE);
	off_t position = lseek(perf_data__fd(session->data), 0, SEEK_CUR);
	void *file = MAP_FAILED;
	union perf_event *event;

	if (!buf)
		return -ENOMEM;
	if (!session->header.needs_swap && end <= session->data->file.size)
		file = mmap(NULL, end, PROT_READ, MAP_PRIVATE, perf_data__fd(session->data), 0);
	while ((offset = skip_kernel_records(file, offset, end)) < end) {
		if (perf_session__peek_event(session, offset, buf, PERF_SAMPLE_MAX_SIZE, &event,
					     NULL))
			break;
		note_targets(session, event);
		if (event->header.type == PERF_RECORD_THREAD_MAP)
			break;
		offset += event->header.size;
		if (event->header.type == PERF_RECORD_AUXTRACE)
			offset += min_t(u64, event->auxtrace.size, end);
	}
	if (file != MAP_FAILED)
		munmap(file, end);
	lseek(perf_data__fd(session->data), position, SEEK_SET);
	free(buf);
	return 0;
}

/* Reading a mapping beyond the end of the file would kill us. */
static int check_file_size(struct perf_session *session)
{
	u64 end = session->header.data_offset + session->header.data_size;
	struct stat st;

	if (fstat(perf_data__fd(session->data), &st) || (u64)st.st_size >= end)
		return 0;
	return refuse(session, st.st_size, session->data->path,
		      "the file is cut short, within its records");
}

/* Other versions leave no sign of it but their command line, and let values run on. */
static bool is_piece_of_split_output(const struct perf_header *header)
{
	if (header->version == PERF_HEADER_VERSION_3 || !header->env.cmdline_argv)
		return false;
	for (int i = 0; i < header->env.nr_cmdline; i++) {
		if (strstarts(header->env.cmdline_argv[i], "--switch-output"))
			return true;
	}
	return false;
}

int sample_read__open(struct perf_session *session)
{
	int err = sample_read__add_events(session);

	if (err || perf_data__is_pipe(session->data) ||
	    !perfx_read_reader__is_inherited(session->sample_read->reader))
		return err;
	if (is_piece_of_split_output(&session->header))
		perfx_read_reader__set_piece(session->sample_read->reader);
	return check_file_size(session) ?: find_targets(session);
}

bool sample_read__is_raw(const struct perf_session *session)
{
	return active_state(session) && perfx_read_reader__is_raw(session->sample_read->reader);
}

bool sample_read__orders(const struct perf_session *session, const struct perf_tool *tool)
{
	return tool->ordered_events ||
	       (sample_read__is_raw(session) && !session->sample_read->untimed);
}

static int check_block(struct perf_session *session, union perf_event *event,
		       u64 file_offset, const char *file_path)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, event);
	struct perfx_read_event format;
	struct perfx_read_block block;

	if (!evsel)
		return refuse(session, file_offset, file_path,
			      "the record is cut short, too long or names an unknown event id");
	format = evsel__read_event(evsel);
	if (event->header.type == PERF_RECORD_SAMPLE && !(format.sample_type & PERF_SAMPLE_READ))
		return 0;
	if (perfx_read_reader__decode(session->sample_read->reader, &format, event, &block))
		return refuse(session, file_offset, file_path, perfx_read_error());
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
		note_targets(session, event);
		return 0;
	case PERF_RECORD_FINISHED_ROUND:
		if (session->tool->ordered_events || !sample_read__orders(session, session->tool))
			return 0;
		return ordered_events__flush(&session->ordered_events, OE_FLUSH__ROUND);
	case PERF_RECORD_HEADER_FEATURE:
		/* perf inject passes features on unread, but decompression needs this one. */
		if (state->converter && event->feat.feat_id == HEADER_COMPRESSED)
			return perf_event__process_feature(session, event);
		return 0;
	case PERF_RECORD_COMPRESSED:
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

	if (state && perfx_read_reader__is_inherited(state->reader))
		state->deferred_err = refuse(session, file_offset, NULL, "the record is cut short");
}

static int account_sample(struct perf_session *session, union perf_event **event,
			  struct perf_sample *sample, u64 time)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, *event);
	struct sample_read_state *state = session->sample_read;
	struct perfx_read_event format = evsel__read_event(evsel);
	struct perfx_read_origin origin = {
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
		return 0;
	/* These print no period, and have a backward buffer's samples newest first. */
	if ((dump_trace || state->converter) && !perfx_read_reader__is_inherited(state->reader))
		return 0;

	err = perfx_read_reader__sample(state->reader, &format, *event, &origin, &state->block);
	if (!err && state->converter && perfx_read_reader__is_raw(state->reader)) {
		*event = memcpy(state->copy, *event, (*event)->header.size);
		err = perfx_read_reader__make_portable(state->reader, &format, *event);
		if (err)
			return err;
		perf_sample__exit(sample);
		return evlist__parse_sample(session->evlist, *event, sample);
	}
	for (size_t i = 0; !err && i < state->block.nr; i++) {
		const struct perfx_read_count *count = &state->block.counts[i];

		evlist__id2sid(session->evlist, count->id)->period = count->value - count->period;
	}
	return err;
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
		/* One without a time was synthesized, for a thread that already existed. */
		if (!event->fork.time)
			return 0;
		return perfx_read_reader__task(state->reader, PERFX_READ_FORK, event->fork.pid,
					       event->fork.tid, time);
	case PERF_RECORD_EXIT:
		return perfx_read_reader__task(state->reader, PERFX_READ_EXIT, event->fork.pid,
					       event->fork.tid, time);
	case PERF_RECORD_COMM:
		if (!(event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
			return 0;
		return perfx_read_reader__task(state->reader, PERFX_READ_EXEC, event->comm.pid,
					       event->comm.tid, time);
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
		pr_err("Cannot work out the periods of a sample: %s\n", perfx_read_error());
	return err;
}

struct evsel *sample_read__next(struct perf_session *session, struct perf_sample *sample,
				size_t *pos)
{
	const struct perfx_read_block *block = &session->sample_read->block;

	while (*pos < block->nr) {
		const struct perfx_read_count *count = &block->counts[(*pos)++];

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
	const char *caveat;

	if (!state || err)
		return err;
	caveat = perfx_read_reader__caveat(state->reader, max(state->lost, state->lost_samples));
	if (caveat && !session->tool->no_warn)
		ui__warning("%s\n", caveat);
	return state->deferred_err;
}

static bool decode_group_read(struct perf_session *session, struct evsel *evsel,
			      union perf_event *event, struct perfx_read_block *block)
{
	struct perfx_read_event format = evsel__read_event(evsel);

	return (format.read_format & PERF_FORMAT_GROUP) && session->sample_read &&
	       !perfx_read_reader__decode(session->sample_read->reader, &format, event, block);
}

/* The record holds what is left of a group that is being taken apart, last member first. */
static u64 own_value(const struct perfx_read_block *block, u64 id)
{
	size_t i = 0;

	while (i + 1 < block->nr && block->counts[i].id != id)
		i++;
	return block->counts[i].value;
}

u64 sample_read__final_count(struct perf_session *session, struct evsel *evsel,
			     union perf_event *event, const struct perf_sample *sample)
{
	struct perfx_read_block block;

	if (!decode_group_read(session, evsel, event, &block))
		return event->read.value;
	return own_value(&block, sample->id);
}

static void dump_group_read(struct evsel *evsel, union perf_event *event,
			    const struct perfx_read_block *block, u64 id)
{
	u64 read_format = evsel->core.attr.read_format;

	printf(": %d %d %s %" PRIu64 "\n", event->read.pid, event->read.tid, evsel__name(evsel),
	       own_value(block, id));
	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		printf("... time enabled : %" PRI_lu64 "\n", block->time_enabled);
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		printf("... time running : %" PRI_lu64 "\n", block->time_running);
	printf("... group nr     : %zu\n", block->nr);
	for (size_t i = 0; i < block->nr; i++) {
		printf("..... id %" PRI_lu64 ", value %" PRI_lu64, block->counts[i].id,
		       block->counts[i].value);
		if (read_format & PERF_FORMAT_LOST)
			printf(", lost %" PRI_lu64, block->counts[i].lost);
		printf("\n");
	}
}

bool sample_read__dump_read(struct perf_session *session, struct evsel *evsel,
			    union perf_event *event, const struct perf_sample *sample)
{
	struct perfx_read_block block;

	if (!dump_trace || !evsel || !decode_group_read(session, evsel, event, &block))
		return false;
	dump_group_read(evsel, event, &block, sample->id);
	return true;
}

void sample_read__dump_periods(struct perf_session *session, const struct evsel *evsel)
{
	struct sample_read_state *state = active_state(session);

	if (!dump_trace || !state || !(evsel->core.attr.sample_type & PERF_SAMPLE_READ))
		return;
	for (size_t i = 0; i < state->block.nr; i++)
		printf("..... id %016" PRI_lx64 ", period %" PRI_lu64 "\n",
		       state->block.counts[i].id, state->block.counts[i].period);
}
