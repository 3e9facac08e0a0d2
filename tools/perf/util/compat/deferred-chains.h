/* SPDX-License-Identifier: GPL-2.0 */
/* Gives tools samples with whole call chains: see perfx/base/deferred-chains.h. */
#ifndef __PERF_DEFERRED_CHAINS_H
#define __PERF_DEFERRED_CHAINS_H

#include <linux/types.h>

struct perf_session;
struct perf_tool;
union perf_event;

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
