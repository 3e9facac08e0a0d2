// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/compat/base.h"
#include "util/sample.h"
#include "util/tool.h"
#include "convert.h"
#include "format.h"
#include "state.h"

/* perf inject copies compressed records as they are, but conversion has to change them. */
static void decompress_for_converter(struct perf_session *session)
{
	struct perf_tool defaults;

	perf_tool__init(&defaults, /*ordered_events=*/false);
	session->sample_read->converter->compressed = defaults.compressed;
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
}

void sample_read__convert_events(struct perf_session *session)
{
	bool raw = perfx_sample_read_reader__is_raw(session->sample_read->reader);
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

void sample_read__convert_attr(struct perf_session *session, struct perf_event_attr *attr)
{
	if (session->data->is_pipe && perf_event_attr__has_inherited_read(attr))
		perf_event_attr__make_portable(attr);
}

int sample_read__convert(struct perf_session *session, struct perf_tool *tool)
{
	session->sample_read->copy = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!session->sample_read->copy)
		return -ENOMEM;
	session->sample_read->converter = tool;
	if (session->header.version == PERF_HEADER_VERSION_3)
		session->header.version = PERF_HEADER_VERSION_2;
	sample_read__convert_events(session);
	/* The threads of perf record each write a zstd stream, and one file can hold only one. */
	if (perf_data__is_dir(session->data) && !perf_data__is_single_file(session->data))
		decompress_for_converter(session);
	return 0;
}

int sample_read__convert_sample(struct perf_session *session,
				const struct perfx_sample_read_event *format,
				union perf_event **event, struct perf_sample *sample)
{
	struct sample_read_state *state = session->sample_read;

	*event = memcpy(state->copy, *event, (*event)->header.size);
	perfx_sample_read_reader__make_portable(state->reader, format, *event);
	perf_sample__exit(sample);
	return evlist__parse_sample(session->evlist, *event, sample);
}
