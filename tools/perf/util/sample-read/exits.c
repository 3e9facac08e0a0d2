// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <internal/xyarray.h>
#include <inttypes.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/compat/base.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "exits.h"
#include "format.h"
#include "recorder.h"

/* Events of a CPU are never inherited, whatever their flag says. */
bool evsel__has_final_counts(const struct evsel *evsel)
{
	return evsel->core.attr.inherit && evsel->core.attr.inherit_stat &&
	       !evsel->core.system_wide && perf_thread_map__pid(evsel->core.threads, 0) != -1;
}

static bool leads_final_counts(struct evsel *evsel)
{
	return evsel__is_group_leader(evsel) && evsel__has_final_counts(evsel);
}

/*
 * The member whose READ records stand for those of @leader's group, or NULL if a
 * dummy is added for that. A dummy would show in samples that have the group's values.
 */
static struct evsel *reporting_member(struct evsel *leader)
{
	struct evsel *evsel, *last = NULL;
	bool reads_group = false;

	evlist__for_each_entry(leader->evlist, evsel) {
		if (!evsel__has_leader(evsel, leader))
			continue;
		reads_group |= evsel->core.attr.read_format & PERF_FORMAT_GROUP;
		last = evsel;
	}
	return reads_group ? last : NULL;
}

/* Why the final counts cannot have rings of their own, or NULL. */
static const char *obstacle(struct evlist *evlist)
{
	struct evsel *evsel, *last;
	struct rlimit limit;
	u64 rings = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.write_backward)
			return "with --overwrite";
		if (evsel->weak_group)
			return "for a weak group";
		if (!leads_final_counts(evsel))
			continue;
		last = reporting_member(evsel);
		if (last && (last->core.attr.sample_period || last->tracking ||
			     !(last->core.attr.read_format & PERF_FORMAT_GROUP) ||
			     !perf_event_attr__has_inherited_read(&last->core.attr)))
			return "if the last event of a :S group takes samples";
		rings += perf_cpu_map__nr(evsel->core.cpus) *
			 perf_thread_map__nr(evsel->core.threads);
	}
	/* The smallest ring has two pages. */
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &limit) &&
	    2 * rings * page_size > limit.rlim_cur)
		return "within the limit on locked memory (ulimit -l)";
	return perfx_sample_read_kernel_refuses_inherit() ? "before Linux 6.12" : NULL;
}

static bool create_exits(struct sample_read_recorder *recorder)
{
	struct evlist *evlist = recorder->evlist;
	struct evsel *evsel;

	recorder->exits = perfx_sample_read_exits__new();
	if (!recorder->exits)
		return false;
	if (evlist__add_wakeup_eventfd(evlist,
				       perfx_sample_read_exits__poll_fd(recorder->exits)) < 0) {
		perfx_sample_read_exits__delete(recorder->exits);
		recorder->exits = NULL;
		return false;
	}
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__has_final_counts(evsel) &&
		    evsel != reporting_member(evsel__leader(evsel)))
			evsel->core.attr.inherit_stat = 0;
	}
	return true;
}

void sample_read_recorder__prepare_exits(struct sample_read_recorder *recorder)
{
	bool wanted = false, may_swap = true, shares, mixes;
	struct evsel *evsel;
	const char *cause;

	evlist__for_each_entry(recorder->evlist, evsel) {
		wanted |= evsel__has_final_counts(evsel);
		/* The kernel never swaps the contexts of threads that have an inherited read. */
		may_swap &= !perf_event_attr__has_inherited_read(&evsel->core.attr);
	}
	if (!wanted)
		return;
	if (perfx_sample_read_kernel_omits_counts()) {
		pr_warning("WARNING: This kernel does not report the counts of threads that exit,\n"
			   "so 'perf report -T' will have none to show.\n");
		return;
	}
	shares = perfx_sample_read_kernel_shares_rings();
	mixes = may_swap && perfx_sample_read_kernel_mixes_counts();
	if (!shares && !mixes)
		return;
	cause = obstacle(recorder->evlist);
	if (!cause && create_exits(recorder))
		return;

	recorder->shared_rings = shares;
	if (shares)
		pr_warning("WARNING: With -s, this kernel can lose or spoil samples when threads exit.\n");
	if (mixes)
		pr_warning("WARNING: With -s, this kernel can mix up or lose the counts of threads,\n"
			   "so 'perf report -T' may be wrong.\n");
	pr_warning("perf cannot avoid that %s.\n", cause ?: "without more memory or files");
}

