/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's memory profile says of ProfileMe's data addresses. */
#ifndef PERFX_PROFILEME_ADDRESSES_H
#define PERFX_PROFILEME_ADDRESSES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* Samples of loads, stores and prefetches, and the DTB misses among them. */
struct perfx_profileme_address_counts {
	uint64_t accesses, accesses_with_address;
	uint64_t dtb_misses, dtb_misses_with_address;
};

/*
 * Returns the notes on an event's addresses, with @prefix before each, to be freed.
 * For lack of memory it fails as perfx/base/error.h says.
 */
char *perfx_profileme_describe_addresses(const struct perf_event_attr *attr,
					 const struct perfx_profileme_address_counts *counts,
					 const char *prefix);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_PROFILEME_ADDRESSES_H */
