/* SPDX-License-Identifier: GPL-2.0 */
/* What ../base.h promises, on Linux 7.3. */

#include "util/tool_pmu.h"

/* AUX areas are no longer optional. */
#define HAVE_AUXTRACE_SUPPORT 1

#define PERF_SAMPLE_OP(op, fn)								\
static int op(const struct perf_tool *tool, union perf_event *event,			\
	      struct perf_sample *sample, struct machine *machine)			\
{											\
	return fn(tool, event, sample, sample->evsel, machine);				\
}

#define PERF_SESSION_OP(op, fn)								\
static int op(const struct perf_tool *tool __maybe_unused, struct perf_session *session,\
	      union perf_event *event)							\
{											\
	return fn(session, event);							\
}

/* The sample holds a reference to its event, until perf_sample__exit(). */
#define perf_tool__deliver_sample(tool, event, data, of, machine) \
	((data)->evsel = evsel__get(of), (tool)->sample(tool, event, data, machine))
#define perf_tool__joins_callchains(tool)	((tool)->merge_deferred_callchains)
#define perf_event_attr__defers_callchain(attr)	((attr)->defer_callchain)
#define sample_op__call(op, tool, event, data, evsel, machine) \
	((void)(evsel), (op)(tool, event, data, machine))
#define session_op__call(op, session, event)	((op)((session)->tool, session, event))
#define srcline__use_command()			(symbol_conf.addr2line_style[0] = A2L_STYLE_CMD)
#define perf_session__process_feature(session, event) \
	perf_event__process_feature((session)->tool, session, event)
#define perf_data__use_stdio(data)		((data)->file.use_stdio)
#define evlist__forward_mmap(evlist)		evlist__mmap(evlist)
#define evlist__env(evlist) \
	(evlist__session(evlist) ? perf_session__env(evlist__session(evlist)) : NULL)
#define evlist__setup_sorting(evlist)		setup_sorting(evlist, evlist__env(evlist))
#define sample__event_size(sample, type)	perf_event__sample_event_size(sample, type, 0, 0)
#define sample__synthesize(sample, type, event) \
	perf_event__synthesize_sample(event, type, 0, 0, sample)
#define print_cb__print_event(cb, ...)		((cb)->print_event(__VA_ARGS__))
#define print_cb__print_metric(cb, ...)		((cb)->print_metric(__VA_ARGS__, /*pmu_name=*/NULL))

#define record_opts__data_mmap(opts)		((opts)->record_data_mmap)
#define record_opts__data_mmap_was_chosen(opts)	((opts)->record_data_mmap_set)

#define evsel__pmu_cpus(evsel)			((evsel)->core.pmu_cpus)
#define evsel__open_failed(evsel)		(!(evsel)->supported)
#define evsel__duration_start(evsel)		((evsel)->duration_time.start_time)
#define evsel__is_running_duration(evsel) \
	(evsel__tool_event(evsel) == TOOL_PMU__EVENT_DURATION_TIME && \
	 evsel__duration_start(evsel) != ~0ULL)
#define perf_pmu__init_tables(pmu)		perf_pmu__init(pmu, (pmu)->type, "")

#define ANNOTATE_CONST			const
#define INS_IS_CALL			.is_call = true,
#define INS_IS_JUMP			.is_jump = true,
#define annotate_args__map(args)	((args)->ms->map)
#define annotate_args__machine(args)	maps__machine(thread__maps((args)->ms->thread))
