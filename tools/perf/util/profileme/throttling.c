// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <perfx/profileme/profileme.h>

#include "debug.h"
#include "event.h"
#include "evsel.h"
#include "profileme.h"
#include "sample.h"
#include "session.h"
#include "throttling.h"

struct throttling {
	/* A pipe names its architecture before its first sample, but not sooner. */
	bool arch_checked;
	bool left_to_caller;
	/* NULL unless an Alpha made the recording. */
	struct perfx_profileme_throttling *records;
};

static struct throttling *session__throttling(struct perf_session *session)
{
	if (!session->throttling)
		session->throttling = zalloc(sizeof(*session->throttling));
	return session->throttling;
}

int throttling__add(struct perf_session *session, struct evsel *evsel,
		    const union perf_event *event, const struct perf_sample *sample)
{
	struct perfx_profileme_throttling_record record = { .type = event->header.type };
	struct throttling *throttling;

	if (!evsel || (record.type != PERF_RECORD_SAMPLE && record.type != PERF_RECORD_THROTTLE &&
		       record.type != PERF_RECORD_UNTHROTTLE))
		return 0;

	throttling = session__throttling(session);
	if (!throttling)
		return -ENOMEM;
	if (!throttling->arch_checked && perf_env__is_alpha(&session->header.env)) {
		throttling->records = perfx_profileme_throttling__new();
		if (!throttling->records)
			return -ENOMEM;
	}
	throttling->arch_checked = true;
	if (!throttling->records)
		return 0;

	record.event = evsel->core.idx;
	record.source = evsel->core.attr.sample_type & PERF_SAMPLE_CPU ? sample->cpu : sample->tid;
	record.time = sample->time;
	return perfx_profileme_throttling__add(throttling->records, &record);
}

static const char *describe(const struct throttling *throttling, const char *separator)
{
	if (!throttling || !throttling->records)
		return NULL;
	return perfx_profileme_throttling__describe(throttling->records, separator);
}

void throttling__warn(const struct perf_session *session)
{
	const char *text = describe(session->throttling, "\n");

	if (text && !session->throttling->left_to_caller)
		ui__warning("%s\n\n", text);
}

void throttling__delete(struct perf_session *session)
{
	if (session->throttling)
		perfx_profileme_throttling__delete(session->throttling->records);
	zfree(&session->throttling);
}

int throttling__leave_to_caller(struct perf_session *session)
{
	if (!session__throttling(session))
		return -ENOMEM;
	session->throttling->left_to_caller = true;
	return 0;
}

const char *throttling__describe(const struct perf_session *session)
{
	return describe(session->throttling, " ");
}
