/* SPDX-License-Identifier: GPL-2.0 */
/* What this perf adds to Linux's, and where it keeps its files. */
#ifndef __PERF_EXTRAS_H
#define __PERF_EXTRAS_H

#define PERF_EXTRAS_VERSION "2.0"
#define HAVE_PERF_EXTRAS 1

/*
 * The folder that holds libexec/ and share/. That is perf's own if they lie
 * beside it, so that it can live next to another perf; otherwise @configured.
 */
const char *perf_extras__prefix(const char *configured);

#endif /* __PERF_EXTRAS_H */
