// SPDX-License-Identifier: GPL-2.0
/*
 * For LD_PRELOAD: perf_event_open() behaves as with upstream's ProfileMe driver. With
 * NO_REGISTERS in the environment it samples no registers either, as before Linux 7.4.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Bits 0 to 8 and 16 to 31. */
#define UPSTREAM_REGISTERS	0xffff01ffULL

/* ENOSYS on an Alpha, which the generic perf_reg_validate() returns. */
#define NOT_IMPLEMENTED		78

static int refusal(const struct perf_event_attr *attr)
{
	__u64 registers = attr->sample_regs_user | attr->sample_regs_intr;

	if (registers && getenv("NO_REGISTERS"))
		return NOT_IMPLEMENTED;
	if (registers & ~UPSTREAM_REGISTERS)
		return EINVAL;
	if (attr->type != PERF_TYPE_SOFTWARE && attr->exclude_guest)
		return EINVAL;
	return 0;
}

/* What it takes, and does not deliver. */
static void leave_out(struct perf_event_attr *attr)
{
	attr->exclude_callchain_user = 1;
	attr->exclude_callchain_kernel = 1;
	if (attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_ALIGNMENT_FAULTS ||
						 attr->config == PERF_COUNT_SW_EMULATION_FAULTS))
		attr->config = PERF_COUNT_SW_DUMMY;
}

long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	struct {
		struct perf_event_attr attr;
		char newer_fields[256];
	} copy = {};
	va_list list;
	long a[6];

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open) {
		const struct perf_event_attr *attr = (void *)a[0];

		__builtin_memcpy(&copy, attr, attr->size ?: PERF_ATTR_SIZE_VER0);
		if (refusal(&copy.attr)) {
			errno = refusal(&copy.attr);
			return -1;
		}
		leave_out(&copy.attr);
		a[0] = (long)&copy;
	}
	return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
