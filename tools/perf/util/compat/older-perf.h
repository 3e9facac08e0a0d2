/* SPDX-License-Identifier: GPL-2.0 */
/* What the earlier releases of 6.12.y lack. */
#ifndef __PERF_OLDER_PERF_H
#define __PERF_OLDER_PERF_H

#include "sample.h"

#ifdef SAMPLES_OWN_NO_MEMORY
#define perf_sample__init(sample, all)	((void)(all), memset(sample, 0, sizeof(struct perf_sample)))
#define perf_sample__exit(sample)	((void)(sample))
#endif

#endif /* __PERF_OLDER_PERF_H */
