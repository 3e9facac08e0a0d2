// SPDX-License-Identifier: GPL-2.0
/* Every access to the counters, and the hardware's rules for them. */

#include <linux/minmax.h>
#include <linux/printk.h>
#include <linux/smp.h>
#include <asm/pal.h>
#include <asm/wrperfmon.h>

#include "pmu.h"

#define BOTH_COUNTERS	(EV67_PCTR_0 | EV67_PCTR_1)
#define COUNTER_RANGE	(ALPHA_PCTR_MASK + 1L)

/*
 * A counter starts in the upper half of its range. It has then wrapped if it
 * reads less than it was loaded with, and can run on for another half range
 * before its count becomes ambiguous.
 */
#define MAX_DISTANCE	(COUNTER_RANGE / 2 - 1)

/*
 * wrperfmon's logging option for "count in all processes". The Architecture
 * Reference Manual says 1, but firmware does the opposite.
 */
#define ALL_PROCESSES	0

static const struct {
	unsigned int shift;
	long min_distance;	/* from overflow, of a written value: HRM 6.10.2.1 */
} counters[ALPHA_NR_COUNTERS] = {
	{ ALPHA_PCTR0_SHIFT, 16 },
	{ ALPHA_PCTR1_SHIFT, 4 },
};

static bool is_counting(const struct perf_event *event)
{
	return event && !(event->hw.state & PERF_HES_STOPPED);
}

/* Far from overflow, where a counter can neither interrupt nor block other interrupts. */
static void park(void)
{
	wrperfmon(PERFMON_CMD_WRITE, BOTH_COUNTERS);
}

/*
 * A stopped counter drops its overflow latch only on the second write
 * (restriction 38, HRM D.34). The first must not be @values, which may be so
 * near overflow that a window would open between the two.
 */
static void load(unsigned long values)
{
	park();
	wrperfmon(PERFMON_CMD_WRITE, values | BOTH_COUNTERS);
}

/*
 * A disabled counter that is near overflow, as PCTR0 is after each window, can
 * block all other interrupts (restriction 32, HRM D.28).
 */
static void disable_profileme(struct alpha_pmu_cpu *cpu)
{
	/*
	 * Nothing says what disabling does to an open window. Once parked,
	 * PCTR0 opens no more, and the next PAL call outlasts any that is open.
	 */
	park();
	wrperfmon(PERFMON_CMD_DISABLE, BOTH_COUNTERS);
	load(0);
	cpu->enabled = 0;
}

static bool has_picked(struct perf_event *event, unsigned long pctr_ctl)
{
	return ALPHA_PCTR_CTL_PCTR0(pctr_ctl) < local64_read(&event->hw.prev_count);
}

/* Past overflow PCTR0 counts something else, which brings the next sample no nearer. */
static void count_fetches(struct perf_event *event, unsigned long pctr_ctl)
{
	u64 reached = has_picked(event, pctr_ctl) ? COUNTER_RANGE : ALPHA_PCTR_CTL_PCTR0(pctr_ctl);

	alpha_period_advance(event, reached - local64_read(&event->hw.prev_count));
}

static void pause_profileme(struct alpha_pmu_cpu *cpu)
{
	struct perf_event *event = cpu->assigned.events[0];

	count_fetches(event, wrperfmon(PERFMON_CMD_READ, 0));
	disable_profileme(cpu);
	/* What was recorded about a picked instruction is gone, and no other may stand in. */
	event->hw.flags &= ~ALPHA_SAMPLE_DUE;
}

static void pause_aggregate(struct alpha_pmu_cpu *cpu)
{
	unsigned long pctr_ctl;
	int i;

	wrperfmon(PERFMON_CMD_DISABLE, BOTH_COUNTERS);
	pctr_ctl = wrperfmon(PERFMON_CMD_READ, 0);
	load(0);

	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		struct perf_event *event = cpu->assigned.events[i];
		u64 now = pctr_ctl >> counters[i].shift;

		if (cpu->enabled & BIT(i))
			alpha_period_advance(event, (now - local64_read(&event->hw.prev_count)) &
						    ALPHA_PCTR_MASK);
	}
	cpu->enabled = 0;
}

static bool in_profileme_mode(const struct alpha_pmu_cpu *cpu)
{
	return cpu->assigned.select & ALPHA_PCTR_CTL_SL0;
}

