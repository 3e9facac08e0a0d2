/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record calls, in this order, for events that have a table of operations. Each reading
 * becomes a sample. Those that return int return 0, or say what failed and return nonzero.
 */
#ifndef __PERF_PMU_OPS_READINGS_H
#define __PERF_PMU_OPS_READINGS_H

#include <stdbool.h>
#include "util/synthetic-events.h"

struct evlist;
struct record_opts;

/* Takes these events off @evlist, so that perf configures, opens and maps only the kernel's. */
int pmu_ops__prepare_record(struct evlist *evlist, struct record_opts *opts);
/* Opens them, and puts them at the end of @evlist. */
int pmu_ops__start_record(struct evlist *evlist);
/* Call before each pass over the ring buffers. Only the @last call waits for a device. */
int pmu_ops__write_readings(const struct perf_tool *tool, perf_event__handler_t write, bool last);
/* The next records go to a new file. */
void pmu_ops__split_record(void);

#endif /* __PERF_PMU_OPS_READINGS_H */
