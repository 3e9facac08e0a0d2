/* SPDX-License-Identifier: GPL-2.0 */
/* How a file says which form its sample reads have; see perf-sample-read.txt. */
#ifndef __PERF_SAMPLE_READ_FORMAT_H
#define __PERF_SAMPLE_READ_FORMAT_H

#include <linux/types.h>
#include <perfx/sample-read/sample-read.h>
#include <stdbool.h>
#include <stdio.h>

struct evlist;
struct evsel;
struct perf_event_attr;
struct perf_header;
struct perf_session;

/* "PERFILE3": a list of required capabilities follows the header. */
#define PERF_MAGIC3	0x33454c4946524550ULL
#define PERF_MAGIC3_SW	0x50455246494c4533ULL

bool perf_event_attr__has_inherited_read(const struct perf_event_attr *attr);
/* Makes @attr describe values that are running sums for each id. */
void perf_event_attr__make_portable(struct perf_event_attr *attr);
struct perfx_read_event evsel__read_event(const struct evsel *evsel);

/* How many bytes of each attribute a file header holds. */
size_t evlist__stored_attr_size(struct evlist *evlist);

/* The size of the list that goes after @header, which may be 0. */
size_t perf_header__capabilities_size(const struct perf_header *header);
int perf_header__write_capabilities(const struct perf_header *header, int fd);
/* perf_header__write_pipe() for a @header that may need capabilities. */
int perf_header__write_marked_pipe(const struct perf_header *header, int fd);
/* Call after the magic and size of a header of @header_size bytes have been read. */
int perf_session__read_capabilities(struct perf_session *session, u64 header_size);

/* The lines of 'perf report --header' about the events so far. Returns whether there were any. */
bool perf_session__fprintf_read_form(struct perf_session *session, FILE *fp);

#endif /* __PERF_SAMPLE_READ_FORMAT_H */
