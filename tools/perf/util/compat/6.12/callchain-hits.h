/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CALLCHAIN_HITS_H
#define __PERF_CALLCHAIN_HITS_H

#include "addr_location.h"
#include "dso.h"
#include "event.h"
#include "map.h"
#include "sample.h"
#include "thread.h"

/* A library that only calls is sampled nowhere, yet a report needs its symbols. */
static inline void callchain__mark_dsos_hit(struct thread *thread, const struct perf_sample *sample)
{
	bool user = false;

	for (u64 i = 0; sample->callchain && i < sample->callchain->nr; i++) {
		u64 ip = sample->callchain->ips[i];
		struct addr_location al;

		if (ip >= PERF_CONTEXT_MAX) {
			user = ip == PERF_CONTEXT_USER;
			continue;
		}
		addr_location__init(&al);
		if (user && thread__find_map(thread, PERF_RECORD_MISC_USER, ip, &al))
			dso__set_hit(map__dso(al.map));
		addr_location__exit(&al);
	}
}

#endif /* __PERF_CALLCHAIN_HITS_H */
