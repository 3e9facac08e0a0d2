/* SPDX-License-Identifier: GPL-2.0 */
/* How many samples throttling has cost: add the records in time order, then ask for the text. */
#ifndef PERFX_PROFILEME_THROTTLING_H
#define PERFX_PROFILEME_THROTTLING_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perfx_throttling;

struct perfx_throttling_record {
	/* PERF_RECORD_SAMPLE, PERF_RECORD_THROTTLE or PERF_RECORD_UNTHROTTLE. */
	uint32_t type;
	/* The event's number in the recording. */
	uint32_t event;
	/* The CPU if the records name it, or else the thread. */
	uint32_t source;
	/* In nanoseconds; UINT64_MAX if the record has none. */
	uint64_t time;
};

/* NULL without memory. */
struct perfx_throttling *perfx_throttling_new(void);
void perfx_throttling_delete(struct perfx_throttling *throttling);

/* Returns -1 without memory. */
int perfx_throttling_add(struct perfx_throttling *throttling,
			 const struct perfx_throttling_record *record);

/*
 * The cost and the remedy, with @separator between sentences; valid until the
 * next call. NULL if nothing was throttled, or without memory.
 */
const char *perfx_throttling_describe(struct perfx_throttling *throttling, const char *separator);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_PROFILEME_THROTTLING_H */
