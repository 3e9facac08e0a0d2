// SPDX-License-Identifier: GPL-2.0
/* How perf record sets up the PMU. Nothing here needs POWER, so it is tested everywhere. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/record.h"
#include "util/util.h"
#include "vpa-dtl.h"

/* A poll copies at most 84 entries, so this keeps up with 8400 dispatches a second on a CPU. */
#define DEFAULT_POLL_PERIOD (10 * NSEC_PER_MSEC)
/* The driver loses entries at every wrap. The smaller size fits in perf_event_mlock_kb. */
#define DEFAULT_AUX_SIZE (1024 * 1024)
#define UNPRIVILEGED_AUX_SIZE (128 * 1024)
#define UNPRIVILEGED_DATA_SIZE (256 * 1024)

struct vpa_dtl_recording {
	struct auxtrace_record itr;
	struct evsel *evsel;
};

static struct evsel *dtl_evsel(struct auxtrace_record *itr)
{
	return container_of(itr, struct vpa_dtl_recording, itr)->evsel;
}

static void choose_buffer_sizes(struct record_opts *opts)
{
	bool privileged = perf_event_paranoid_check(-1);

	if (opts->auxtrace_mmap_pages)
		return;

	opts->auxtrace_mmap_pages = (privileged ? DEFAULT_AUX_SIZE : UNPRIVILEGED_AUX_SIZE) /
				    page_size;
	if (!privileged && opts->mmap_pages == UINT_MAX)
		opts->mmap_pages = UNPRIVILEGED_DATA_SIZE / page_size;
}

static int recording_options(struct auxtrace_record *itr, struct evlist *evlist,
			     struct record_opts *opts)
{
	struct evsel *evsel = dtl_evsel(itr);

	if (!target__has_cpu(&opts->target)) {
		pr_err("The dispatch trace belongs to CPUs, not to tasks: record with -a or -C.\n");
		return -EINVAL;
	}
	if (opts->use_clockid)
		pr_warning("The dispatch trace keeps perf's default clock: with -k, its times cannot be compared with those of other events.\n");

	/* -c, -F and the event's own terms take precedence later. */
	evsel->core.attr.freq = 0;
	evsel->core.attr.sample_period = DEFAULT_POLL_PERIOD;
	evsel->needs_auxtrace_mmap = true;
	evsel->no_aux_samples = true;
	evsel__set_sample_bit(evsel, TIME);
	opts->full_auxtrace = true;
	choose_buffer_sizes(opts);

	/* The AUX area is mapped through the first event. */
	evlist__to_front(evlist, evsel);
	return 0;
}

static int parse_snapshot_options(struct auxtrace_record *itr __maybe_unused,
				  struct record_opts *opts __maybe_unused,
				  const char *str __maybe_unused)
{
	pr_err("The " VPA_DTL_PMU_NAME " PMU has no snapshot mode: record without -S.\n");
	return -EINVAL;
}

static size_t info_priv_size(struct auxtrace_record *itr __maybe_unused,
			     struct evlist *evlist __maybe_unused)
{
	return VPA_DTL_AUXTRACE_PRIV_MAX * sizeof(u64);
}

static int info_fill(struct auxtrace_record *itr, struct perf_session *session __maybe_unused,
		     struct perf_record_auxtrace_info *info, size_t priv_size __maybe_unused)
{
	info->type = PERF_AUXTRACE_VPA_DTL;
	info->priv[VPA_DTL_PMU_TYPE] = dtl_evsel(itr)->core.attr.type;
	return 0;
}

static u64 reference(struct auxtrace_record *itr __maybe_unused)
{
	return 0;
}

static void free_recording(struct auxtrace_record *itr)
{
	free(container_of(itr, struct vpa_dtl_recording, itr));
}

struct auxtrace_record *vpa_dtl__recording_init(struct evlist *evlist, int *err)
{
	struct vpa_dtl_recording *recording;
	struct evsel *evsel, *found = NULL;

	*err = 0;
	/* The event is found by its PMU, since name= may call it anything. */
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel->pmu || strcmp(evsel->pmu->name, VPA_DTL_PMU_NAME))
			continue;
		if (found) {
			pr_err("A CPU has one dispatch trace: give one event. vpa_dtl/dtl_all/ logs every kind of dispatch.\n");
			*err = -EINVAL;
			return NULL;
		}
		found = evsel;
	}
	if (!found)
		return NULL;

	recording = zalloc(sizeof(*recording));
	if (!recording) {
		*err = -ENOMEM;
		return NULL;
	}

	recording->evsel = found;
	recording->itr = (struct auxtrace_record) {
		.recording_options = recording_options,
		.parse_snapshot_options = parse_snapshot_options,
		.info_priv_size = info_priv_size,
		.info_fill = info_fill,
		.reference = reference,
		.free = free_recording,
	};
	return &recording->itr;
}
