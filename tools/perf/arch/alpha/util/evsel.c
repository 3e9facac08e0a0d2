// SPDX-License-Identifier: GPL-2.0
/* Opening events on an Alpha. */
#include <errno.h>
#include <linux/kernel.h>
#include <perfx/profileme/profileme.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/open-advice.h"
#include "util/pmu.h"
#include "util/pmus.h"

/* Of a larger group, no more are needed to see that it cannot count. */
#define MAX_MEMBERS	64

static bool has_profileme(void)
{
	struct perf_pmu *pmu = perf_pmus__find("cpu");

	return pmu && perf_pmu__has_format(pmu, "profileme");
}

/*
 * A profile of time. cycles:P would be ProfileMe, which picks among fetched
 * instructions, and plain cycles cannot leave a mode out.
 */
const char *arch_evlist__default_event(bool can_profile_kernel, bool one_mode)
{
	if (!can_profile_kernel)
		return "cpu-clock:u";
	return has_profileme() && !one_mode ? "cycles" : "cpu-clock";
}

void arch__post_evsel_config(struct evsel *evsel, struct perf_event_attr *attr)
{
	if (!perfx_profileme_is_event(attr) || !has_profileme())
		return;

	evsel__set_sample_bit(evsel, RAW);
	evsel__set_sample_bit(evsel, DATA_SRC);
	if (!(attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE))
		evsel__set_sample_bit(evsel, WEIGHT);
}

const char *arch_evsel__refusal(struct evsel *evsel, int err)
{
	const struct perf_event_attr *group[MAX_MEMBERS];
	struct perf_event_attr attr = evsel->core.attr;
	struct evsel *member;
	size_t count = 0;

	/* The older driver has other rules. */
	if (err != ENOENT && !has_profileme())
		return NULL;
	/* For :P, perf has tried each level and then gone back to the highest. */
	if (evsel->precise_max)
		attr.precise_ip = attr.sample_period ? 1 : 0;

	for_each_group_evsel(member, evsel__leader(evsel)) {
		if (member == evsel || count == MAX_MEMBERS - 1)
			break;
		group[count++] = &member->core.attr;
	}
	group[count++] = &attr;
	return perfx_profileme_refusal(group, count, err);
}
