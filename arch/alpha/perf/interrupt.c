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
static u64 alpha_cycle_ns __read_mostly;

static bool alpha_take_due_sample(struct perf_event *event)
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
static noinline void alpha_stop_sampling(struct perf_event *event)
{
	event->pmu->stop(event, 0);
	if (!event->pending_disable)
		alpha_period_throttled(event);
}

static noinline void alpha_aggregate_overflow(struct alpha_pmu_cpu *cpu, struct pt_regs *regs)
{
	struct perf_sample_data data;
	int i;

	alpha_counters_pause(cpu);
	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		struct perf_event *event = cpu->assigned.events[i];

		if (!alpha_take_due_sample(event))
			continue;
		perf_sample_data_init(&data, 0, event->hw.last_period);
		if (perf_event_overflow(event, &data, regs))
			alpha_stop_sampling(event);
	}
}

/*
 * The period can end while a stale interrupt is handled. The reload then makes
 * the next interrupt stale too, and so on. Each counts towards throttling,
 * because nothing else would end that chain.
 */
static noinline void alpha_profileme_restart(struct alpha_pmu_cpu *cpu, struct perf_event *event)
{
	alpha_counters_pause(cpu);
	if (local64_read(&event->hw.period_left) <= 0 && perf_event_account_interrupt(event))
		alpha_stop_sampling(event);
}

/* Every interrupt ends with the counters reloaded, even a stale or spurious one. */
static void alpha_pmu_handle_irq(struct alpha_pmu_cpu *cpu, struct pt_regs *regs)
{
	struct perf_event *event = cpu->assigned.events[0];
	struct {
		u32 size;	/* as in the ring buffer, this aligns the sample's registers */
		struct alpha_profileme_sample sample;
	} __aligned(8) raw __uninitialized;

	if (alpha_counters_pause_at_window(cpu, &raw.sample)) {
		if (alpha_take_due_sample(event) &&
		    alpha_profileme_overflow(event, &raw.sample, regs))
			alpha_stop_sampling(event);
	} else if (cpu->enabled && event && alpha_is_profileme(event)) {
		alpha_profileme_restart(cpu, event);
	} else {
		alpha_aggregate_overflow(cpu, regs);
	}
	alpha_counters_resume(cpu);
}

static __flatten void alpha_pmu_interrupt(unsigned long counter, struct pt_regs *regs)
{
	/* The handler is timed in cycles, because sched_clock() may advance only with the tick. */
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
	alpha_pmu_handle_irq(this_cpu_ptr(&alpha_pmu_cpu), regs);

	/* This lets perf lower the sample rate before short periods starve the machine. */
	cycles = get_cycles() - start;
	perf_sample_event_took(cycles * alpha_cycle_ns >> CYCLE_NS_SHIFT);

	__irq_exit_raw();
	if (idle)
		ct_irq_exit();
}

void __init alpha_interrupt_init(void)
{
	unsigned long hz = alpha_cycle_hz();

	if (hz)
		alpha_cycle_ns = ((u64)NSEC_PER_SEC << CYCLE_NS_SHIFT) / hz;
	perf_irq = alpha_pmu_interrupt;
}
