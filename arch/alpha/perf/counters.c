// SPDX-License-Identifier: GPL-2.0
/*
 * Every access to the counters, and the hardware's rules for them.
 *
 * Each call of wrperfmon that changes anything waits for the pipeline to drain,
 * which no count of instructions shows. The three reads do not wait.
 */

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
} alpha_pctr[ALPHA_NR_COUNTERS] = {
	{ ALPHA_PCTR0_SHIFT, 16 },
	{ ALPHA_PCTR1_SHIFT, 4 },
};

static bool alpha_event_is_counting(const struct perf_event *event)
{
	return event && !(event->hw.state & PERF_HES_STOPPED);
}

/* PALcode would write back what it reads of a counter that is not named, so name both. */
static void alpha_counters_write(unsigned long values)
{
	wrperfmon(PERFMON_CMD_WRITE, values | BOTH_COUNTERS);
}

/*
 * Parking loads both counters with 0. That far from overflow, a counter can
 * neither interrupt nor block other interrupts.
 */
static void alpha_counters_park(void)
{
	alpha_counters_write(0);
}

/*
 * A stopped counter drops its overflow latch only on the second write
 * (restriction 38, HRM D.34).
 */
static void alpha_counters_load_disabled(struct alpha_pmu_cpu *cpu, unsigned long values)
{
	alpha_counters_write(values);
	alpha_counters_write(values);
	cpu->needs_parking = false;
}

/*
 * Running counters are parked first. If both writes were of @values, a window
 * could open between them.
 */
static void alpha_counters_load_enabled(unsigned long values)
{
	alpha_counters_park();
	alpha_counters_write(values);
}

/*
 * The counts must have been read by now. When PALcode disables a counter in the
 * upper half of its range, it clears the low four bits.
 *
 * A disabled counter that is near overflow, as PCTR0 is after each window, can
 * block all other interrupts (restriction 32, HRM D.28). So both counters are
 * loaded or parked before interrupts are enabled again, by alpha_counters_resume().
 */
static void alpha_counters_disable(struct alpha_pmu_cpu *cpu)
{
	wrperfmon(PERFMON_CMD_DISABLE, BOTH_COUNTERS);
	cpu->enabled = 0;
	cpu->needs_parking = true;
}

static bool alpha_in_profileme_mode(const struct alpha_pmu_cpu *cpu)
{
	return cpu->assigned.select & ALPHA_PCTR_CTL_SL0;
}

static void alpha_counters_enable(struct alpha_pmu_cpu *cpu, unsigned int wanted,
				  unsigned long values)
{
	if (!cpu->has_selected || cpu->selected != cpu->assigned.select) {
		/* Selecting writes the counts back, and they may be too near overflow for that. */
		alpha_counters_park();
		wrperfmon(PERFMON_CMD_LOGGING_OPTIONS, ALL_PROCESSES);
		wrperfmon(PERFMON_CMD_DESIRED_EVENTS, cpu->assigned.select);
		cpu->selected = cpu->assigned.select;
		cpu->has_selected = true;
	}
	alpha_counters_load_disabled(cpu, values);
	/* In ProfileMe mode PCTR1 measures the window, from 0. */
	cpu->enabled = alpha_in_profileme_mode(cpu) ? BOTH_COUNTERS : wanted;
	wrperfmon(PERFMON_CMD_ENABLE, cpu->enabled);
}

/* ProfileMe picks the instruction to profile when PCTR0 overflows. */
static bool alpha_profileme_picked(struct perf_event *event, unsigned long pctr_ctl)
{
	return ALPHA_PCTR_CTL_PCTR0(pctr_ctl) < local64_read(&event->hw.prev_count);
}

/* PCTR0 counts fetches only until it overflows. What it counts after that is not in the period. */
static void alpha_profileme_update(struct perf_event *event, unsigned long pctr_ctl)
{
	u64 reached = alpha_profileme_picked(event, pctr_ctl) ? COUNTER_RANGE :
		      ALPHA_PCTR_CTL_PCTR0(pctr_ctl);

	alpha_period_advance(event, reached - local64_read(&event->hw.prev_count));
	local64_set(&event->hw.prev_count, reached);
}

static void alpha_aggregate_update(struct alpha_pmu_cpu *cpu, unsigned long pctr_ctl)
{
	int i;

	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		struct perf_event *event = cpu->assigned.events[i];
		u64 now = pctr_ctl >> alpha_pctr[i].shift & ALPHA_PCTR_MASK, before;

		if (!(cpu->enabled & BIT(i)))
			continue;
		before = local64_read(&event->hw.prev_count);
		alpha_period_advance(event, (now - before) & ALPHA_PCTR_MASK);
		local64_set(&event->hw.prev_count, now);
	}
}

