// SPDX-License-Identifier: GPL-2.0
/* How perf record sets up the PMU. Nothing here needs POWER, so it is tested everywhere. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <internal/lib.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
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
/* The kernel wakes perf only when a ring is half full, which may take minutes. */
#define PIPE_READ_TIMEOUT_MS 50

/* The driver frees a CPU's log when the event is disabled, and allocates it only at the open. */
#define SECOND_ENABLE_CRASHES \
	"the kernel's driver would write through a NULL pointer if it were enabled a second time"

struct vpa_dtl_recording {
	struct auxtrace_record itr;
	struct evsel *evsel;
	u64 (*read_timebase)(void);
	bool is_switched;
	/* How far each AUX ring has been read, and whether it has been found full. */
	u64 read_until[PERFX_MAX_CPUS];
	bool was_full[PERFX_MAX_CPUS];
};

/* Any command may open the PMU's event, but only one can be on at a time. */
static size_t planned_enables;
static bool was_enabled[PERFX_MAX_CPUS];

static struct vpa_dtl_recording *recording_of(struct auxtrace_record *itr)
{
	return container_of(itr, struct vpa_dtl_recording, itr);
}

/* The event is found by its PMU, since name= may call it anything. */
static bool is_dtl(const struct evsel *evsel)
{
	return evsel->pmu && !strcmp(evsel->pmu->name, VPA_DTL_PMU_NAME);
}

void vpa_dtl__plan_enables(size_t count)
{
	planned_enables = count;
}

/* An event that perf has left on is not enabled again either: a full ring may have stopped it. */
bool vpa_dtl__may_enable(struct evsel *evsel, int cpu_map_idx)
{
	bool has_trace = is_dtl(evsel);
	struct evsel *member;

	if (evsel->core.nr_members > 1) {
		for_each_group_member(member, evsel)
			has_trace |= is_dtl(member);
	}
	if (!has_trace || cpu_map_idx < 0 || cpu_map_idx >= PERFX_MAX_CPUS)
		return true;
	if (!was_enabled[cpu_map_idx]) {
		was_enabled[cpu_map_idx] = true;
		return true;
	}
	if (evsel->disabled && !cpu_map_idx)
		pr_err("The dispatch trace stays off: %s. Start a new recording.\n",
		       SECOND_ENABLE_CRASHES);
	return false;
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
	struct evsel *evsel = recording_of(itr)->evsel;

	if (!target__has_cpu(&opts->target)) {
		pr_err("The dispatch trace belongs to CPUs, not to tasks: record with -a or -C.\n");
		return -EINVAL;
	}
	if (planned_enables > 1) {
		pr_err("The dispatch trace takes one range in -D: " SECOND_ENABLE_CRASHES ".\n");
		return -EINVAL;
	}
	recording_of(itr)->is_switched = opts->target.initial_delay || opts->ctl_fd >= 0;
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
	return PERFX_DTL_INFO_WORDS * sizeof(u64);
}

static int info_fill(struct auxtrace_record *itr, struct perf_session *session __maybe_unused,
		     struct perf_record_auxtrace_info *info, size_t priv_size __maybe_unused)
{
	struct vpa_dtl_recording *recording = recording_of(itr);
	u64 closest = ULLONG_MAX;

	info->type = PERF_AUXTRACE_VPA_DTL;
	info->priv[PERFX_DTL_INFO_PMU_TYPE] = recording->evsel->core.attr.type;
	info->priv[PERFX_DTL_INFO_SWITCHED] = recording->is_switched;

	/* The CPU may be taken away between the two clocks, so the quickest try counts. */
	for (int try = 0; try < 5; try++) {
		u64 before = recording->read_timebase(), ticks;
		struct timespec now;

		clock_gettime(CLOCK_REALTIME, &now);
		ticks = recording->read_timebase() - before;
		if (ticks >= closest)
			continue;
		closest = ticks;
		info->priv[PERFX_DTL_INFO_TIMEBASE] = before + ticks / 2;
		info->priv[PERFX_DTL_INFO_WALL_TIME] = (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	}
	return 0;
}

/*
 * A poll that finds the ring full disables the event, and leaves no record of that. Other
 * PMUs' events are enabled again here, but this one cannot be.
 */
static int read_finish(struct auxtrace_record *itr, int idx)
{
	struct auxtrace_mmap *ring = &evlist__forward_mmap(itr->evlist)[idx].auxtrace_mmap;
	struct vpa_dtl_recording *recording = recording_of(itr);
	bool is_full;

	if (idx >= PERFX_MAX_CPUS)
		return 0;

	is_full = ring->prev - recording->read_until[idx] >= ring->len;
	if (is_full)
		pr_warning("The AUX ring of CPU %d was full, at which the kernel stops that CPU's dispatch trace. It cannot be started again. A larger ring lasts longer: -m,4M\n",
			   ring->cpu);
	else if (recording->was_full[idx])
		pr_warning("The dispatch trace of CPU %d goes on: its ring was read just in time.\n",
			   ring->cpu);
	recording->was_full[idx] = is_full;
	recording->read_until[idx] = ring->prev;
	return 0;
}

static u64 reference(struct auxtrace_record *itr __maybe_unused)
{
	return 0;
}

static void free_recording(struct auxtrace_record *itr)
{
	free(recording_of(itr));
}

int vpa_dtl__read_timeout(struct auxtrace_record *itr, bool is_pipe)
{
	return is_pipe && itr && itr->free == free_recording ? PIPE_READ_TIMEOUT_MS : -1;
}

struct auxtrace_record *vpa_dtl__recording_init(struct evlist *evlist, u64 (*read_timebase)(void),
						int *err)
{
	struct vpa_dtl_recording *recording;
	struct evsel *evsel, *found = NULL;

	*err = 0;
	evlist__for_each_entry(evlist, evsel) {
		if (!is_dtl(evsel))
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
	recording->read_timebase = read_timebase;
	recording->itr = (struct auxtrace_record) {
		.recording_options = recording_options,
		.parse_snapshot_options = parse_snapshot_options,
		.info_priv_size = info_priv_size,
		.info_fill = info_fill,
		.reference = reference,
		.read_finish = read_finish,
		.free = free_recording,
	};
	return &recording->itr;
}
