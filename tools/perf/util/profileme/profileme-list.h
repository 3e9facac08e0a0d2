/* SPDX-License-Identifier: GPL-2.0 */
/* What perf list says of the Alpha's PMU. sysfs has no place for descriptions. */
#ifndef __PERF_PROFILEME_LIST_H
#define __PERF_PROFILEME_LIST_H

#include <stdbool.h>

struct perf_pmu;
struct print_callbacks;

/* NULL for an event of any other PMU. */
const char *profileme__describe_event(const struct perf_pmu *pmu, const char *name);

/* Prints nothing for a list of @names_only, whose users expect events that they can count. */
void profileme__print_terms(const struct print_callbacks *print_cb, void *print_state,
			    bool names_only);

#endif /* __PERF_PROFILEME_LIST_H */
