/* SPDX-License-Identifier: GPL-2.0 */
/* What ../base.h promises, on Linux 6.12. */

#define evlist__core(evlist)				(&(evlist)->core)
#define evlist__nr_entries(evlist)			((evlist)->core.nr_entries)
#define evlist__stats(evlist)				(&(evlist)->stats)
#define evlist__overwrite_mmap(evlist)			((evlist)->overwrite_mmap)
#define evlist__first_sample_time(evlist)		((evlist)->first_sample_time)
#define evlist__last_sample_time(evlist)		((evlist)->last_sample_time)
#define evlist__set_first_sample_time(evlist, time)	((evlist)->first_sample_time = (time))
#define evlist__set_last_sample_time(evlist, time)	((evlist)->last_sample_time = (time))
#define evlist__put(evlist)				evlist__delete(evlist)
#define evsel__put(evsel)				evsel__delete(evsel)
#define METRIC_THRESHOLD_UNKNOWN			NULL
#define evsel__tp_format(evsel)				((evsel)->tp_format)
#define EVSEL__CONFIG_TERM_USR_CHG_CONFIG		EVSEL__CONFIG_TERM_CFG_CHG

/* PERF_RECORD_COMPRESSED with an explicit length, so that it can be padded to 8 bytes. */
#define PERF_RECORD_COMPRESSED2 83

#define PERF_RECORD_CALLCHAIN_DEFERRED	22
#define PERF_CONTEXT_USER_DEFERRED	((__u64)-640)
/* defer_callchain and defer_output have taken the first two of an attribute's 26 reserved bits. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define RESERVED_ATTR_FLAG(n)		(1 << (25 - (n)))
#else
#define RESERVED_ATTR_FLAG(n)		(1 << (n))
#endif
#define perf_event_attr__defers_callchain(attr)	(!!((attr)->__reserved_1 & RESERVED_ATTR_FLAG(0)))
#define perf_event_attr__unknown_flags(attr) \
	((attr)->__reserved_1 & ~(RESERVED_ATTR_FLAG(0) | RESERVED_ATTR_FLAG(1)))
/* A dump shows records as they are, and perf inject copies them. */
#define perf_tool__joins_callchains(tool)	(!dump_trace && !(tool)->dont_split_sample_group)

#ifdef SAMPLES_OWN_NO_MEMORY
#define perf_sample__init(sample, all)	((void)(all), memset(sample, 0, sizeof(struct perf_sample)))
#define perf_sample__exit(sample)	((void)(sample))
#endif

#define PERF_SAMPLE_OP(op, fn)		static const event_sample op = fn
#define PERF_SESSION_OP(op, fn)		static const event_op2 op = fn

#define perf_tool__deliver_sample(tool, event, data, evsel, machine) \
	((tool)->sample(tool, event, data, evsel, machine))
#define sample_op__call(op, tool, event, data, evsel, machine) \
	((op)(tool, event, data, evsel, machine))
#define session_op__call(op, session, event)	((op)(session, event))
#define srcline__use_command()			((void)0)
#define symbol__type(sym)			((sym)->type)
#define perf_session__process_feature(session, event)	perf_event__process_feature(session, event)
#define perf_data__use_stdio(data)		((data)->use_stdio)
#define evlist__forward_mmap(evlist)		((evlist)->mmap)
#define evlist__env(evlist)			((evlist)->env)
#define evlist__setup_sorting(evlist)		setup_sorting(evlist)
#define sample__event_size(sample, type)	perf_event__sample_event_size(sample, type, 0)
#define sample__synthesize(sample, type, event) \
	perf_event__synthesize_sample(event, type, 0, sample)
#define print_cb__print_event(cb, state, topic, pmu_name, pmu_type, ...) \
	((cb)->print_event(state, topic, pmu_name, __VA_ARGS__))
#define print_cb__print_metric(cb, ...)		((cb)->print_metric(__VA_ARGS__))

#define record_opts__data_mmap(opts)		((opts)->sample_address)
#define record_opts__data_mmap_was_chosen(opts)	((opts)->sample_address)

#define evsel__pmu_cpus(evsel)			((evsel)->core.own_cpus)
#define evsel__open_failed(evsel)		((evsel)->errored)
#define evsel__duration_start(evsel)		((evsel)->start_time)
#define evsel__is_running_duration(evsel) \
	(evsel__tool_event(evsel) == PERF_TOOL_DURATION_TIME)
#define perf_pmu__init_tables(pmu) \
	(INIT_LIST_HEAD(&(pmu)->format), INIT_LIST_HEAD(&(pmu)->aliases), \
	 INIT_LIST_HEAD(&(pmu)->caps), 0)

#define ANNOTATE_CONST
#define INS_IS_CALL
#define INS_IS_JUMP
#define annotate_args__map(args)	((args)->ms.map)
#define annotate_args__machine(args)	maps__machine((args)->ms.maps)
