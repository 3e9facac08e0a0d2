/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --call-graph fp,defer, a sample's call chain ends in a cookie, and the
 * user part follows in a PERF_RECORD_CALLCHAIN_DEFERRED when the thread leaves
 * the kernel. This gives tools ordinary samples with whole chains instead.
 */
#ifndef __PERF_DEFERRED_CHAINS_H
#define __PERF_DEFERRED_CHAINS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <linux/types.h>

struct perf_session;
struct perf_tool;
union perf_event;

/* PERF_RECORD_CALLCHAIN_DEFERRED */
struct deferred_chain {
	struct perf_event_header header;
	u64 cookie;
	u64 nr;
	u64 ips[];
};

static inline bool deferred_chain__is_whole(const struct deferred_chain *chain)
{
	return chain->header.size >= sizeof(*chain) &&
	       chain->nr <= (chain->header.size - sizeof(*chain)) / sizeof(u64);
}

typedef int deliver_record_t(struct perf_session *session, union perf_event *event,
			     const struct perf_tool *tool, u64 file_offset, const char *file_path);

/* Passes a record of the kernel to @deliver, now or in a later call. Returns its error. */
int deferred_chains__deliver(struct perf_session *session, union perf_event *event,
			     u64 file_offset, const char *file_path, deliver_record_t *deliver);

/* At the end of the records: delivers the samples that still wait, without a user part. */
int deferred_chains__flush(struct perf_session *session);

/* Frees what a failure has left. */
void deferred_chains__discard(struct perf_session *session);

#endif /* __PERF_DEFERRED_CHAINS_H */
