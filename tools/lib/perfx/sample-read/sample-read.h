/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Computes periods from the counter values in samples (PERF_SAMPLE_READ), where
 * one event id may stand for many threads. See Documentation/sample-read.md.
 *
 * Failures are reported as perfx/base/error.h says. Any function that returns
 * int or a new object can fail for lack of memory; other errors are stated with
 * the function. Records are in this machine's byte order.
 */
#ifndef PERFX_SAMPLE_READ_H
#define PERFX_SAMPLE_READ_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "perfx/base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The fields of a perf_event_attr that this library uses. */
struct perfx_sample_read_event {
	__u64 sample_type;
	__u64 read_format;
	bool sample_id_all;
	bool inherit;
	bool inherit_stat;
	bool samples;		/* it has a sample period or frequency */
	bool portable;		/* it was inherited, and its values are running sums */
};

/* The event and thread that took a sample. A time of 0 is unknown. */
struct perfx_sample_read_origin {
	__u64 id;
	__u64 stream_id;
	__u64 time;
	__u32 pid;
	__u32 tid;
	__u64 period;		/* that the kernel had set for this sample */
};

/* One entry of a read block, which is the struct read_format of perf_event_open(2). */
struct perfx_sample_read_count {
	__u64 id;
	__u64 value;
	__u64 lost;
	__u64 period;		/* samples only */
};

/* A decoded read block, valid until the reader's next call. */
struct perfx_sample_read_block {
	const struct perfx_sample_read_count *counts;
	size_t nr;
	__u64 time_enabled;
	__u64 time_running;
};

/* What an event counted, in all threads and on all CPUs, while one file was written. */
struct perfx_sample_read_total {
	__u64 id;		/* any of the event's */
	__u64 count;
	bool known;
	bool shared_rings;	/* the kernel wrote READ records into other CPUs' rings */
};

/* How much of an event's total is in its periods. */
struct perfx_sample_read_coverage {
	const char *name;
	size_t index;		/* the event's position in the recording */
	__u64 periods;
	__u64 total;
	bool known;
};

/* What bears on the advice for a low coverage. */
struct perfx_sample_read_coverage_facts {
	bool final_counts;	/* the recording was made with -s */
	bool lost;
	bool shared_rings;
};

enum perfx_sample_read_task {
	PERFX_SAMPLE_READ_FORK,
	PERFX_SAMPLE_READ_EXIT,
	PERFX_SAMPLE_READ_EXEC,
};

/*
 * The reader. The order of its calls is:
 *
 * 1. new(), then add_event() for each event.
 * 2. For a file, note_cmdline() and find_targets(). For a pipe, note_targets()
 *    with the records as they arrive.
 * 3. add_sample() and note_task(), in time order if the records have times.
 *    make_portable() may directly follow an add_sample(). add_period() stands for
 *    a sample that has no values. For unsampled(), keep_unsampled() comes before this
 *    step, and note_final_count() is part of it.
 * 4. warning(), coverage() and unsampled(), then delete().
 *
 * is_raw(), is_inherited(), decode() and note_total() may be called at any time
 * after step 1. An @index is the number of events that were added before.
 */
struct perfx_sample_read_reader;

struct perfx_sample_read_reader *perfx_sample_read_reader__new(void);
void perfx_sample_read_reader__delete(struct perfx_sample_read_reader *reader);
/*
 * -EINVAL if the event has read blocks and read_format has an unknown bit, or if
 * its samples have values but lack PERF_FORMAT_ID or, if inherited, PERF_SAMPLE_TID.
 */
int perfx_sample_read_reader__add_event(struct perfx_sample_read_reader *reader,
					const struct perfx_sample_read_event *event,
					const __u64 *ids, size_t nr);
/* Takes the recorder's command line, and whether the file is @marked with capabilities. */
void perfx_sample_read_reader__note_cmdline(struct perfx_sample_read_reader *reader,
					    const char *const *argv, size_t argc, bool marked);
/* Learns from an ID_INDEX or THREAD_MAP record which ids count a CPU and no task. */
void perfx_sample_read_reader__note_targets(struct perfx_sample_read_reader *reader,
					    const void *record);
/*
 * Does the same for the records between @start and @end of the file @fd. Fails
 * with the system's error if it cannot read. A damaged record only ends the search.
 */
int perfx_sample_read_reader__find_targets(struct perfx_sample_read_reader *reader, int fd,
					   __u64 start, __u64 end, bool swapped);
/* Whether some id's values are those of several threads. */
bool perfx_sample_read_reader__is_raw(const struct perfx_sample_read_reader *reader);
/* Whether some inherited event, raw or portable, has values in its samples. */
bool perfx_sample_read_reader__is_inherited(const struct perfx_sample_read_reader *reader);
/*
 * Decodes the block of a SAMPLE or READ record, and changes no thread's state.
 * -EINVAL as for add_event(), and if the block is cut short, is too long, or has
 * an unknown or repeated id.
 */
