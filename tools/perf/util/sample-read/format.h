/* SPDX-License-Identifier: GPL-2.0 */
/* How a file says which form its sample reads have; see perf-sample-read.txt. */
#ifndef __PERF_SAMPLE_READ_FORMAT_H
#define __PERF_SAMPLE_READ_FORMAT_H

#include <linux/types.h>
#include <perfx/sample-read/sample-read.h>
#include <stdbool.h>

struct evlist;
struct evsel;
struct perf_event_attr;
struct perf_file_section;
struct perf_header;
struct perf_session;

/* "PERFILE3", in either byte order: a list of required capabilities follows the header. */
bool is_perf_magic3(u64 magic);
/* For such a @magic, sets the version and the byte order of @header. Returns 0. */
int perf_header__take_magic3(struct perf_header *header, u64 magic);
/* The magic to write, which is PERFILE3 if @header needs it and @usual otherwise. */
u64 perf_header__magic(const struct perf_header *header, u64 usual);

bool evsel__has_read(const struct evsel *evsel);
bool perf_event_attr__has_inherited_read(const struct perf_event_attr *attr);
bool perf_event_attr__is_portable(const struct perf_event_attr *attr);
/* Makes @attr describe values that are running sums for each id. */
void perf_event_attr__make_portable(struct perf_event_attr *attr);
struct perfx_sample_read_event evsel__read_event(const struct evsel *evsel);

/* How many bytes of each attribute a file header holds. */
size_t evlist__stored_attr_size(struct evlist *evlist);
/* Writes an entry of a file's attribute table: that much of @attr, and where its @ids are. */
int perf_file_attr__write(struct perf_event_attr *attr, size_t stored,
			  const struct perf_file_section *ids, int fd);

/* The size of the list that goes after @header, which may be 0. */
size_t perf_header__capabilities_size(const struct perf_header *header);
int perf_header__write_capabilities(const struct perf_header *header, int fd);
/* perf_header__write_pipe() for a @header that may need capabilities. */
int perf_header__write_marked_pipe(const struct perf_header *header, int fd);
/* Call after the magic and size of a header of @header_size bytes have been read. */
int perf_session__read_capabilities(struct perf_session *session, u64 header_size);

#endif /* __PERF_SAMPLE_READ_FORMAT_H */
