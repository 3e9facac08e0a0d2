// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: perf_event_open() refuses inherit with PERF_SAMPLE_READ, as before Linux 6.12. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	const struct perf_event_attr *attr;
	va_list list;
	long a[6];

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(list, long);
	va_end(list);

	attr = (void *)a[0];
	if (number == SYS_perf_event_open && attr->inherit &&
	    (attr->sample_type & PERF_SAMPLE_READ)) {
		errno = EINVAL;
		return -1;
	}
	return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
