// SPDX-License-Identifier: GPL-2.0
#include "perf-extras.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "util.h"

const char *perf_extras__prefix(const char *configured)
{
	static char program[PATH_MAX];
	const char *folder = dirname(perf_exe(program, sizeof(program) - 1));
	char helpers[PATH_MAX + 32];

	snprintf(helpers, sizeof(helpers), "%s/libexec/perf-core", folder);
	return *folder == '/' && !access(helpers, X_OK) ? folder : configured;
}