/* Stops both counters, and brings their events' counts up to date. Calls nest. */
void alpha_counters_pause(struct alpha_pmu_cpu *cpu)
{
	if (cpu->paused++ || !cpu->enabled)
		return;

	if (in_profileme_mode(cpu))
		pause_profileme(cpu);
	else
		pause_aggregate(cpu);
}

/*
 * For the interrupt handler. If a ProfileMe window has closed, reads it into
 * @sample and counts as alpha_counters_pause(). The hardware has then stopped
 * by itself, and may stay enabled until the handler resumes.
 */
bool alpha_counters_pause_at_window(struct alpha_pmu_cpu *cpu,
				    struct alpha_profileme_sample *sample)
{
	struct perf_event *event = cpu->assigned.events[0];
	unsigned int in_window, overcount;

	if (!cpu->enabled || !in_profileme_mode(cpu) ||
	    !has_picked(event, wrperfmon(PERFMON_CMD_READ, 0)))
		return false;

	/*
	 * If this interrupt is an old one, the window may have opened just now.
	 * Its instruction is older than that read, so it has closed by these.
	 */
	sample->version = ALPHA_PROFILEME_SAMPLE_VERSION;
	sample->i_stat = wrperfmon(PERFMON_CMD_I_STAT, 0) & ALPHA_I_STAT_RECORDED;
	sample->pmpc = wrperfmon(PERFMON_CMD_PMPC, 0);
	sample->pctr_ctl = wrperfmon(PERFMON_CMD_READ, 0) & ALPHA_PCTR_CTL_RECORDED;
	cpu->paused++;

	count_fetches(event, sample->pctr_ctl);
	/* With an even SL1, PCTR0 has counted retires, on top of OVR fetches (HRM 6.10.3.3). */
	in_window = ALPHA_PCTR_CTL_PCTR0(sample->pctr_ctl);
	overcount = ALPHA_PCTR_CTL_SL1(sample->pctr_ctl) & 1 ? 0 : ALPHA_I_STAT_OVR(sample->i_stat);
	local64_add(in_window - min(in_window, overcount), &event->count);
	return true;
}

/* Programs and starts the counters of all events that are not stopped. */
void alpha_counters_resume(struct alpha_pmu_cpu *cpu)
{
	unsigned long values = 0, wanted = 0;
	int i;

	if (--cpu->paused)
		return;

	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		struct perf_event *event = cpu->assigned.events[i];
		u64 value;
		s64 left;

		if (!is_counting(event))
			continue;
		left = alpha_period_left(event, counters[i].min_distance);
		/* A long period's last part must not be so short that it ends in the handler. */
		if (left > MAX_DISTANCE)
			left -= MAX_DISTANCE / 2;
		value = COUNTER_RANGE - clamp_t(s64, left, counters[i].min_distance, MAX_DISTANCE);
		local64_set(&event->hw.prev_count, value);
		values |= value << counters[i].shift;
		wanted |= BIT(i);
	}

	/* Only alpha_counters_pause_at_window() leaves them enabled. */
	if (cpu->enabled) {
		if (wanted)
			load(values);
		else
			disable_profileme(cpu);
	} else if (wanted) {
		/* In ProfileMe mode PCTR1 measures the window, from 0. */
		cpu->enabled = in_profileme_mode(cpu) ? BOTH_COUNTERS : wanted;
		wrperfmon(PERFMON_CMD_LOGGING_OPTIONS, ALL_PROCESSES);
		wrperfmon(PERFMON_CMD_DESIRED_EVENTS, cpu->assigned.select);
		load(values);
		wrperfmon(PERFMON_CMD_ENABLE, cpu->enabled);
	}
}

/* For SysRq-P. */
void perf_event_print_debug(void)
{
	unsigned long flags, pctr_ctl;

	if (!alpha_has_counters())
		return;

	local_irq_save(flags);
	pctr_ctl = wrperfmon(PERFMON_CMD_READ, 0);
	pr_info("CPU#%d: PCTR0[%06x] PCTR1[%06x]\n", smp_processor_id(),
		ALPHA_PCTR_CTL_PCTR0(pctr_ctl), ALPHA_PCTR_CTL_PCTR1(pctr_ctl));
	local_irq_restore(flags);
}
