// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "event.h"

struct perf_event_attr raw_event(uint64_t config, uint64_t period)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_RAW,
		.config = config,
		.sample_period = period,
		.sample_type = period ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD : 0,
		.disabled = 1,
	};
}

struct perf_event_attr profileme_event(uint64_t code, uint64_t filters)
{
	struct perf_event_attr attr = raw_event(code | PROFILEME | RANDOMIZE, 2003);

	attr.config1 = filters;
	attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	return attr;
}

struct perf_event_attr precise_cycles(void)
{
	struct perf_event_attr attr = profileme_event(CYCLES, 0);

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	attr.precise_ip = 1;
	attr.exclude_guest = 1;
	return attr;
}

int open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int must_open(const struct perf_event_attr *attr, int group_fd)
{
	int fd = open_event(attr, 0, -1, group_fd);

	if (fd < 0)
		errx(1, "cannot open event %u:%#llx: %s", attr->type,
		     (unsigned long long)attr->config, strerror(-fd));
	return fd;
}

void enable_event(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP))
		err(1, "cannot enable an event");
}

void disable_event(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP))
		err(1, "cannot disable an event");
}

uint64_t read_count(int fd)
{
	uint64_t words[8];

	if (read(fd, words, sizeof(words)) < (ssize_t)sizeof(words[0]))
		err(1, "cannot read an event");
	return words[0];
}
