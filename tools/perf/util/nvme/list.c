// SPDX-License-Identifier: GPL-2.0
/* NVMe events and metrics in perf list. */
#include <errno.h>
#include "debug.h"
#include "nvme-pmu.h"
#include "pmus.h"
#include "print-events.h"

#define TOPIC		"nvme"
#define EVENT_TYPE	"NVMe event"

struct event_visitor {
	struct perf_pmu *pmu;
	void *state;
	pmu_event_callback cb;
};

struct printer {
	const struct print_callbacks *cb;
	void *state;
};

static int add_pmu(unsigned int drive, unsigned int nr_events)
{
	struct perf_pmu *pmu = perf_pmus__find_by_type(PERF_PMU_TYPE_NVME_START + drive);

	if (!pmu)
		return -ENOMEM;
	/* This is what perf_pmu__num_events() returns. */
	pmu->sysfs_aliases = nr_events;
	return 0;
}

int nvme__prepare_list(int argc, const char **argv, const char *pmu_glob)
{
	struct perfx_nvme_session *session = nvme__session();
	int err = -ENOMEM;

	if (session)
		err = perfx_nvme_session__prepare_list(session, argv, argc, pmu_glob, add_pmu);
	if (err)
		pr_err("Cannot show the NVMe drives: %s\n", perfx_last_error());
	return err;
}

static int visit_event(void *context, const struct perfx_nvme_listing *event)
{
	const struct event_visitor *visitor = context;
	struct pmu_event_info info = {
		.pmu		 = visitor->pmu,
		.pmu_name	 = event->owner,
		.name		 = event->name,
		.scale_unit	 = event->scale_unit,
		.desc		 = event->description,
		.long_desc	 = event->long_description,
		.encoding_desc	 = event->encoding,
		.topic		 = TOPIC,
		.event_type_desc = EVENT_TYPE,
		.deprecated	 = event->deprecated,
	};

	return visitor->cb(visitor->state, &info);
}

int nvme__list_events(struct perf_pmu *pmu, void *state, pmu_event_callback cb)
{
	struct perfx_nvme_session *session = nvme__session_if_open();
	struct event_visitor visitor = { pmu, state, cb };

	if (!session)
		return 0;
	return perfx_nvme_session__list_events(session, pmu->type - PERF_PMU_TYPE_NVME_START,
					       visit_event, &visitor);
}

static int print_metric(void *context, const struct perfx_nvme_listing *metric)
{
	const struct printer *printer = context;

	print_cb__print_metric(printer->cb, printer->state, metric->owner, metric->name,
			       metric->description, metric->long_description, metric->encoding,
			       /*threshold=*/NULL, metric->scale_unit);
	return 0;
}

void nvme__print_metrics(const struct print_callbacks *print_cb, void *print_state)
{
	struct perfx_nvme_session *session = nvme__session_if_open();
	struct printer printer = { print_cb, print_state };

	if (session && perfx_nvme_session__list_metrics(session, print_metric, &printer))
		nvme__print_error();
}

static int print_event(void *context, const struct perfx_nvme_listing *event)
{
	const struct printer *printer = context;

	print_cb__print_event(printer->cb, printer->state, TOPIC, event->owner,
			      PERF_PMU_TYPE_NVME_START, event->name, /*event_alias=*/NULL,
			      event->scale_unit, event->deprecated, EVENT_TYPE, event->description,
			      event->long_description, event->encoding);
	return 0;
}

int nvme__print_named_pmu(const struct print_callbacks *print_cb, void *print_state,
			  const char *word)
{
	struct printer printer = { print_cb, print_state };
	struct perfx_nvme_session *session;
	int err;

	if (!perfx_nvme_is_drive_word(word))
		return -ENOENT;
	session = nvme__session();
	if (!session)
		return -ENOMEM;
	err = perfx_nvme_session__list_drive(session, word, print_event, &printer);
	if (err)
		nvme__print_error();
	return err;
}