/* Brings the events' counts up to date, and leaves the counters running. */
void alpha_counters_read(struct alpha_pmu_cpu *cpu)
{
	unsigned long pctr_ctl;

	if (cpu->paused || !cpu->enabled)
		return;

	pctr_ctl = wrperfmon(PERFMON_CMD_READ, 0);
	if (alpha_in_profileme_mode(cpu))
		alpha_profileme_update(cpu->assigned.events[0], pctr_ctl);
	else
		alpha_aggregate_update(cpu, pctr_ctl);
}

/* Stops both counters, and brings their events' counts up to date. Calls nest. */
void alpha_counters_pause(struct alpha_pmu_cpu *cpu)
{
	alpha_counters_read(cpu);
	if (cpu->paused++ || !cpu->enabled)
		return;

	if (alpha_in_profileme_mode(cpu)) {
		/*
		 * Nothing says what disabling does to an open window. Once parked,
		 * PCTR0 opens no more, and the write waits for any that is open.
		 */
		alpha_counters_park();
		/* The write has destroyed the record of any picked instruction. */
		cpu->assigned.events[0]->hw.flags &= ~ALPHA_SAMPLE_DUE;
	}
	alpha_counters_disable(cpu);
}

static void alpha_window_read(struct alpha_profileme_sample *sample)
{
	sample->version = ALPHA_PROFILEME_SAMPLE_VERSION;
	sample->i_stat = wrperfmon(PERFMON_CMD_I_STAT, 0) & ALPHA_I_STAT_RECORDED;
	sample->pmpc = wrperfmon(PERFMON_CMD_PMPC, 0);
	sample->pctr_ctl = wrperfmon(PERFMON_CMD_READ, 0) & ALPHA_PCTR_CTL_RECORDED;
}

/*
 * Whether the window had closed when PCTR_CTL read @before. While it is open,
 * one of the counters counts cycles, unless PCTR1 counts Bcache misses (HRM
 * table 5-16).
 */
static bool alpha_window_had_closed(unsigned long before,
				    const struct alpha_profileme_sample *sample)
{
	return sample->pctr_ctl == before &&
	       ALPHA_PCTR_CTL_SL1(before) != ALPHA_PROFILEME_BCACHE_MISSES;
}

/*
 * For the interrupt handler. If ProfileMe has picked an instruction, reads its
 * window into @sample, pauses like alpha_counters_pause() and returns true. The
 * hardware has then stopped by itself, and may stay enabled until it is resumed.
 */
bool alpha_counters_pause_at_window(struct alpha_pmu_cpu *cpu,
				    struct alpha_profileme_sample *sample)
{
	struct perf_event *event = cpu->assigned.events[0];
	unsigned int in_window, overcount;
	unsigned long before;

	if (!cpu->enabled || !alpha_in_profileme_mode(cpu))
		return false;
	before = wrperfmon(PERFMON_CMD_READ, 0) & ALPHA_PCTR_CTL_RECORDED;
	if (!alpha_profileme_picked(event, before))
		return false;

	/*
	 * If this interrupt is a stale one, the window may have opened just now,
	 * and reads can overtake its instruction. Enabling the counters again
	 * changes nothing, but waits for the pipeline to drain.
	 */
	alpha_window_read(sample);
	if (unlikely(!alpha_window_had_closed(before, sample))) {
		wrperfmon(PERFMON_CMD_ENABLE, BOTH_COUNTERS);
		alpha_window_read(sample);
	}
	cpu->paused++;
	if (READ_ONCE(alpha_stop_to_rearm))
		alpha_counters_disable(cpu);

	alpha_profileme_update(event, sample->pctr_ctl);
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

		if (!alpha_event_is_counting(event))
			continue;
		left = alpha_period_left(event, alpha_pctr[i].min_distance);
		/* A long period's last part must not be so short that it ends in the handler. */
		if (left > MAX_DISTANCE)
			left -= MAX_DISTANCE / 2;
		left = clamp_t(s64, left, alpha_pctr[i].min_distance, MAX_DISTANCE);
		value = COUNTER_RANGE - left;
		local64_set(&event->hw.prev_count, value);
		values |= value << alpha_pctr[i].shift;
		wanted |= BIT(i);
	}

	/* Only alpha_counters_pause_at_window() leaves them enabled, and its window has closed. */
	if (cpu->enabled && !wanted)
		alpha_counters_disable(cpu);

	if (cpu->enabled)
		alpha_counters_load_enabled(values);
	else if (wanted)
		alpha_counters_enable(cpu, wanted, values);
	else if (cpu->needs_parking)
		alpha_counters_load_disabled(cpu, 0);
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
