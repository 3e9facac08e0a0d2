// SPDX-License-Identifier: GPL-2.0
/* Opening events on an Alpha. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perfx/profileme/profileme.h>

#include "../../../../../include/uapi/linux/alpha_profileme.h"
#include "probe.h"
#include "util/compat/base.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/perf-regs-arch/perf_regs_alpha.h"
#include "util/pmu.h"
#include "util/profileme/open-advice.h"
#include "util/profileme/profileme.h"

/* This many members are enough to explain why a larger group was refused. */
#define MAX_MEMBERS	64

/*
 * The default event must measure time. cycles:P would be ProfileMe, which picks
 * among fetched instructions, and plain cycles cannot exclude a mode.
 */
const char *arch_evlist__default_event(bool one_mode)
{
	if (!perf_event_paranoid_check(1))
		return "cpu-clock:u";
	return perf_pmus__have_profileme() && !one_mode ? "cycles" : "cpu-clock";
}

/* A fixed period locks onto loops, so it is used only on request: with randomize=0. */
static bool wants_random_periods(struct evsel *evsel)
{
	struct evsel_config_term *typed = evsel__get_config_term(evsel, USR_CHG_CONFIG);

	if (!perfx_profileme_is_event(&evsel->core.attr) || !perf_pmus__have_profileme())
		return false;
	if (!typed)
		return true;
	/* The parser takes config=N for a choice of every bit. */
	if (typed->val.cfg_chg == ~0ULL)
		return !strstr(evsel__name(evsel), "randomize");
	return !(typed->val.cfg_chg & perf_pmu__format_bits(evsel->pmu, "randomize"));
}

static bool would_always_count_0(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_ALIGNMENT_FAULTS ||
		attr->config == PERF_COUNT_SW_EMULATION_FAULTS) && !alpha_kernel_counts_fixups();
}

struct perf_event_attr arch_evsel__attr_to_open(struct evsel *evsel)
{
	struct perf_event_attr attr = evsel->core.attr;

	/*
	 * An Alpha has no guests. Upstream's driver refuses to exclude them, and perf
	 * would give up all newer features before it tried without this one.
	 */
	attr.exclude_guest = 0;
	/* No kernel has this event, so perf reports it as not supported. */
	if (would_always_count_0(&attr))
		attr.config = INT_MAX;
	if (wants_random_periods(evsel))
		perfx_profileme_randomize(&attr);
	/*
	 * An Alpha's perf clock moves once a tick, and so cannot say for how much of
	 * a tick an event was throttled. Events that share a buffer must share a clock.
	 */
	if (!attr.use_clockid && perf_pmus__have_profileme()) {
		/* perf's probes leave the size 0, which ends the attributes before clockid. */
		attr.size = sizeof(attr);
		attr.use_clockid = 1;
		attr.clockid = CLOCK_MONOTONIC;
	}
	return attr;
}

/*
 * Newer versions take a bare "cycles" for the event of that name in sysfs, which is a
 * raw one. Readers such as perf script choose their default fields by the type.
 */
static void keep_generic_type(struct evsel *evsel, struct perf_event_attr *attr)
{
	const char *name = evsel__name(evsel);

	if (attr->type != PERF_TYPE_RAW || strchr(name, '/'))
		return;
	if (attr->config == ALPHA_PMU_EVENT_CYCLES && strstarts(name, "cycles")) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES;
	} else if (attr->config == ALPHA_PMU_EVENT_INSTRUCTIONS &&
		   strstarts(name, "instructions")) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_INSTRUCTIONS;
	}
}

/* If the kernel has none of the registers, it refuses the event, and that is explained then. */
static void drop_missing_regs(__u64 *mask)
{
	u64 missing = *mask ? *mask & ~alpha_kernel_sample_regs() : 0;
	static u64 named;

	if (!missing || missing == *mask)
		return;
	*mask &= ~missing;
	if (!(missing & ~named))
		return;
	named |= missing;
	pr_warning("This kernel cannot sample the registers");
	for (int reg = 0; reg < PERF_REG_ALPHA_MAX; reg++) {
		if (missing >> reg & 1)
			pr_warning(" %s", __perf_reg_name_alpha(reg));
	}
	pr_warning(". Recording the others.\n");
}

static void warn_of_empty_callchains(void)
{
	static bool warned;

	if (warned || alpha_kernel_has_callchains())
		return;
	warned = true;
	pr_warning("This kernel has no unwinder, so every call chain will be empty.\n"
		   "Callers need the kernel of perf-extras, with CONFIG_ALPHA_PERF_UNWIND.\n");
}

void arch__post_evsel_config(struct evsel *evsel, struct perf_event_attr *attr)
{
	keep_generic_type(evsel, attr);
	drop_missing_regs(&attr->sample_regs_user);
	drop_missing_regs(&attr->sample_regs_intr);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		warn_of_empty_callchains();
	if (!perfx_profileme_is_event(attr) || !perf_pmus__have_profileme())
		return;

	evsel__set_sample_bit(evsel, RAW);
	evsel__set_sample_bit(evsel, ADDR);
	evsel__set_sample_bit(evsel, DATA_SRC);
	if (!(attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE))
		evsel__set_sample_bit(evsel, WEIGHT);
	/*
	 * Set the bit in a raw event itself, so that the recording shows it. With :P,
	 * perf may still fall back to an aggregate event, which must not have it.
	 */
	if (attr->type == PERF_TYPE_RAW && !evsel->precise_max && wants_random_periods(evsel))
		perfx_profileme_randomize(attr);
}

/* What the event needs that only our kernel has, or NULL. */
static const char *missing_in_kernel(const struct perf_event_attr *attr, int err)
{
	u64 regs = attr->sample_regs_user | attr->sample_regs_intr;

	if (err == ENOENT && would_always_count_0(attr))
		return "This kernel never raises the event, so it would count 0. That of\n"
		       "perf-extras does. /proc/cpuinfo has a total of unaligned accesses.";
	if (err != EACCES && regs && (regs & ~alpha_kernel_sample_regs()))
		return "This kernel cannot sample these registers. That of perf-extras can,\n"
		       "with CONFIG_ALPHA_PERF_UNWIND.";
	return NULL;
}

const char *arch_evsel__refusal(struct evsel *evsel, int err)
{
	const struct perf_event_attr *group[MAX_MEMBERS];
	struct perf_event_attr attr = evsel->core.attr;
	const char *missing = missing_in_kernel(&attr, err);
	struct evsel *member;
	size_t count = 0;

	if (missing)
		return missing;
	/* Without ProfileMe the kernel has the stock driver, whose rules differ. */
	if (err != ENOENT && !perf_pmus__have_profileme())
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
	return perfx_profileme_explain_refusal(group, count, err);
}
