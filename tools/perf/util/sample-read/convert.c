// SPDX-License-Identifier: GPL-2.0
/* For perf inject: raw values become portable ones on their way to the tool. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/data.h"
#include "util/evlist.h"
#include "util/compat/older-perf.h"
#include "util/tool.h"
#include "internal.h"

/* perf inject copies compressed records unopened, but these have to change. */
static void decompress_for_converter(struct perf_session *session)
{
	struct perf_tool defaults;

	perf_tool__init(&defaults, /*ordered_events=*/false);
	session->sample_read->converter->compressed = defaults.compressed;
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
}

void sample_read__convert_events(struct perf_session *session)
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
	int err = sample_read__create_state(session);

	if (err)
		return err;
	session->sample_read->copy = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!session->sample_read->copy)
		return -ENOMEM;
	session->sample_read->converter = tool;
	if (session->header.version == PERF_HEADER_VERSION_3)
		session->header.version = PERF_HEADER_VERSION_2;
	sample_read__convert_events(session);
	/* The threads of perf record compress apart, and their streams cannot share a file. */
	if (perf_data__is_dir(session->data) && !perf_data__is_single_file(session->data))
		decompress_for_converter(session);
	return 0;
}

int sample_read__convert_sample(struct perf_session *session,
				const struct perfx_read_event *format, union perf_event **event,
				struct perf_sample *sample)
{
	struct sample_read_state *state = session->sample_read;
	int err;

	*event = memcpy(state->copy, *event, (*event)->header.size);
	err = perfx_read_reader__make_portable(state->reader, format, *event);
	if (err)
		return err;
	perf_sample__exit(sample);
	return evlist__parse_sample(session->evlist, *event, sample);
}
