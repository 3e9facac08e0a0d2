// SPDX-License-Identifier: GPL-2.0
/* The operations of struct pmu, and its registration. */

#include <linux/init.h>
#include <linux/moduleparam.h>
#include <linux/printk.h>
#include <asm/hwrpb.h>

#include "../kernel/proto.h"
#include "pmu.h"

DEFINE_PER_CPU(struct alpha_pmu_cpu, alpha_pmu_cpu);

/*
 * Whether the counters are disabled while ProfileMe is rearmed. That takes two
 * more calls that drain the pipeline, and is the sequence with which Matt Turner
 * ended the hangs of an ES47. If it is not given, alpha_pmu_init() chooses.
 */
int alpha_stop_to_rearm __read_mostly = -1;
#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "alpha_pmu."
module_param_named(stop_to_rearm, alpha_stop_to_rearm, bint, 0644);

static void alpha_pmu_disable(struct pmu *pmu)
{
	alpha_counters_pause(this_cpu_ptr(&alpha_pmu_cpu));
}

static void alpha_pmu_enable(struct pmu *pmu)
{
	alpha_counters_resume(this_cpu_ptr(&alpha_pmu_cpu));
}

/* A pause always updates and a resume always reloads, as PERF_EF_UPDATE and _RELOAD ask. */
static void alpha_pmu_set_state(struct perf_event *event, int state)
{
	alpha_pmu_disable(event->pmu);
	event->hw.state = state;
	perf_event_update_userpage(event);
	alpha_pmu_enable(event->pmu);
}

static void alpha_pmu_start(struct perf_event *event, int flags)
{
	alpha_pmu_set_state(event, 0);
}

static void alpha_pmu_stop(struct perf_event *event, int flags)
{
	alpha_pmu_set_state(event, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}

static void alpha_pmu_read(struct perf_event *event)
{
	alpha_counters_read(this_cpu_ptr(&alpha_pmu_cpu));
}

static int alpha_pmu_add(struct perf_event *event, int flags)
{
	struct alpha_pmu_cpu *cpu = this_cpu_ptr(&alpha_pmu_cpu);
	bool fits;

	alpha_counters_pause(cpu);
	fits = alpha_assign(&cpu->assigned, event);
	if (fits)
		alpha_pmu_set_state(event, flags & PERF_EF_START ? 0 :
				    PERF_HES_STOPPED | PERF_HES_UPTODATE);
	alpha_counters_resume(cpu);
	if (!fits)
		return -EAGAIN;

	if (event->attach_state & PERF_ATTACH_SCHED_CB)
		perf_sched_cb_inc(event->pmu);
	return 0;
}

static void alpha_pmu_del(struct perf_event *event, int flags)
{
	struct alpha_pmu_cpu *cpu = this_cpu_ptr(&alpha_pmu_cpu);
	int i;

	alpha_counters_pause(cpu);
	alpha_pmu_stop(event, PERF_EF_UPDATE);
	for (i = 0; i < ALPHA_NR_COUNTERS; i++) {
		if (cpu->assigned.events[i] == event)
			cpu->assigned.events[i] = NULL;
	}
	alpha_counters_resume(cpu);

	if (event->attach_state & PERF_ATTACH_SCHED_CB)
		perf_sched_cb_dec(event->pmu);
}

/*
 * A window that has closed by now belongs to the outgoing task, but its interrupt
 * would be taken in the incoming one. This callback is empty because the core
 * disables the PMU around it, which discards the window.
 */
static void alpha_pmu_sched_task(struct perf_event_pmu_context *pmu_ctx, struct task_struct *task,
				 bool sched_in)
{
}

static struct pmu alpha_pmu = {
	.attr_groups	= alpha_pmu_attr_groups,
	.event_init	= alpha_event_init,
	.pmu_disable	= alpha_pmu_disable,
	.pmu_enable	= alpha_pmu_enable,
	.add		= alpha_pmu_add,
	.del		= alpha_pmu_del,
	.start		= alpha_pmu_start,
	.stop		= alpha_pmu_stop,
	.read		= alpha_pmu_read,
	.sched_task	= alpha_pmu_sched_task,
	/* The default is 1000 / HZ, which is 0 here: events would take turns without pause. */
	.hrtimer_interval_ms = 4,
};

static u32 alpha_processor_type(void)
{
	const struct percpu_struct *first = (void *)hwrpb + hwrpb->processor_offset;

	return first->type;
}

/* The EV67, EV68, EV69, EV7 and EV79 all have the same counters. */
bool alpha_has_counters(void)
{
	return alpha_processor_type() >= EV67_CPU && alpha_processor_type() <= EV69_CPU;
}

/* The kernel keeps its own estimate only where the firmware's figure is wrong. */
unsigned long alpha_cycle_hz(void)
{
	return est_cycle_freq ?: hwrpb->cycle_freq;
}

static int __init alpha_pmu_init(void)
{
	if (!alpha_has_counters()) {
		pr_info("Performance events: software only, counters need an EV67 or later\n");
		return 0;
	}

	pr_info("Performance events: EV67 counters with ProfileMe\n");
	/* The shorter rearm rests on the manuals of the EV67 and EV68 alone. */
	if (alpha_stop_to_rearm < 0)
		alpha_stop_to_rearm = alpha_processor_type() >= EV7_CPU;
	alpha_period_init();
	alpha_interrupt_init();
	return perf_pmu_register(&alpha_pmu, "cpu", PERF_TYPE_RAW);
}
early_initcall(alpha_pmu_init);
