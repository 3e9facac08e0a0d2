// SPDX-License-Identifier: GPL-2.0
#include "util/map_symbol.h"
#include "util/mem-events.h"
#include "util/pmu.h"

/*
 * cycles:p would drop the accesses that miss the DTB. There is one event for
 * loads and stores, since no filter tells them apart.
 */
static struct perf_mem_event profileme_mem_events[PERF_MEM_EVENTS__MAX] = {
	[PERF_MEM_EVENTS__LOAD_STORE] = {
		.tag	= "mem-ldst",
		.name	= "%s/cycles,profileme,randomize/",
	},
};

/* Only for a PMU with this callback does the parser tell randomize=0 from no such term. */
static void no_defaults(const struct perf_pmu *pmu __maybe_unused,
			struct perf_event_attr *attr __maybe_unused)
{
}

void perf_pmu__arch_init(struct perf_pmu *pmu)
{
	if (!pmu->is_core || !perf_pmu__has_format(pmu, "profileme"))
		return;

	pmu->mem_events = profileme_mem_events;
	pmu->perf_event_attr_init_default = no_defaults;
}