static int add_group(struct perfx_sample_read_exits *exits, struct evsel *leader, int cpu,
		     int thread)
{
	struct perf_sample_id *sid = xyarray__entry(leader->core.sample_id, cpu, thread);
	struct evsel *last = reporting_member(leader);
	struct perfx_sample_read_group group = {
		.leader_fd	= *(int *)xyarray__entry(leader->core.fd, cpu, thread),
		.leader_id	= sid->id,
		.tid		= perf_thread_map__pid(leader->core.threads, thread),
		.cpu		= perf_cpu_map__cpu(leader->core.cpus, cpu).cpu,
		.use_clockid	= leader->core.attr.use_clockid,
		.clockid	= leader->core.attr.clockid,
		.last_fd	= -1,
	};

	if (last) {
		group.last_fd = *(int *)xyarray__entry(last->core.fd, cpu, thread);
		group.last = evsel__read_event(last);
	}
	return group.leader_fd < 0 ? 0 : perfx_sample_read_exits__add_group(exits, &group);
}

static int add_groups(struct perfx_sample_read_exits *exits, struct evsel *leader)
{
	int threads = perf_thread_map__nr(leader->core.threads), err = 0;

	for (int cpu = 0; leader->core.fd && cpu < xyarray__max_x(leader->core.fd); cpu++) {
		for (int thread = 0; !err && thread < threads; thread++)
			err = add_group(exits, leader, cpu, thread);
	}
	return err;
}

void sample_read_recorder__start_exits(struct sample_read_recorder *recorder)
{
	struct evlist *evlist = recorder->evlist;
	struct evsel *evsel;
	int err = 0;

	if (!recorder->exits)
		return;
	evlist__for_each_entry(evlist, evsel) {
		struct perfx_sample_read_event event = evsel__read_event(evsel);

		/* The file will have READ records for each event. */
		evsel->core.attr.inherit_stat = 1;
		err = err ?: perfx_sample_read_exits__add_event(recorder->exits, &event,
								(__u64 *)evsel->core.id,
								evsel->core.ids);
		if (!err && leads_final_counts(evsel))
			err = add_groups(recorder->exits, evsel);
	}
	/* Some members may have stayed on the rings of the samples. */
	recorder->shared_rings = err != 0;
	err = err ?: perfx_sample_read_exits__map(recorder->exits,
						  evlist__core(evlist)->mmap_len / page_size);
	if (err)
		pr_warning("WARNING: The final counts of threads (-s) will be missing:\n%s\n",
			   perfx_last_error());
}

struct output {
	struct perf_data *data;
	u64 *written;
};

static int write_records(void *context, void *records, size_t size)
{
	struct output *output = context;

	if (perf_data__write(output->data, records, size) < 0) {
		pr_err("failed to write perf data, error: %m\n");
		return -1;
	}
	*output->written += size;
	return 0;
}

int sample_read_recorder__push_exits(struct sample_read_recorder *recorder, u64 *written)
{
	struct output output = { recorder->data, written };

	if (!recorder->exits)
		return 0;
	if (perfx_sample_read_exits__collect(recorder->exits)) {
		pr_err("Cannot record the final counts of threads: %s\n", perfx_last_error());
		return -1;
	}
	/* With --threads, any thread may get a ring's wakeup, but only the first has this file. */
	if (!pthread_equal(pthread_self(), recorder->main_thread))
		return 0;
	return perfx_sample_read_exits__write(recorder->exits, write_records, &output) ? -1 : 0;
}

int sample_read_recorder__flush_exits(struct sample_read_recorder *recorder, u64 *written)
{
	__u64 lost = 0;

	if (recorder->exits && perfx_sample_read_exits__collect_losses(recorder->exits, &lost))
		return -ENOMEM;
	if (lost)
		pr_warning("WARNING: %" PRI_lu64 " records of final counts (-s) were lost,\n"
			   "so 'perf report -T' will show too little. Use larger buffers (-m).\n",
			   lost);
	return sample_read_recorder__push_exits(recorder, written);
}
