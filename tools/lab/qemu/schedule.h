/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the processors on counted time (-icount), so that a run repeats. Part of
 * QEMU's accel/tcg/tcg-accel-ops-rr.c.
 *
 * QEMU's own loop moves to the next processor whenever another thread disturbs
 * it, and leaves idle time to the main thread. Here turns and idle time depend
 * on the guest's clock alone, and a disturbed processor carries on.
 */

#include "qemu/config-file.h"
#include "qemu/option.h"
#include "qemu/seqlock.h"
#include "system/cpu-timers-internal.h"

/* A processor that spins until another answers wastes the rest of its turn, so turns are short. */
#define TURN_NS		(50 * SCALE_US)
/* The host oversleeps. This much of that is made up for by sleeping less afterwards. */
#define CATCH_UP_NS	(10 * SCALE_MS)

static bool wants_to_run(CPUState *cpu)
{
	return cpu_can_run(cpu) && (!cpu->halted || cpu_has_work(cpu));
}

/* The first processor after this one that wants to run. It may be the same one. */
static CPUState *next_to_run(CPUState *last)
{
	CPUState *cpu = last;

	do {
		cpu = CPU_NEXT(cpu) ?: first_cpu;
		if (wants_to_run(cpu))
			return cpu;
	} while (cpu != last);
	return NULL;
}

/* Sleeps for that long, or until input wakes a processor. Returns the time that has passed. */
static int64_t sleep_on_host(int64_t ns)
{
	static int64_t slept_until;
	int64_t start = MAX(slept_until, get_clock() - CATCH_UP_NS), left;

	while ((left = start + ns - get_clock()) > 0 && all_cpu_threads_idle())
		qemu_cond_timedwait_bql(first_cpu->halt_cond, qemu_timeout_ns_to_ms(left));
	slept_until = start + ns - MAX(left, 0);
	return slept_until - start;
}

/* Moves the guest's clock on to its next timer, and no further however late the host wakes. */
static void pass_idle_time(bool sleeps)
{
	int64_t ns = qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, QEMU_TIMER_ATTR_ALL);

	if (ns < 0 || cpu_is_stopped(first_cpu)) {
		qemu_cond_wait_bql(first_cpu->halt_cond);
		return;
	}
	if (sleeps)
		ns = sleep_on_host(ns);

	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + ns);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

/* Stops at the next timer at the latest. */
static void run_at_most(CPUState *cpu, int64_t instructions)
{
	int exception;

	qatomic_set_mb(&rr_current_cpu, cpu);
	current_cpu = cpu;
	bql_unlock();
	icount_prepare_for_run(cpu, instructions);
	exception = tcg_cpu_exec(cpu);
	icount_process_data(cpu);
	bql_lock();
	qatomic_set(&rr_current_cpu, NULL);
	if (exception == EXCP_DEBUG)
		cpu_handle_guest_debug(cpu);
}

static G_NORETURN void run_on_counted_time(void)
{
	bool sleeps = qemu_opt_get_bool(qemu_find_opts_singleton("icount"), "sleep", true);
	int64_t turn = CPU_NEXT(first_cpu) ? TURN_NS : NANOSECONDS_PER_SECOND, turn_end = 0, now;
	CPUState *cpu = first_cpu, *other;

	current_cpu = cpu;
	for (;;) {
		CPU_FOREACH(other)
			qemu_wait_io_event_common(other);
		icount_handle_deadline();

		now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
		if (now < turn_end && wants_to_run(cpu)) {
			run_at_most(cpu, icount_round(turn_end - now));
			continue;
		}

		other = next_to_run(cpu);
		if (other) {
			cpu = other;
			turn_end = now + turn;
		} else if (all_cpu_threads_idle()) {
			turn_end = now;
			pass_idle_time(sleeps);
		}
	}
}