int perfx_sample_read_reader__decode(struct perfx_sample_read_reader *reader,
				     const struct perfx_sample_read_event *event,
				     const void *record, struct perfx_sample_read_block *block);
/* Decodes a sample's block, with the same errors, and computes its periods. */
int perfx_sample_read_reader__add_sample(struct perfx_sample_read_reader *reader,
					 const struct perfx_sample_read_event *event,
					 const void *record,
					 const struct perfx_sample_read_origin *origin,
					 struct perfx_sample_read_block *block);
/* Turns a copy of the last sample into the portable form. */
void perfx_sample_read_reader__make_portable(struct perfx_sample_read_reader *reader,
					     const struct perfx_sample_read_event *event,
					     void *copy);
/* @name is that of a thread that exits, or NULL. */
int perfx_sample_read_reader__note_task(struct perfx_sample_read_reader *reader,
					enum perfx_sample_read_task what, __u32 pid, __u32 tid,
					__u64 time, const char *name);
int perfx_sample_read_reader__add_period(struct perfx_sample_read_reader *reader, size_t index,
					 __u64 period);
/* Takes any EVENT_UPDATE record. -EINVAL if it is a total that is damaged or has an unknown id. */
int perfx_sample_read_reader__note_total(struct perfx_sample_read_reader *reader,
					 const void *record);
/*
 * Fills in the counts for @coverage->index, and sets shared_rings in @facts if the
 * total says so. Returns whether the recording has a total for that event.
 */
bool perfx_sample_read_reader__coverage(const struct perfx_sample_read_reader *reader,
					struct perfx_sample_read_coverage *coverage,
					struct perfx_sample_read_coverage_facts *facts);
int perfx_sample_read_reader__keep_unsampled(struct perfx_sample_read_reader *reader);
/* Takes a READ record for the event with this @id. Its errors are those of decode(). */
int perfx_sample_read_reader__note_final_count(struct perfx_sample_read_reader *reader,
					       const struct perfx_sample_read_event *event,
					       const void *record, __u64 id);
/* The table of each thread's unsampled rest of @events. Empty if no thread has final counts. */
const char *perfx_sample_read_reader__unsampled(const struct perfx_sample_read_reader *reader,
						const struct perfx_sample_read_coverage *events,
						size_t nr);
/* Says why the totals may be inexact, given that @lost records were lost. NULL if they are not. */
const char *perfx_sample_read_reader__warning(struct perfx_sample_read_reader *reader, __u64 lost);

/*
 * The writer. The order of its calls is:
 *
 * 1. new(), then add_event() for each event.
 * 2. For each pass over a ring buffer: begin(), read the buffer's head, drain().
 *    Different threads may do this for different buffers at once.
 * 3. split() between two output files, while no buffer is being drained.
 * 4. periods(), then delete().
 */
struct perfx_sample_read_writer;

/* The unread part of a ring buffer's data area. */
struct perfx_sample_read_ring {
	const void *data;
	__u64 size;		/* a power of two */
	__u64 start;
	__u64 end;
	bool backward;		/* the newest record comes first */
};

typedef int perfx_sample_read_sink(void *context, void *records, size_t size);

/* With @portable, values become sums for each id; without, they stay each thread's own. */
struct perfx_sample_read_writer *perfx_sample_read_writer__new(size_t buffers, bool portable);
void perfx_sample_read_writer__delete(struct perfx_sample_read_writer *writer);
/*
 * -EINVAL as for the reader, if inherited values come without a stream id, and if
 * the events' samples do not all have their id at the same place.
 */
int perfx_sample_read_writer__add_event(struct perfx_sample_read_writer *writer,
					const struct perfx_sample_read_event *event,
					const __u64 *ids, size_t nr);
void perfx_sample_read_writer__begin(struct perfx_sample_read_writer *writer, size_t buffer);
/*
 * Gives @sink whole records, oldest first. @garbled gets the number of bytes that
 * were not valid records. -EIO if @sink returns a negative number.
 */
int perfx_sample_read_writer__drain(struct perfx_sample_read_writer *writer, size_t buffer,
				    const struct perfx_sample_read_ring *ring,
				    perfx_sample_read_sink *sink, void *context, __u64 *garbled);
/* Starts a new file, whose values leave out what was written so far. */
int perfx_sample_read_writer__split(struct perfx_sample_read_writer *writer);
/* The sum of the periods for these ids, in all files. */
int perfx_sample_read_writer__periods(const struct perfx_sample_read_writer *writer,
				      const __u64 *ids, size_t nr, __u64 *sum);

