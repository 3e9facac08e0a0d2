/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Periods from the counter values in samples (PERF_SAMPLE_READ), where one event
 * id may stand for many threads. See Documentation/sample-read.md.
 *
 * Functions that return int give 0 or a negative errno; perfx_read_error() then
 * has the cause. Records are in this machine's byte order.
 */
#ifndef PERFX_SAMPLE_READ_H
#define PERFX_SAMPLE_READ_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why the calling thread's last call failed. */
const char *perfx_read_error(void);

/* What matters here of a perf_event_attr. */
struct perfx_read_event {
	__u64 sample_type;
	__u64 read_format;
	bool sample_id_all;
	bool inherit;
	bool inherit_stat;
	bool samples;		/* it has a sample period or frequency */
	bool portable;		/* it was inherited, and its values are running sums */
};

/* Whose sample it is. A time of 0 is unknown. */
struct perfx_read_origin {
	__u64 id;
	__u64 stream_id;
	__u64 time;
	__u32 pid;
	__u32 tid;
	__u64 period;		/* that the kernel had set for this sample */
};

/* One entry of a read block. */
struct perfx_read_count {
	__u64 id;
	__u64 value;
	__u64 lost;
	__u64 period;		/* samples only */
};

/* A decoded read block, valid until the reader's next call. */
struct perfx_read_block {
	const struct perfx_read_count *counts;
	size_t nr;
	__u64 time_enabled;
	__u64 time_running;
};

enum perfx_read_task {
	PERFX_READ_FORK,
	PERFX_READ_EXIT,
	PERFX_READ_EXEC,
};

/* Reading. Samples and task records must come in time order, if they have times. */
struct perfx_read_reader;

struct perfx_read_reader *perfx_read_reader__new(void);
void perfx_read_reader__delete(struct perfx_read_reader *reader);
int perfx_read_reader__add_event(struct perfx_read_reader *reader,
				 const struct perfx_read_event *event, const __u64 *ids, size_t nr);
/* Learns from an ID_INDEX or THREAD_MAP record which ids count a CPU and no task. */
void perfx_read_reader__note_targets(struct perfx_read_reader *reader, const void *record);
/* The same for all the records of the file @fd, which lie between @start and @end. */
int perfx_read_reader__find_targets(struct perfx_read_reader *reader, int fd, __u64 start,
				    __u64 end, bool swapped);
/* Says that the recording is one file of several, whose raw values run on from file to file. */
void perfx_read_reader__set_piece(struct perfx_read_reader *reader);
/* Whether some id's values are those of several threads. */
bool perfx_read_reader__is_raw(const struct perfx_read_reader *reader);
/* Whether some inherited event, raw or portable, has values in its samples. */
bool perfx_read_reader__is_inherited(const struct perfx_read_reader *reader);
/* Checks and decodes the block of a SAMPLE or READ record, and changes no thread's state. */
int perfx_read_reader__decode(struct perfx_read_reader *reader,
			      const struct perfx_read_event *event, const void *record,
			      struct perfx_read_block *block);
/* The same for a sample, with periods. */
int perfx_read_reader__sample(struct perfx_read_reader *reader,
			      const struct perfx_read_event *event, const void *record,
			      const struct perfx_read_origin *origin,
			      struct perfx_read_block *block);
/* Turns a copy of the last sample into the portable form. */
int perfx_read_reader__make_portable(struct perfx_read_reader *reader,
				     const struct perfx_read_event *event, void *copy);
int perfx_read_reader__task(struct perfx_read_reader *reader, enum perfx_read_task what,
			    __u32 pid, __u32 tid, __u64 time);
/* Why the totals may be inexact, given that @lost records were lost, or NULL. */
const char *perfx_read_reader__caveat(struct perfx_read_reader *reader, __u64 lost);

/* Writing. Different buffers may be drained by different threads at once. */
struct perfx_read_writer;

/* The unread part of a ring buffer's data area. */
struct perfx_read_ring {
	const void *data;
	__u64 size;		/* a power of two */
	__u64 start;
	__u64 end;
	bool backward;		/* the newest record comes first */
};

typedef int perfx_read_sink(void *context, void *records, size_t size);

/* With @portable, values become sums for each id; without, they stay each thread's own. */
struct perfx_read_writer *perfx_read_writer__new(size_t buffers, bool portable);
void perfx_read_writer__delete(struct perfx_read_writer *writer);
int perfx_read_writer__add_event(struct perfx_read_writer *writer,
				 const struct perfx_read_event *event, const __u64 *ids, size_t nr);
/* To be called before the buffer's head is read. */
void perfx_read_writer__begin(struct perfx_read_writer *writer, size_t buffer);
/* Gives @sink whole records, oldest first. @garbled is how many bytes were no records. */
int perfx_read_writer__drain(struct perfx_read_writer *writer, size_t buffer,
			     const struct perfx_read_ring *ring, perfx_read_sink *sink,
			     void *context, __u64 *garbled);
/* Starts a new file, whose values leave out what was written so far. */
void perfx_read_writer__split(struct perfx_read_writer *writer);

/* The list of required capabilities that follows a PERFILE3 header. */
#define PERFX_CAPABILITIES_HEAD 8
#define PERFX_CAPABILITIES_MAX 4096

/* Writes the list for raw values. Returns its size, or a negative errno. */
int perfx_capabilities__write(char list[PERFX_CAPABILITIES_MAX]);
/* The size of the list that starts with @head, or a negative errno. */
int perfx_capabilities__size(const char head[PERFX_CAPABILITIES_HEAD], bool swapped);
/* Fails unless the list is well formed and we have all that it names. */
int perfx_capabilities__check(const char *list, size_t size, bool swapped);

/* Faults of the running kernel, found by trying. One that cannot be tried is not reported. */
bool perfx_kernel__refuses_inherited_reads(void);
bool perfx_kernel__mixes_thread_counts(void);
bool perfx_kernel__omits_thread_counts(void);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_SAMPLE_READ_H */
