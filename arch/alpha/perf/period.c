// SPDX-License-Identifier: GPL-2.0
/* How far an event is from its next sample. */

#include <linux/math64.h>
#include <linux/prandom.h>
#include <linux/random.h>

#include "pmu.h"

/* About this many instructions are fetched from the rearm to the interrupted code. */
#define RETURN_FETCHES	128

/*
 * The interrupt handler draws from this. get_random_u32_below() would take a
 * lock there that is also held with interrupts enabled.
 */
static DEFINE_PER_CPU(struct rnd_state, alpha_period_rnd);

void __init alpha_period_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		prandom_seed_state(per_cpu_ptr(&alpha_period_rnd, cpu), get_random_u64());
}

/* Uniform within a sixteenth of @period either way, so that samples do not beat with a loop. */
static s64 alpha_period_randomize(u64 period, u32 random)
{
	u64 span = period / 8, offset = mul_u64_u32_shr(span + 1, random, 32);

	return min_t(u64, period - span / 2 + offset, S64_MAX);
}

/*
 * How many fetches pass uncounted before a randomized period begins. On average
 * they are the interrupt's return, which would otherwise shorten the program's
 * part of each period. They vary because an interrupt tends to land at the same
 * point of a loop, and a sixteenth of a short period may be less than one turn.
 */
static u32 alpha_period_lead_in(u32 random)
{
	return random % (2 * RETURN_FETCHES);
}

/*
 * The core finds the period for a frequency from 1 upwards, a tick at a time
 * where sched_clock() counts ticks. Until it is there, every sample would be
 * of the interrupt handler. So events that follow the clock start from its rate.
 */
void alpha_period_first(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	bool follows_clock = alpha_is_profileme(event) || hwc->config == ALPHA_PMU_EVENT_CYCLES ||
			     hwc->config == ALPHA_PMU_EVENT_INSTRUCTIONS;
	/* ProfileMe counts up to four fetches a cycle, and too short a start is throttled. */
	unsigned long per_cycle = alpha_is_profileme(event) ? 4 : 1;

	if (event->attr.freq && event->attr.sample_freq && follows_clock)
		hwc->sample_period = alpha_cycle_hz() * per_cycle / event->attr.sample_freq ?: 1;
	/* With nothing left, alpha_period_left() starts the first period like any other. */
	local64_set(&hwc->period_left, 0);
}

/*
 * A throttled event does not count, so the core takes it for a slow one. If
 * the limit has fallen below its frequency, its period would shrink for good.
 */
void alpha_period_throttled(struct perf_event *event)
{
	if (event->attr.freq && event->hw.sample_period < U32_MAX)
		event->hw.sample_period *= 2;
}

void alpha_period_advance(struct perf_event *event, u64 progress)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 left = local64_read(&hwc->period_left);
	u64 uncounted = min_t(u64, progress, hwc->event_base);

	hwc->event_base -= uncounted;
	local64_add(progress - uncounted, &event->count);
	if (!is_sampling_event(event))
		return;

	local64_set(&hwc->period_left, left - progress);
	if (left > 0 && progress >= left)
		hwc->flags |= ALPHA_SAMPLE_DUE;
}

/*
 * Starts a new period if the last is over and its sample taken, or if the core
 * has cut it short. While a sample is due, nothing is left.
 */
s64 alpha_period_left(struct perf_event *event, s64 shortest)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 left = local64_read(&hwc->period_left), period = hwc->sample_period;

	if (!is_sampling_event(event))
		return S64_MAX;
	if (left > 0 || (hwc->flags & ALPHA_SAMPLE_DUE))
		return left;

	/*
	 * Where sched_clock() counts ticks, one period in each tick seems to
	 * take the whole tick, and the core would shorten it. Without a time
	 * stamp, the core adjusts the period only from the counts at each tick.
	 */
	hwc->freq_time_stamp = 0;
	period = max(period, shortest);
	hwc->last_period = period;
	if (hwc->config & ALPHA_CONFIG_RANDOMIZE) {
		/* A draw is costly, so the lead-in takes its low bits and the period the high. */
		u32 random = prandom_u32_state(this_cpu_ptr(&alpha_period_rnd));

		hwc->event_base = alpha_period_lead_in(random);
		period = min_t(u64, (u64)alpha_period_randomize(period, random) + hwc->event_base,
			       S64_MAX);
	}
	/* What the last period overran comes off this one. */
	left = left + period > 0 ? left + period : period;
	local64_set(&hwc->period_left, left);
	return left;
}
