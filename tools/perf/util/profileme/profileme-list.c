// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <linux/kernel.h>

#include "compat/base.h"
#include "pmu.h"
#include "pmus.h"
#include "print-events.h"
#include "profileme-list.h"

/* No commas: perf list drops the space after one. */
static const struct {
	const char *name, *desc;
} events[] = {
	{
		"cycles",
		"Processor cycles. A ProfileMe sample's weight is its retire delay: the cycles for which the instruction held up those after it",
	},
	{
		"instructions",
		"Retired instructions. A ProfileMe sample's weight is the cycles for which the instruction was in flight",
	},
	{
		"bcache-misses",
		"Misses and long probes of the second-level cache. A ProfileMe sample's weight is how many there were while the instruction was in flight",
	},
	{
		"mbox-replay",
		"Loads and stores that had to be fetched again (replay traps). A ProfileMe sample's weight is how many there were while the instruction was in flight",
	},
};

static const struct {
	const char *format, *example, *desc;
} terms[] = {
	{
		"event", "cpu/event=1,profileme/",
		"event: what the counter counts. 1 is cycles; 2 instructions; 3 bcache-misses; 4 mbox-replay",
	},
	{
		"profileme", "cpu/cycles,profileme/",
		"profileme: sample one fetched instruction in each period with its exact PC and what became of it. The :p modifier does so too but keeps only retired instructions",
	},
	{
		"randomize", "cpu/cycles,profileme,randomize=0/",
		"randomize: vary each period by up to a sixteenth so that samples do not lock onto a loop. perf does so unless told randomize=0",
	},
	{
		"retired", "cpu/cycles,profileme,retired/",
		"retired: keep only instructions that retired. A sample must pass every filter that is set",
	},
	{
		"mispredict", "cpu/cycles,profileme,mispredict/",
		"mispredict: keep only mispredicted conditional branches",
	},
	{
		"trapped", "cpu/cycles,profileme,trapped/",
		"trapped: keep only instructions that trapped. DTB misses and replays are traps; so are unaligned accesses and mispredicts",
	},
};

const char *profileme__describe_event(const struct perf_pmu *pmu, const char *name)
{
	if (!pmu->is_core || !perf_pmu__has_format(pmu, "profileme"))
		return NULL;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (!strcmp(events[i].name, name))
			return events[i].desc;
	}
	return NULL;
}

void profileme__print_terms(const struct print_callbacks *print_cb, void *print_state,
			    bool names_only)
{
	const struct perf_pmu *pmu = perf_pmus__scan_core(NULL);

	if (names_only || !pmu || !perf_pmu__has_format(pmu, "profileme"))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
		if (!perf_pmu__has_format(pmu, terms[i].format))
			continue;
		print_cb__print_event(print_cb, print_state, "ProfileMe terms", pmu->name,
				      pmu->type, terms[i].example, /*event_alias=*/NULL,
				      /*scale_unit=*/NULL, /*deprecated=*/false, "ProfileMe term",
				      terms[i].desc, /*long_desc=*/NULL, /*encoding_desc=*/NULL);
	}
}
