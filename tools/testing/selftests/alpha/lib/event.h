/* SPDX-License-Identifier: GPL-2.0 */
/* Opening events. The numbers are spelled out, so that the tests check the kernel's header too. */
#ifndef ALPHA_SELFTEST_EVENT_H
#define ALPHA_SELFTEST_EVENT_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* config */
#define CYCLES		0x1
#define INSTRUCTIONS	0x2
#define BCACHE_MISSES	0x3
#define MBOX_REPLAY	0x4
#define PROFILEME	0x100
#define RANDOMIZE	0x200

/* config1 */
#define RETIRED		0x1
#define MISPREDICT	0x2
#define TRAPPED		0x4

#define COUNTER_RANGE	(1 << 20)

/* A raw event that is disabled at first. With a period of 0 it only counts. */
struct perf_event_attr raw_event(uint64_t config, uint64_t period);

/* ProfileMe at a short, randomized period, with IP, TID, period, raw record, weight and source. */
struct perf_event_attr profileme_event(uint64_t code, uint64_t filters);

/* What "cycles:p" opens, with the same fields. */
struct perf_event_attr precise_cycles(void);

/* A descriptor, or a negative errno. */
int open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);

/* These end the test if they fail. The events are the calling thread's. */
int must_open(const struct perf_event_attr *attr, int group_fd);
void enable_event(int fd);
void disable_event(int fd);
uint64_t read_count(int fd);

#endif /* ALPHA_SELFTEST_EVENT_H */
