/* SPDX-License-Identifier: GPL-2.0 */
/* An entry of the dispatch trace in perf data convert --to-json. */
#ifndef PERFX_DTL_ENTRY_JSON_H
#define PERFX_DTL_ENTRY_JSON_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Prints each field as a JSON member, after @before, under its name in perf
 * script. Prints nothing if @size bytes hold no entry.
 */
void perfx_dtl_entry__fprintf_json(const void *entry, size_t size, const char *before, FILE *out);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_DTL_ENTRY_JSON_H */
