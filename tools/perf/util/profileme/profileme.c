// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <perfx/profileme/profileme.h>

#include "compat/base.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "pmu.h"
#include "pmus.h"
#include "profileme.h"
#include "sample.h"
#include "session.h"

bool perf_pmus__have_profileme(void)
{
	struct perf_pmu *pmu = perf_pmus__find("cpu");

	return pmu && perf_pmu__has_format(pmu, "profileme");
}

bool perf_env__is_alpha(struct perf_env *env)
{
	const char *arch = perf_env__arch(env);

	return arch && !strcmp(arch, "alpha");
}

bool evsel__is_profileme(struct evsel *evsel, struct perf_env *env)
{
	return perf_env__is_alpha(env) && perfx_profileme_is_event(&evsel->core.attr);
}

u64 evsel__own_period(struct evsel *evsel, union perf_event *event,
		      const struct perf_sample *sample)
{
	u64 period = sample->period;
	struct perf_sample own;

	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ) {
		perf_sample__init(&own, /*all=*/false);
		if (!evsel__parse_sample(evsel, event, &own))
			period = own.period;
		perf_sample__exit(&own);
	}
	return period;
}

void evlist__profileme_sample_raw(struct evlist *evlist, union perf_event *event,
				  struct perf_sample *sample)
{
	struct evsel *evsel = sample->raw_data ? evlist__event2evsel(evlist, event) : NULL;

	if (evsel && evsel__is_profileme(evsel, evlist__env(evlist)))
		perfx_profileme_dump(stdout, sample->raw_data, sample->raw_size);
}