/*
 * Ring buffers that hold only the final counts of threads; see record/exit_rings.hpp.
 * The order of their calls is:
 *
 * 1. new(). poll_fd() becomes readable when a ring is half full.
 * 2. Once the events are open and mapped: add_event() for each event, add_group()
 *    for each group on each CPU and thread, and map().
 * 3. collect(), from any thread; collect_losses() and write(), from one.
 * 4. delete().
 *
 * new(), add_group() and map() fail with the system's error.
 */
struct perfx_sample_read_exits;

/* An open group, or an event on its own. Only the event @last_fd has inherit_stat. */
struct perfx_sample_read_group {
	int leader_fd;
	__u64 leader_id;
	int tid;
	int cpu;
	bool use_clockid;
	int clockid;
	/* A last member that takes no samples and reads its group, or -1 to have a dummy added. */
	int last_fd;
	struct perfx_sample_read_event last;
};

struct perfx_sample_read_exits *perfx_sample_read_exits__new(void);
void perfx_sample_read_exits__delete(struct perfx_sample_read_exits *exits);
int perfx_sample_read_exits__poll_fd(const struct perfx_sample_read_exits *exits);
int perfx_sample_read_exits__add_event(struct perfx_sample_read_exits *exits,
				       const struct perfx_sample_read_event *event,
				       const __u64 *ids, size_t nr);
int perfx_sample_read_exits__add_group(struct perfx_sample_read_exits *exits,
				       const struct perfx_sample_read_group *group);
/* Each ring gets up to @pages pages. */
int perfx_sample_read_exits__map(struct perfx_sample_read_exits *exits, size_t pages);
/* Empties the rings into memory. -EIO or -EINVAL if one holds a bad record. */
int perfx_sample_read_exits__collect(struct perfx_sample_read_exits *exits);
/* Adds a LOST record for each ring that has been full since. @lost gets the number of records. */
int perfx_sample_read_exits__collect_losses(struct perfx_sample_read_exits *exits, __u64 *lost);
/* Gives @sink the collected records, if any. -EIO if it returns a negative number. */
int perfx_sample_read_exits__write(struct perfx_sample_read_exits *exits,
				   perfx_sample_read_sink *sink, void *context);

/* Reads what the open event @fd has counted and lost in all threads. Returns whether it could. */
bool perfx_sample_read_read_count(int fd, __u64 read_format, struct perfx_sample_read_count *count);

#define PERFX_SAMPLE_READ_TOTAL_WORDS 6

void perfx_sample_read_encode_total(const struct perfx_sample_read_total *total,
				    __u64 record[PERFX_SAMPLE_READ_TOTAL_WORDS]);
/* Returns 1 if @record is a total, and 0 if it is any other. -EINVAL if it is a damaged one. */
int perfx_sample_read_decode_total(const void *record, struct perfx_sample_read_total *total);

/*
 * Text for the user; see report/. What these functions and unsampled() return is
 * valid until this thread's next call of one of them.
 */
const char *perfx_sample_read_coverage_summary(const struct perfx_sample_read_coverage *events,
					       size_t nr);
const char *perfx_sample_read_coverage_details(const struct perfx_sample_read_coverage *events,
					       size_t nr);
const char *perfx_sample_read_coverage_advice(const struct perfx_sample_read_coverage *events,
					      size_t nr,
					      const struct perfx_sample_read_coverage_facts *facts);

/* An event of a group, and its period in one sample. */
struct perfx_sample_read_member {
	const char *name;
	__u32 type;
	__u64 config;
	/* A bit each for exclude_user, _kernel, _hv, _idle and _host. */
	unsigned int excluded;
	__u64 period;
};

/* Each line ends with a newline. */
const char *perfx_sample_read_metrics(const struct perfx_sample_read_member *group, size_t nr);
const char *perfx_sample_read_format_ratio(double ratio);

/*
 * The list of required capabilities that follows a PERFILE3 header. To read one,
 * pass its head to caps_size(), read the rest, and pass it all to check_caps().
 */
#define PERFX_SAMPLE_READ_CAPS_HEAD 8
#define PERFX_SAMPLE_READ_CAPS_MAX 4096

/* Writes the list for raw values, and returns its size. */
int perfx_sample_read_write_caps(char list[PERFX_SAMPLE_READ_CAPS_MAX]);
/* Returns the size of the list that starts with @head. -EINVAL if no list has that size. */
int perfx_sample_read_caps_size(const char head[PERFX_SAMPLE_READ_CAPS_HEAD], bool swapped);
/* -EINVAL if the list is damaged or names a capability that this version lacks. */
int perfx_sample_read_check_caps(const char *list, size_t size, bool swapped);

/* These probe the running kernel; see record/kernel.hpp. A probe that cannot run returns false. */
bool perfx_sample_read_kernel_refuses_inherit(void);
bool perfx_sample_read_kernel_mixes_counts(void);
bool perfx_sample_read_kernel_omits_counts(void);
bool perfx_sample_read_kernel_shares_rings(void);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_SAMPLE_READ_H */
