// SPDX-License-Identifier: GPL-2.0
#include <linux/compiler.h>

#include "debug.h"
#include "evsel.h"
#include "open-advice.h"
#include "stat.h"
#include "strlist.h"

const char * __weak arch_evlist__default_event(bool can_profile_kernel)
{
	return can_profile_kernel ? "cycles:P" : "cycles:Pu";
}

const char * __weak arch_evsel__refusal(struct evsel *evsel __maybe_unused, int err __maybe_unused)
{
	return NULL;
}

void evsel__warn_refusal(struct evsel *evsel, int err, const struct perf_stat_config *config)
{
	static struct strlist *given;
	const char *reason = arch_evsel__refusal(evsel, err);
	/* Only a parsed event has is_pmu_core. Of the default ones, most are never expected. */
	bool missed = evsel->core.is_pmu_core || evsel__match(evsel, HARDWARE, HW_CPU_CYCLES);

	/* Output for programs shares standard error. */
	if (!reason || !missed || config->csv_output || config->json_output)
		return;
	if (!given)
		given = strlist__new(NULL, NULL);
	if (given && !strlist__add(given, reason))
		pr_warning("%s: %s\n", evsel__name(evsel), reason);
}
