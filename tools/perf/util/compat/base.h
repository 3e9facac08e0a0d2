/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our glue is the same on every version of Linux that it is laid over. It uses
 * the newest one's names, and a folder for each version makes up the difference.
 * Where no such name will do, each folder's base.h defines:
 *
 * PERF_SAMPLE_OP(op, fn)	a tool's callback @op, from fn(tool, event, sample, evsel, machine)
 * PERF_SESSION_OP(op, fn)	a tool's callback @op, from fn(session, event)
 * perf_tool__deliver_sample()	calls a tool's callback for a sample
 * perf_tool__joins_callchains()
 *				whether the tool wants deferred call chains joined to their samples
 * perf_event_attr__defers_callchain()
 *				whether the event's samples have such chains
 * sample_op__call(), session_op__call()
 *				pass a record that is being delivered on to another callback
 * srcline__use_command()	takes source lines from addr2line, and not from a library
 * perf_data__use_stdio()	the flag, as an lvalue
 * evlist__forward_mmap()	the ring buffers that are not overwritten
 * evlist__env()		the environment of the list's session, or NULL
 * evsel__pmu_cpus()		the CPUs that the event's PMU allows, as an lvalue
 * evsel__open_failed()		whether perf stat has given the event up
 * evsel__is_running_duration()	whether it is a duration_time that has started
 * evsel__duration_start()	when that was, as an lvalue
 * record_opts__data_mmap()	whether to synthesize data mappings, as an lvalue
 * record_opts__data_mmap_was_chosen()	whether an option has said so
 * perf_pmu__init_tables()	gives a new PMU no formats, events or capabilities; 0 or -ENOMEM
 * evlist__setup_sorting(), sample__event_size(), sample__synthesize(), print_cb__print_event(),
 * print_cb__print_metric()
 *				perf's functions of nearly these names, whose arguments differ
 * ANNOTATE_CONST, INS_IS_CALL, INS_IS_JUMP, annotate_args__map(), annotate_args__machine()
 *				for an architecture's instructions
 */
#ifndef __PERF_COMPAT_BASE_H
#define __PERF_COMPAT_BASE_H

#include <linux/stringify.h>

#include __stringify(PERF_BASE/base.h)

#endif /* __PERF_COMPAT_BASE_H */
