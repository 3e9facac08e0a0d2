// SPDX-License-Identifier: GPL-2.0
#include "util/auxtrace.h"
#include "util/vpa-dtl/vpa-dtl.h"

struct auxtrace_record *auxtrace_record__init(struct evlist *evlist, int *err)
{
	return vpa_dtl__recording_init(evlist, err);
}
