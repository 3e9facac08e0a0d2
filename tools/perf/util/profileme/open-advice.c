// SPDX-License-Identifier: GPL-2.0
#include <linux/compiler.h>

#include "compat/base.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "open-advice.h"
#include "parse-events.h"
#include "stat.h"
#include "strlist.h"

const char * __weak arch_evlist__default_event(bool one_mode __maybe_unused)
{
	return NULL;
}

int evlist__add_arch_default(struct evlist *evlist, bool one_mode)
{
	const char *event = arch_evlist__default_event(one_mode);

	return event && !evlist__nr_entries(evlist) ? parse_event(evlist, event) : 0;
}

struct perf_event_attr __weak arch_evsel__attr_to_open(struct evsel *evsel)
{
	return evsel->core.attr;
}

const char * __weak arch_evsel__refusal(struct evsel *evsel __maybe_unused, int err __maybe_unused)
{
	return NULL;
}

/* Parsing marks the last event of each -e. The default events come after all of those. */
static bool was_named(struct evsel *evsel)
{
	struct evlist *evlist = evsel->evlist;

	evlist__for_each_entry_from(evlist, evsel) {
		if (evsel->cmdline_group_boundary)
			return true;
	}
	return false;
}

void evsel__warn_refusal(struct evsel *evsel, int err, const struct perf_stat_config *config)
{
	static struct strlist *given;
	const char *reason = arch_evsel__refusal(evsel, err);
	/* An Alpha lacks most of perf stat's default events, so warn only about cycles. */
	bool missed = was_named(evsel) || evsel__match(evsel, HARDWARE, HW_CPU_CYCLES);

	/* CSV and JSON go to standard error too, where a warning would corrupt them. */
	if (!reason || !missed || config->csv_output || config->json_output)
		return;
	if (!given)
		given = strlist__new(NULL, NULL);
	if (given && !strlist__add(given, reason))
		pr_warning("%s: %s\n", evsel__name(evsel), reason);
}
