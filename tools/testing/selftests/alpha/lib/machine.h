/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that the tests run on. What cannot be done ends the test. */
#ifndef ALPHA_SELFTEST_MACHINE_H
#define ALPHA_SELFTEST_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define PMU_FOLDER	"/sys/bus/event_source/devices/cpu/"

bool has_profileme(void);

/* The file's first line. It lasts until the next call. */
const char *read_line(const char *path);

/* /proc/sys/kernel/NAME */
long read_sysctl(const char *name);
void write_sysctl(const char *name, long value);

void pin_to_cpu(int cpu);
/* ProfileMe drops a pick that comes just before a task switch. This lets no other task run. */
void forbid_preemption(void);
void become_ordinary_user(void);
double seconds_now(void);

/* A number from the environment. */
long setting(const char *name, long otherwise);

static inline bool is_kernel_address(uint64_t value)
{
	return value >= 0xfffffc0000000000UL && value < 0xffffff0000000000UL;
}

#endif /* ALPHA_SELFTEST_MACHINE_H */
