/* SPDX-License-Identifier: GPL-2.0 */
/* The list of --cpu. Failures are reported as error.h says. */
#ifndef PERFX_SELECTION_H
#define PERFX_SELECTION_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The largest NR_CPUS of any architecture. */
#define PERFX_MAX_CPUS 8192

/* Sets a flag for each CPU in @list, or for all if it is NULL. Fails if it is malformed. */
int perfx_select_cpus(const char *list, bool cpus[PERFX_MAX_CPUS]);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_SELECTION_H */
