// SPDX-License-Identifier: GPL-2.0
#include <perfx/profileme/profileme.h>

#include "compat/base.h"
#include "data-maps.h"
#include "evlist.h"
#include "evsel.h"
#include "profileme.h"
#include "record.h"

static bool samples_profileme_addresses(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.sample_type & PERF_SAMPLE_ADDR &&
		    perfx_profileme_is_event(&evsel->core.attr))
			return perf_pmus__have_profileme();
	}
	return false;
}

void evlist__config_data_maps(struct evlist *evlist, struct record_opts *opts)
{
	struct evsel *evsel;

	if (record_opts__data_mmap_was_chosen(opts) || !samples_profileme_addresses(evlist))
		return;
	/* This is for the mappings that exist already. */
	record_opts__data_mmap(opts) = true;
	evlist__for_each_entry(evlist, evsel)
		evsel->core.attr.mmap_data |= evsel->tracking;
}
