/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The performance counters of the EV67 and later.
 *
 * The two counters share one register and one mode, and several rules about
 * them hold only between the two. So they are never changed one at a time:
 * every change pauses both, which adds their counts to the events, and then
 * resumes, which programs both. While they are paused, the hardware holds
 * nothing of any event.
 *
 * A pending interrupt cannot be cancelled, so it may be stale: raised before the
 * counters were last loaded. The handler therefore decides from the counts
 * whether a sample is due.
 *
 * All of this runs with interrupts disabled, which holds off the counters'.
 * "HRM" is the Alpha 21264/EV67 Hardware Reference Manual.
 */
#ifndef _ALPHA_PERF_PMU_H
#define _ALPHA_PERF_PMU_H

#include <linux/bits.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <uapi/asm/perf_event.h>

#define ALPHA_NR_COUNTERS	2
#define ALPHA_MAX_PRECISE	2

#define ALPHA_CONFIG_EVENT	GENMASK(ALPHA_PMU_EVENT_LAST_BIT, 0)
#define ALPHA_CONFIG_PROFILEME	BIT(ALPHA_PMU_PROFILEME_BIT)
#define ALPHA_CONFIG_RANDOMIZE	BIT(ALPHA_PMU_RANDOMIZE_BIT)

#define ALPHA_FILTER_RETIRED	BIT(ALPHA_PMU_RETIRED_BIT)
#define ALPHA_FILTER_MISPREDICT	BIT(ALPHA_PMU_MISPREDICT_BIT)
#define ALPHA_FILTER_TRAPPED	BIT(ALPHA_PMU_TRAPPED_BIT)

/*
 * An event's struct hw_perf_event holds:
 *   config		the ALPHA_CONFIG_* fields, for generic and precise events too
 *   config_base	its ALPHA_FILTER_* bits
 *   prev_count		what its counter was last loaded with, or last read
 *   event_base		the fetches that remain of a randomized period's uncounted lead-in
 *   flags		this bit: a period has ended, and its sample is yet to be taken
 */
#define ALPHA_SAMPLE_DUE	BIT(0)

static inline bool alpha_is_profileme(const struct perf_event *event)
{
	return event->hw.config & ALPHA_CONFIG_PROFILEME;
}

/* A set of events that can count together. A ProfileMe event is PCTR0's, and alone. */
struct alpha_assignment {
	struct perf_event *events[ALPHA_NR_COUNTERS];
	unsigned long select;		/* PCTR_CTL's SL0 and SL1 */
};

struct alpha_pmu_cpu {
	struct alpha_assignment assigned;
	unsigned int paused;		/* a nesting count */
	unsigned int enabled;		/* the counters that are enabled in the hardware */
	bool needs_parking;		/* they were disabled, and not written since */
	bool has_selected;		/* since boot */
	unsigned long selected;		/* the hardware's SL0 and SL1 */
};

DECLARE_PER_CPU(struct alpha_pmu_cpu, alpha_pmu_cpu);

/* pmu.c */
extern int alpha_stop_to_rearm;
bool alpha_has_counters(void);
unsigned long alpha_cycle_hz(void);

/* event.c */
int alpha_event_init(struct perf_event *event);
bool alpha_assign(struct alpha_assignment *assignment, struct perf_event *event);

/* counters.c */
void alpha_counters_read(struct alpha_pmu_cpu *cpu);
void alpha_counters_pause(struct alpha_pmu_cpu *cpu);
void alpha_counters_resume(struct alpha_pmu_cpu *cpu);
bool alpha_counters_pause_at_window(struct alpha_pmu_cpu *cpu,
				    struct alpha_profileme_sample *sample);

/* period.c */
void alpha_period_init(void);
void alpha_period_first(struct perf_event *event);
void alpha_period_throttled(struct perf_event *event);
void alpha_period_advance(struct perf_event *event, u64 progress);
s64 alpha_period_left(struct perf_event *event, s64 shortest);

/* interrupt.c */
void alpha_interrupt_init(void);

/* profileme.c */
int alpha_profileme_overflow(struct perf_event *event, struct alpha_profileme_sample *sample,
			     struct pt_regs *regs);

/* address.c */
u64 alpha_data_address(const struct alpha_profileme_sample *sample, u32 insn, struct pt_regs *regs);

/* sysfs.c */
extern const struct attribute_group *alpha_pmu_attr_groups[];

#endif /* _ALPHA_PERF_PMU_H */
