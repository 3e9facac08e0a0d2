/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's stock commands need to know of Alpha's ProfileMe. */
#ifndef PERFX_PROFILEME_H
#define PERFX_PROFILEME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* For an event that is known to be an Alpha's. */
bool perfx_profileme_is_event(const struct perf_event_attr *attr);

/* Makes a ProfileMe event the raw event that samples the same, with periods that vary. */
void perfx_profileme_randomize(struct perf_event_attr *attr);

/* Prints a raw record for -D. */
void perfx_profileme_dump(FILE *out, const void *raw, size_t size);

/*
 * Why the driver refused the last of @count members of a group with @error, and
 * what to use instead. NULL if none of its rules gives that error.
 */
const char *perfx_profileme_refusal(const struct perf_event_attr *const *group, size_t count,
				    int error);

/* Whether a --sort or --fields list, or NULL, names a key of memory mode. */
bool perfx_memory_key_in(const char *keys);

/* A copy of @keys with "op" and "tlb" after its "mem", to be freed. NULL without memory. */
char *perfx_memory_add_columns(const char *keys);

/* Whether a ProfileMe event's samples count by their weights, or else each as 1. */
bool perfx_memory_is_weighted(const struct perf_event_attr *attr);

/* What Overhead is a share of, and the parts of it that loads and stores hold. */
struct perfx_memory_costs {
	uint64_t total, loads, stores;
};

/*
 * What the reader of this Alpha event's memory profile must know, with @prefix
 * before each sentence. To be freed; NULL without memory.
 */
char *perfx_memory_notes(const struct perf_event_attr *attr, const struct perfx_memory_costs *costs,
			 const char *prefix);

const char *perfx_memory_how_to_record(bool alpha);
const char *perfx_memory_why_no_c2c(void);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_PROFILEME_H */
