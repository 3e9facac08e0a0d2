// SPDX-License-Identifier: GPL-2.0
/* NVMe events and metrics in perf list. */
#include <string.h>
#include <perfx/nvme/nvme.h>
#include "debug.h"
#include "nvme-pmu.h"
#include "print-events.h"
#include "string2.h"

#define TOPIC "nvme"

struct list_state {
	const struct print_callbacks *print_cb;
	void *print_state;
	const char *pmu_glob;
	const char *glob;
};

/* perf list filters only as it prints. Filtering first spares the drives needless commands. */
static bool wants_name(void *context, const char *name)
{
	const struct list_state *state = context;

	return !state->glob || strglobmatch(name, state->glob) ||
	       strglobmatch_nocase(TOPIC, state->glob);
}

static bool wants_pmu(void *context, const char *pmu)
{
	const struct list_state *state = context;

	return !state->pmu_glob || strglobmatch(pmu, state->pmu_glob) ||
	       strglobmatch(pmu + strlen("nvme_"), state->pmu_glob);
}

static void print(void *context, const struct perfx_nvme_listing *item)
{
	const struct list_state *state = context;

	if (item->pmu)
		state->print_cb->print_event(state->print_state, TOPIC, item->pmu, item->name,
					     /*event_alias=*/NULL, item->scale_unit,
					     item->deprecated, "NVMe event", item->description,
					     item->long_description, item->encoding);
	else
		state->print_cb->print_metric(state->print_state, TOPIC, item->name,
					      item->description, item->long_description,
					      item->encoding, /*threshold=*/NULL, item->scale_unit);
}

static void list(typeof(perfx_nvme_session__list_events) *list_fn, struct list_state *state)
{
	const struct perfx_nvme_lister lister = { wants_name, wants_pmu, print, state };
	struct perfx_nvme_session *session = nvme_pmus__session();

	if (!session || list_fn(session, &lister))
		pr_err("Cannot show the NVMe drives: %s\n", perfx_last_error());
}

/* Whether "perf list @word" asks for one drive's events. */
bool nvme_pmus__is_name(const char *word)
{
	return !strchr(word, ':') &&
	       (strglobmatch(word, "nvme[0-9]*") || strglobmatch(word, "nvme_nvme[0-9]*"));
}

void print_nvme_events(const struct print_callbacks *print_cb, void *print_state,
		       const char *pmu_glob, const char *event_glob)
{
	list(perfx_nvme_session__list_events,
	     &(struct list_state){ print_cb, print_state, pmu_glob, event_glob });
}

void print_nvme_metrics(const struct print_callbacks *print_cb, void *print_state,
			const char *glob)
{
	list(perfx_nvme_session__list_metrics,
	     &(struct list_state){ print_cb, print_state, NULL, glob });
}
