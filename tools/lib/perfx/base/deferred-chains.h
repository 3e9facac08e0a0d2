/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --call-graph fp,defer, a sample's call chain ends in a cookie, and the
 * user part follows in a PERF_RECORD_CALLCHAIN_DEFERRED when the thread leaves
 * the kernel. This turns the two into an ordinary sample with a whole chain.
 *
 * Call __add() for each record of the kernel, then __finish() and __delete().
 * Both stop at a non-zero result of the callback, and return it. Other failures
 * are reported as error.h says.
 */
#ifndef PERFX_DEFERRED_CHAINS_H
#define PERFX_DEFERRED_CHAINS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A record in this machine's byte order, and where it came from. */
struct perfx_file_record {
	void *bytes;
	uint64_t file_offset;
	const char *file_path;
};

/* What the caller has parsed out of a record. */
struct perfx_chain_fields {
	uint32_t tid;
	uint64_t ip;
	/* Where the record has the length of a call chain that lies within it, or 0. */
	size_t chain_offset;
};

struct perfx_deferred_chains;

struct perfx_deferred_chains *
perfx_deferred_chains__new(int (*deliver)(const struct perfx_file_record *record));
void perfx_deferred_chains__delete(struct perfx_deferred_chains *chains);

/* From now on no record overtakes a sample that waits. Differences of counter values need that. */
void perfx_deferred_chains__keep_order(struct perfx_deferred_chains *chains);

/* Delivers @record, now or in a later call. Fails if a deferred chain overruns its record. */
int perfx_deferred_chains__add(struct perfx_deferred_chains *chains,
			       const struct perfx_file_record *record,
			       const struct perfx_chain_fields *fields);

/* Delivers the samples that still wait, without a user part. */
int perfx_deferred_chains__finish(struct perfx_deferred_chains *chains);

/* A line about the samples that could not wait for their user part, or NULL if all could. */
const char *perfx_deferred_chains__warning(struct perfx_deferred_chains *chains);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_DEFERRED_CHAINS_H */
