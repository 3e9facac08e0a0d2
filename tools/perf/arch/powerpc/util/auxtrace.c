// SPDX-License-Identifier: GPL-2.0
#include "util/auxtrace.h"
#include "util/vpa-dtl/vpa-dtl.h"

static u64 read_timebase(void)
{
	return __builtin_ppc_get_timebase();
}

struct auxtrace_record *auxtrace_record__init(struct evlist *evlist, int *err)
{
	return vpa_dtl__recording_init(evlist, read_timebase, err);
}
