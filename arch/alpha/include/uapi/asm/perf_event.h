/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_ASM_ALPHA_PERF_EVENT_H
#define _UAPI_ASM_ALPHA_PERF_EVENT_H

#include <linux/alpha_profileme.h>

#endif /* _UAPI_ASM_ALPHA_PERF_EVENT_H */
