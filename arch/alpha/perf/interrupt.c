// SPDX-License-Identifier: GPL-2.0
/* The counters' interrupt. */

#include <linux/context_tracking_irq.h>
#include <linux/hardirq.h>
#include <linux/init.h>
#include <linux/irq.h>
#include <linux/sched.h>
#include <linux/time64.h>
#include <linux/timex.h>

#include "pmu.h"

#define CYCLE_NS_SHIFT	16

/* The length of a cycle, as a fixed-point number: the Alpha has no divide instruction. */
static u64 cycle_ns __read_mostly;

static bool take_due_sample(struct perf_event *event)
{
	if (!event || (event->hw.state & PERF_HES_STOPPED) || !(event->hw.flags & ALPHA_SAMPLE_DUE))
		return false;
	event->hw.flags &= ~ALPHA_SAMPLE_DUE;
	return true;
}

/*
 * The core asks for a stop to throttle an event, and also after the last sample
 * that PERF_EVENT_IOC_REFRESH allows. That says nothing about the sample rate.
 */
static noinline void stop_sampling(struct perf_event *event)
{
	event->pmu->stop(event, 0);
	if (!event->pending_disable)
		alpha_period_throttled(event);
}

static noinline void sample_aggregate(struct alpha_pmu_cpu *cpu, struct pt_regs *regs)
{
	struct perf_sample_data data;
	int i;

	alpha_counters_pause(cpu);
	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		struct perf_event *event = cpu->assigned.events[i];

		if (!take_due_sample(event))
			continue;
		perf_sample_data_init(&data, 0, event->hw.last_period);
		if (perf_event_overflow(event, &data, regs))
			stop_sampling(event);
	}
}

/*
 * An old interrupt may be so timed that the period ends while it is handled.
 * That raises one more, which is old in its turn, and only throttling ends it.
 */
static noinline void restart_profileme(struct alpha_pmu_cpu *cpu, struct perf_event *event)
{
	alpha_counters_pause(cpu);
	if (local64_read(&event->hw.period_left) <= 0 && perf_event_account_interrupt(event))
		stop_sampling(event);
}

/* Whatever the interrupt was for, if for anything, the counters leave here loaded afresh. */
static void service_counters(struct alpha_pmu_cpu *cpu, struct pt_regs *regs)
{
	struct perf_event *event = cpu->assigned.events[0];
	struct {
		u32 size;	/* as in the ring buffer, this aligns the sample's registers */
		struct alpha_profileme_sample sample;
	} __aligned(8) raw __uninitialized;

	if (alpha_counters_pause_at_window(cpu, &raw.sample)) {
		if (take_due_sample(event) && alpha_profileme_overflow(event, &raw.sample, regs))
			stop_sampling(event);
	} else if (cpu->enabled && event && alpha_is_profileme(event)) {
		restart_profileme(cpu, event);
	} else {
		sample_aggregate(cpu, regs);
	}
	alpha_counters_resume(cpu);
}

static __flatten void alpha_pmu_interrupt(unsigned long counter, struct pt_regs *regs)
{
	/* sched_clock() may only count ticks. */
	u32 start = get_cycles(), cycles;
	bool idle = is_idle_task(current);

	/*
	 * do_entInt() has not called irq_enter(), and irq_exit() could run
	 * softirqs on top of an interrupt that is not yet acknowledged. All
	 * that perf needs is the context, and RCU watching.
	 */
	if (idle)
		ct_irq_enter();
	__irq_enter_raw();

	__this_cpu_inc(irq_pmi_count);
	service_counters(this_cpu_ptr(&alpha_pmu_cpu), regs);

	/* This lets perf lower the sample rate before short periods starve the machine. */
	cycles = get_cycles() - start;
	perf_sample_event_took(cycles * cycle_ns >> CYCLE_NS_SHIFT);

	__irq_exit_raw();
	if (idle)
		ct_irq_exit();
}

void __init alpha_interrupt_init(void)
{
	unsigned long hz = alpha_cycle_hz();

	if (hz)
		cycle_ns = ((u64)NSEC_PER_SEC << CYCLE_NS_SHIFT) / hz;
	perf_irq = alpha_pmu_interrupt;
}
