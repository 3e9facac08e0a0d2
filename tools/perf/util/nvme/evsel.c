// SPDX-License-Identifier: GPL-2.0
/* Opens, enables and reads NVMe events. */
#include <errno.h>
#include "counts.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "nvme-pmu.h"
#include "record.h"
#include "stat.h"
#include "target.h"
#include "time-utils.h"

/* This stands in for enable_on_exec, and spares each drive a second baseline reading. */
static bool count_from_open;
/* perf record has added the events, and keeps them on no list while it opens them. */
static bool recording;

struct perfx_nvme_attr nvme__attr(const struct evsel *evsel)
{
	return (struct perfx_nvme_attr){
		.drive		= evsel->core.attr.type - PERF_PMU_TYPE_NVME_START,
		.config		= evsel->core.attr.config,
		.config1	= evsel->core.attr.config1,
		.config2	= evsel->core.attr.config2,
	};
}

bool nvme__is_gauge(const struct evsel *evsel)
{
	struct perfx_nvme_attr attr = nvme__attr(evsel);

	return perfx_nvme_is_gauge(&attr);
}

/* Starts the drive's thread if need be, but sends the drive nothing. */
static int add_event(struct perfx_nvme_session *session, struct evsel *evsel)
{
	struct perfx_nvme_attr attr = nvme__attr(evsel);

	return perfx_nvme_session__add(session, evsel, &attr);
}

int nvme__prepare_stat(struct evsel *evsel, const struct perf_stat_config *config,
		       const struct target *target)
{
	struct perfx_nvme_session *session = nvme__session();

	if (!session)
		return -ENOMEM;
	/*
	 * perf later pins itself to one CPU to open events, and a thread that was started then
	 * would stay on that CPU.
	 */
	if (add_event(session, evsel)) {
		pr_err("NVMe: %s\n", perfx_last_error());
		return -EINVAL;
	}
	perfx_nvme_session__set_interval(session, config->interval);
	nvme__choose_messages(config);
	count_from_open = !target->initial_delay;
	return 0;
}

/* duration_time starts when it is opened. Restarting it leaves out the wait for the drives. */
static void restart_clocks(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_running_duration(evsel))
			evsel__duration_start(evsel) = rdclock();
	}
}

/* Opens the list's other NVMe events too, so that all share one first reading. */
static int open_together(struct perfx_nvme_session *session, struct evsel *evsel)
{
	struct evlist *evlist = evsel->evlist;
	int err = recording ? 0 : add_event(session, evsel);
	bool only_nvme = !recording;
	struct evsel *pos;

	if (evlist) {
		evlist__for_each_entry(evlist, pos) {
			if (evsel__ops(pos) != &nvme_pmu_ops)
				only_nvme = false;
			else if (!err && !pos->core.fd && !evsel__open_failed(pos))
				err = add_event(session, pos);
		}
	}
	if (!err)
		err = perfx_nvme_session__open(session, only_nvme);
	if (!err && count_from_open)
		err = perfx_nvme_session__start(session);
	if (evlist)
		restart_clocks(evlist);
	return err ?: perfx_nvme_session__take_open_result(session, evsel);
}

int nvme__open(struct evsel *evsel)
{
	struct perfx_nvme_session *session = nvme__session();
	int err = session ? perfx_nvme_session__take_open_result(session, evsel) : -ENOMEM;

	return err == -ENOENT ? open_together(session, evsel) : err;
}

void nvme__set_enabled(struct evsel *evsel, bool enabled)
{
	struct perfx_nvme_session *session = nvme__session_if_open();

	if (session)
		perfx_nvme_session__set_enabled(session, evsel, enabled);
}

void nvme__apply_enabled(void)
{
	struct perfx_nvme_session *session = nvme__session_if_open();

	if (session && perfx_nvme_session__apply_enabled(session))
		pr_err("NVMe: %s\n", perfx_last_error());
}

unsigned int nvme__fetch(bool last)
{
	struct perfx_nvme_session *session = nvme__session_if_open();
	unsigned int waited_ms = 0;

	if (session && perfx_nvme_session__sample(session, last, &waited_ms))
		pr_err("NVMe: %s\n", perfx_last_error());
	return waited_ms;
}

void nvme__read(struct evsel *evsel, struct perf_counts_values *total)
{
	struct perfx_nvme_session *session = nvme__session_if_open();
	struct perfx_nvme_count count = {};

	if (session)
		count = perfx_nvme_session__total(session, evsel);
	total->val = count.value;
	total->ena = count.nanoseconds;
	total->run = count.nanoseconds;
}

u64 nvme__last_reading(struct evsel *gauge)
{
	struct perfx_nvme_session *session = nvme__session_if_open();

	return session ? perfx_nvme_session__summary(session, gauge) : 0;
}

void nvme__finish_run(void)
{
	struct perfx_nvme_session *session = nvme__session_if_open();

	if (session)
		perfx_nvme_session__finish(session);
}

int nvme__prepare_record(struct evsel *evsel, const struct record_opts *opts)
{
	struct perfx_nvme_session *session = nvme__session();
	int ret;

	if (!session)
		return -ENOMEM;
	ret = add_event(session, evsel) ?:
	      perfx_nvme_session__record(session, evsel, evsel->core.attr.sample_period,
					 opts->use_clockid ? opts->clockid : -1);
	if (ret < 0)
		pr_err("NVMe: %s\n", perfx_last_error());
	nvme__show_notes();
	recording = true;
	count_from_open = !opts->target.initial_delay;
	return ret;
}

int nvme__take_readings(bool last, pmu_reading_fn write, void *context)
{
	int err = 0;

	if (recording)
		err = perfx_nvme_session__take_readings(nvme__session(), last, write, context);
	/* A positive value is that of @write, which has said why. */
	if (err < 0)
		pr_err("NVMe: %s\n", perfx_last_error());
	return err;
}

int nvme__repeat_readings(void)
{
	return recording ? perfx_nvme_session__repeat_readings(nvme__session()) : 0;
}

void nvme__exit(struct evsel *evsel)
{
	struct perfx_nvme_session *session = nvme__session_if_open();

	if (session && perfx_nvme_session__remove(session, evsel))
		nvme__delete_session();
}
