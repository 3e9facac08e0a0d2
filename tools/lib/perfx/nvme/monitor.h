/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The commands of perf nvme. Each call runs a whole command, and writes to
 * standard output without a buffer.
 *
 * Failures are reported as perfx/base/error.h describes. -EINVAL means a wrong
 * option or name of a drive. A drive that fails is no error: the output says so.
 */
#ifndef PERFX_NVME_MONITOR_H
#define PERFX_NVME_MONITOR_H

#include <stdbool.h>
#include <stddef.h>
#include "../base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PERFX_NVME_NO_INTERVAL (~0U)

struct perfx_nvme_monitor_options {
	const char *sysfs;
	void (*warn)(const char *text);
	/* Without names, all drives, including those that appear later. */
	const char *const *drives;
	size_t nr_drives;
	unsigned int interval_ms;	/* Or PERFX_NVME_NO_INTERVAL. */
	unsigned int count;	/* Of tables or exports; 0 for no end. */
	bool ocp;		/* Ask for the OCP log where it is not listed. */

	/* For top. */
	const char *sort;	/* Or NULL. */
	bool reverse;
	bool json;
	bool stdio;
	bool wide;

	/* For export. */
	const char *output;	/* NULL or "-" for standard output. */
};

int perfx_nvme_top(const struct perfx_nvme_monitor_options *options);
int perfx_nvme_export(const struct perfx_nvme_monitor_options *options);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_NVME_MONITOR_H */
