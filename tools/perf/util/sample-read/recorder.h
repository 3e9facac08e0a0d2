/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and recording events that have counter values in their samples (:S). */
#ifndef __PERF_SAMPLE_READ_RECORDER_H
#define __PERF_SAMPLE_READ_RECORDER_H

#include <linux/types.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct evlist;
struct mmap;
struct option;
struct perf_data;
struct perf_session;
struct perfx_sample_read_coverage;
struct perfx_sample_read_exits;
struct perfx_sample_read_writer;
struct record_opts;

struct sample_read_recorder {
	/* Each thread's own values are written, under a mark that older readers refuse. */
	bool raw;
	struct evlist *evlist;
	/* NULL if records are written as they are. */
	struct perfx_sample_read_writer *writer;
	/* NULL if the kernel writes the final counts of threads into the rings of samples. */
	struct perfx_sample_read_exits *exits;
	/* It does, and from other CPUs. */
	bool shared_rings;
	struct perf_data *data;
	pthread_t main_thread;
	/* The counts when the last of that many files ended, and whether records had been lost. */
	struct perfx_sample_read_coverage *totals;
	unsigned int files;
	bool lost;
};

/* Before the maps are made, for a tool that would not follow the new threads of a process. */
void evlist__target_sample_read(struct evlist *evlist, struct record_opts *opts);
/* Decides, for each group with such an event, whether it follows new threads. */
void evlist__config_sample_read(struct evlist *evlist, struct record_opts *opts);

#define OPT_READ_VALUES(recorder)							\
	OPT_CALLBACK(0, "read-values", recorder, "portable|raw",			\
		     "Write inherited :S events for any perf (default), or as each thread's own", \
		     sample_read_recorder__parse_form)
int sample_read_recorder__parse_form(const struct option *opt, const char *str, int unset);

/* Before and after the events are opened. @split says that there will be several files. */
void sample_read_recorder__prepare(struct sample_read_recorder *recorder, struct evlist *evlist,
				   bool split);
int sample_read_recorder__start(struct sample_read_recorder *recorder,
				struct perf_session *session, bool split);
/* Prints the coverage, if a file has been ended. */
void sample_read_recorder__exit(struct sample_read_recorder *recorder);

/* perf_mmap__push(), with the values in samples rewritten if they need to be. */
int sample_read_recorder__push(struct sample_read_recorder *recorder, struct mmap *map, void *to,
			       int push(struct mmap *map, void *to, void *buf, size_t size));
/* Once in each pass over the rings. This and the next add what they write to @written. */
int sample_read_recorder__push_exits(struct sample_read_recorder *recorder, u64 *written);
/* Writes each event's total. */
void sample_read_recorder__end_file(struct sample_read_recorder *recorder, u64 *written);
void sample_read_recorder__print_coverage(struct sample_read_recorder *recorder);
/* The next records go to a new file. */
void sample_read_recorder__split(struct sample_read_recorder *recorder);

#endif /* __PERF_SAMPLE_READ_RECORDER_H */
