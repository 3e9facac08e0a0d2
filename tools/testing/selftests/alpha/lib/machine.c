// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "machine.h"

#define NOBODY	65534

bool has_profileme(void)
{
	return !access(PMU_FOLDER "format/profileme", F_OK);
}

const char *read_line(const char *path)
{
	static char line[256];
	FILE *file = fopen(path, "r");

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read %s", path);
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

static const char *sysctl_path(const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	return path;
}

long read_sysctl(const char *name)
{
	return atol(read_line(sysctl_path(name)));
}

void write_sysctl(const char *name, long value)
{
	FILE *file = fopen(sysctl_path(name), "w");

	if (!file || fprintf(file, "%ld\n", value) < 0 || fclose(file))
		err(1, "cannot set %s", name);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

void forbid_preemption(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "cannot change to SCHED_FIFO");
}

void become_ordinary_user(void)
{
	if (!geteuid() && (setgid(NOBODY) || setuid(NOBODY) || prctl(PR_SET_DUMPABLE, 1)))
		err(1, "cannot become user %d", NOBODY);
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);
	char *end;
	long value;

	if (!text)
		return otherwise;
	value = strtol(text, &end, 10);
	if (end == text || *end || value < 0)
		errx(1, "%s must be a whole number, not '%s'", name, text);
	return value;
}
