// SPDX-License-Identifier: GPL-2.0
/* Which events are valid, and which can count together. */

#include <linux/errno.h>

#include "pmu.h"

#define CYCLES		ALPHA_PMU_EVENT_CYCLES
#define INSTRUCTIONS	ALPHA_PMU_EVENT_INSTRUCTIONS
#define BCACHE_MISSES	ALPHA_PMU_EVENT_BCACHE_MISSES
#define MBOX_REPLAY	ALPHA_PMU_EVENT_MBOX_REPLAY

#define SL1(value)	((value) << ALPHA_PCTR_CTL_SL1_SHIFT)

/* HRM table 5-16. SL1 = 1 offers nothing more: its PCTR1 is undefined. */
static const struct {
	u8 select;
	u8 events[ALPHA_NR_COUNTERS];
} aggregate_inputs[] = {
	{ SL1(0), { INSTRUCTIONS, CYCLES } },
	{ SL1(2), { INSTRUCTIONS, BCACHE_MISSES } },
	{ SL1(3), { CYCLES, MBOX_REPLAY } },
};

static const u8 profileme_inputs[] = {
	[CYCLES]	= SL1(ALPHA_PROFILEME_RETIRE_DELAY),
	[INSTRUCTIONS]	= SL1(ALPHA_PROFILEME_CYCLES),
	[BCACHE_MISSES]	= SL1(ALPHA_PROFILEME_BCACHE_MISSES),
	[MBOX_REPLAY]	= SL1(ALPHA_PROFILEME_MBOX_REPLAYS),
};

static const int generic_events[] = {
	[PERF_COUNT_HW_CPU_CYCLES]	 = CYCLES,
	[PERF_COUNT_HW_INSTRUCTIONS]	 = INSTRUCTIONS,
	[PERF_COUNT_HW_CACHE_REFERENCES] = -EPERM,	/* as in the driver that this replaces */
	[PERF_COUNT_HW_CACHE_MISSES]	 = BCACHE_MISSES,
};

static bool alpha_take_counter(struct alpha_assignment *assignment, const u8 *inputs,
			       struct perf_event *event)
{
	int i;

	if (!event)
		return true;

	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		if (inputs[i] == event->hw.config && !assignment->events[i]) {
			assignment->events[i] = event;
			return true;
		}
	}
	return false;
}

/* Adds @event if it can count with the others, which may move to another counter for it. */
bool alpha_assign(struct alpha_assignment *assignment, struct perf_event *event)
{
	struct perf_event *const *others = assignment->events;
	int i;

	if (alpha_is_profileme(event)) {
		if (others[0] || others[1])
			return false;
		assignment->events[0] = event;
		assignment->select = ALPHA_PCTR_CTL_SL0 |
				     profileme_inputs[event->hw.config & ALPHA_CONFIG_EVENT];
		return true;
	}

	/* A ProfileMe event among the others matches no input. */
	for (i = 0; i < ARRAY_SIZE(aggregate_inputs); i++) {
		struct alpha_assignment trial = { .select = aggregate_inputs[i].select };
		const u8 *inputs = aggregate_inputs[i].events;

		if (alpha_take_counter(&trial, inputs, others[0]) &&
		    alpha_take_counter(&trial, inputs, others[1]) &&
		    alpha_take_counter(&trial, inputs, event)) {
			*assignment = trial;
			return true;
		}
	}
	return false;
}

static bool alpha_group_add(struct alpha_assignment *group, struct perf_event *member,
			    struct perf_event *event)
{
	if (member->pmu != event->pmu)
		return true;
	if (alpha_is_profileme(member) || alpha_is_profileme(event))
		return false;
	/* A disabled sibling needs no counter, so aggregate ones can take turns. */
	if (member != event->group_leader && member->state == PERF_EVENT_STATE_OFF)
		return true;
	return alpha_assign(group, member);
}

static bool alpha_group_fits(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	struct alpha_assignment group = {};

	if (leader == event)
		return true;
	if (!alpha_group_add(&group, leader, event))
		return false;
	for_each_sibling_event(sibling, leader) {
		if (!alpha_group_add(&group, sibling, event))
			return false;
	}
	return alpha_assign(&group, event);
}

/* The event's ALPHA_CONFIG_* fields, or an error. */
static int alpha_raw_config(const struct perf_event_attr *attr)
{
	u64 code = attr->config & ALPHA_CONFIG_EVENT;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		if (attr->config >= ARRAY_SIZE(generic_events))
			return -EINVAL;
		return generic_events[attr->config];
	case PERF_TYPE_RAW:
		if (attr->config &
		    ~(ALPHA_CONFIG_EVENT | ALPHA_CONFIG_PROFILEME | ALPHA_CONFIG_RANDOMIZE))
			return -EINVAL;
		return code >= CYCLES && code <= MBOX_REPLAY ? attr->config : -EINVAL;
	case PERF_TYPE_HW_CACHE:
		return -EOPNOTSUPP;
	default:
		return -ENOENT;
	}
}

static int alpha_profileme_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct hw_perf_event *hwc = &event->hw;

	if (!is_sampling_event(event))
		return -EINVAL;
	if (attr->config1 &
	    ~(ALPHA_FILTER_RETIRED | ALPHA_FILTER_MISPREDICT | ALPHA_FILTER_TRAPPED))
		return -EINVAL;

	/* With no filter and no profileme bit, a precise event samples retired instructions. */
	hwc->config_base = attr->config1 || alpha_is_profileme(event) ? attr->config1 :
			   ALPHA_FILTER_RETIRED;
	hwc->config |= ALPHA_CONFIG_PROFILEME;
	/* A CPU's event needs alpha_pmu_sched_task(). A task's is stopped at a switch anyway. */
	if (!(event->attach_state & PERF_ATTACH_TASK))
		event->attach_state |= PERF_ATTACH_SCHED_CB;
	return 0;
}

static int alpha_aggregate_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* The counters count in all modes. Only ProfileMe's samples can be filtered by mode. */
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return -EINVAL;
	if (attr->config1 || (event->hw.config & ALPHA_CONFIG_RANDOMIZE))
		return -EINVAL;
	return 0;
}

int alpha_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	int config = alpha_raw_config(attr), err;

	if (config != -ENOENT && has_branch_stack(event))
		return -EOPNOTSUPP;
	if (config < 0)
		return config;
	/* A sample in PALmode has skid. */
	if (attr->precise_ip > ALPHA_MAX_PRECISE)
		return -EOPNOTSUPP;
	/* exclude_guest excludes nothing: Alpha has no guests. */
	if (attr->exclude_idle || attr->exclude_host)
		return -EINVAL;

	event->hw.config = config;
	if (attr->precise_ip || alpha_is_profileme(event))
		err = alpha_profileme_event_init(event);
	else
		err = alpha_aggregate_event_init(event);
	if (err)
		return err;

	alpha_period_first(event);
	return alpha_group_fits(event) ? 0 : -EINVAL;
}
