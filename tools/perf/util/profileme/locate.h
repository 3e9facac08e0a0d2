/* SPDX-License-Identifier: GPL-2.0 */
/* The callbacks by which perf profileme finds a sample's code, source lines and data. */
#ifndef __PERF_PROFILEME_LOCATE_H
#define __PERF_PROFILEME_LOCATE_H

#include <perfx/profileme/profileme.h>

#include "../addr_location.h"

/* A sample's "context", while the report looks for its code and data. */
struct sample_site {
	struct machine *machine;
	struct thread *thread;
	struct addr_location al;
};

extern const struct perfx_profileme_code_ops sample_site__ops;

#endif /* __PERF_PROFILEME_LOCATE_H */
