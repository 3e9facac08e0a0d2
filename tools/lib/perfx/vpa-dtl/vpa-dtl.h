/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The dispatch trace log of a shared-processor POWER partition, as the vpa_dtl
 * PMU records it. A trace reads its own bytes from the file. The caller passes
 * on what the other records say, and looks up tasks and symbols for it.
 *
 * The order of the calls on a trace is:
 *
 *   1. __new() and __add_cpu(), then __recovery(), __extend_time_range() and
 *      __convert_times() at any time;
 *   2. __start();
 *   3. for the records in the order of the file, __set_initial_task(), __poll(),
 *      __end_round() and __dump(); and for the records in time order,
 *      __advance(), then __set_current_task(), __note_record(), __note_loss()
 *      and __invalidate_names();
 *   4. __finish(), then __warning();
 *   5. __delete(), or __start() for another pass.
 *
 * The copy of a pipe may still grow. The caller then adds to it and calls __grow()
 * whenever __lacks() says so, and reads no record beyond __recovery()'s valid_end.
 * There it calls __catch_up(), __release() and __wait(), and adds more. Such a
 * trace has one pass, which ends only after the pipe has.
 *
 * Failures are reported as perfx/base/error.h says. Every function that returns
 * int may fail with -ENOMEM, or with the errno of reading the recording or of
 * writing the output. Damage in the recording is no failure: see __warning().
 * __end_round(), __advance() and __finish() stop at a non-zero result of the
 * deliver() callback, and return it. They, __catch_up() and __wait() return
 * -ECANCELED once the output wants no more. After a failure, go on with step 5.
 *
 * Times are in ns.
 */
#ifndef PERFX_DTL_H
#define PERFX_DTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "../base/selection.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PERFX_DTL_ENTRY_SIZE 48
#define PERFX_DTL_MAX_TOP 100000
#define PERFX_DTL_MIN_INTERVAL_MS 1
#define PERFX_DTL_MAX_INTERVAL_MS 86400000

/* The private words of PERF_RECORD_AUXTRACE_INFO. Other versions of perf write one, as 0. */
enum perfx_dtl_info {
	PERFX_DTL_INFO_PMU_TYPE,
	/* One moment, as a timebase and in ns since the Epoch. */
	PERFX_DTL_INFO_TIMEBASE,
	PERFX_DTL_INFO_WALL_TIME,
	/* Not 0 if other records may come from times at which the trace was off: -D, --control. */
	PERFX_DTL_INFO_SWITCHED,
	PERFX_DTL_INFO_WORDS,
};

/* What the header says of a perf.data file, or of a pipe that has been copied to a file. */
struct perfx_dtl_file {
	int fd;
	/* The offsets of the records. The file may end earlier. @end is 0 if it is not known. */
	uint64_t begin;
	uint64_t end;
	/* The bitmap of the features whose sections follow the records. */
	uint64_t features;
	bool is_pipe;
	/* The file was written in the other byte order. */
	bool swapped;
	/* The records' times come from another clock than the entries' (perf record -k). */
	bool other_clock;
	bool has_tracepoints;
	/* How far before the end of a PERF_RECORD_AUX these fields begin; 0 if it lacks them. */
	uint16_t time_from_end;
	uint16_t cpu_from_end;
	/* The event's config, and the time from one poll to the next. */
	uint64_t event_config;
	uint64_t poll_period;
	/* For a pipe. Those of a file are read from it. */
	uint64_t info[PERFX_DTL_INFO_WORDS];
	/* The pipe has not ended yet. */
	bool is_growing;
};

/* What the caller must do to read a file that is cut short or damaged. All is 0 by default. */
struct perfx_dtl_recovery {
	/* If @is_needed, the caller must read no record at or beyond @valid_end. */
	bool is_needed;
	uint64_t valid_end;
	/* The bitmap of the features that cannot be read. */
	uint64_t lost_features;
	/* The number of CPUs is lost, so any CPU must be accepted. */
	bool assume_max_cpus;
	/* Unless it is 0, the size of the buffer for decompression, whose own is lost. */
	uint32_t comp_mmap_len;
	/* The formats of the tracepoints are lost, so their samples must be skipped. */
	bool skip_tracepoints;
};

/* An id is -1 if it is not known. The idle task is 0. */
struct perfx_dtl_task {
	int32_t pid;
	int32_t tid;
};

struct perfx_dtl_sample {
	uint64_t time;
	uint64_t ip;
	struct perfx_dtl_task task;
	uint32_t cpu;
	bool user_mode;
	/* PERFX_DTL_ENTRY_SIZE bytes, big-endian, valid during the callback. */
	const uint8_t *entry;
};

/* Either name may be NULL. If there is a symbol, [start, end) are its addresses. */
struct perfx_dtl_symbol {
	const char *symbol;
	const char *object;
	uint64_t start;
	uint64_t end;
};

/* The lookups answer as of the latest record that the caller has handled. */
struct perfx_dtl_callbacks {
	void *context;
	bool (*is_mapped)(void *context, struct perfx_dtl_task task, uint64_t ip);
	const char *(*comm)(void *context, struct perfx_dtl_task task);
	struct perfx_dtl_symbol (*locate)(void *context, struct perfx_dtl_task task, uint64_t ip,
					  bool user_mode);
	int (*deliver)(void *context, const struct perfx_dtl_sample *sample);
};

/* How well the other records show which task was running on a CPU. */
enum perfx_dtl_tracking {
	/* The other records cannot be put in order with the entries. */
	PERFX_DTL_TRACKING_NONE,
	/* Each record names the task of its moment, but others may have run in between. */
	PERFX_DTL_TRACKING_SAMPLED,
	/* Every context switch is recorded. */
	PERFX_DTL_TRACKING_SWITCHES,
};

enum perfx_dtl_output {
	/* The entries go to the deliver() callback, in time order. */
	PERFX_DTL_OUTPUT_SAMPLES,
	/* The entries are printed by perfx_dtl_trace__dump(). */
	PERFX_DTL_OUTPUT_DUMP,
	PERFX_DTL_OUTPUT_SUMMARY,
	PERFX_DTL_OUTPUT_SUMMARY_JSON,
	PERFX_DTL_OUTPUT_TIMELINE_SVG,
	PERFX_DTL_OUTPUT_TIMELINE_JSON,
	/* A line for each interval. */
	PERFX_DTL_OUTPUT_INTERVALS,
	PERFX_DTL_OUTPUT_INTERVALS_JSON,
	/* A table for each interval, on standard output. */
	PERFX_DTL_OUTPUT_TOP,
	/* Prometheus text, after each interval or else once. */
	PERFX_DTL_OUTPUT_EXPORT,
	/* The summary is added to a comparison. */
	PERFX_DTL_OUTPUT_DIFF,
	/* The entries are drawn on the request's timeline, which must be started next. */
	PERFX_DTL_OUTPUT_TIMELINE,
};

struct perfx_dtl_diff;
struct perfx_timeline;

/* How stolen time is selected, grouped and shown. All may be 0. */
struct perfx_dtl_view {
	/* Only the time stolen from tasks that have one of these names, and one of these pids. */
	const char *comms;
	const char *pids;
	/* The machine that made the recording, and the threads that each of its cores has. */
	const char *host;
	unsigned int threads_per_core;
	bool per_core;
	/* A summary's lists are by "preempted" or "stolen". For top, this is a column. */
	const char *sort;
	unsigned int interval_ms;
	/* The pass ends after this many intervals. */
	unsigned int count;
	/* Unless @exceeded is NULL, it is set if more than this percentage was stolen. */
	double threshold;
	bool *exceeded;
	/* perf has started the recorder itself, so a silent pipe means that nothing is logged. */
	bool own_recorder;
	/* top prints plain lines even at a terminal, and reverses the order. */
	bool stdio;
	bool reverse;
	/* The file that each export replaces, in place of standard output. */
	const char *export_path;
	struct perfx_dtl_diff *diff;
};

/* @siblings has the CPU list of each core, one string after another. Returns 0 if unknown. */
unsigned int perfx_dtl_threads_per_core(const char *siblings, int nr_cores, int nr_cpus);

/* Both ends are included. An end of 0 is open. */
struct perfx_dtl_interval {
	uint64_t start;
	uint64_t end;
};

struct perfx_dtl_request {
	enum perfx_dtl_output output;
	FILE *out;
	enum perfx_dtl_tracking tracking;
	/* The event's config, which says what kinds of dispatch were logged. */
	uint64_t event_config;
	/* PERFX_MAX_CPUS flags, or NULL for all CPUs. */
	const bool *cpus;
	/* The times that a summary or a timeline covers. With none, it covers the whole trace. */
	const struct perfx_dtl_interval *intervals;
	size_t nr_intervals;
	/* The length of a summary's lists, and the width of a timeline in pixels. */
	unsigned int top;
	unsigned int width;
	struct perfx_dtl_view view;
	struct perfx_timeline *timeline;
};

/* One PERF_RECORD_AUX: the driver copied the new entries of one CPU. */
struct perfx_dtl_poll {
	uint64_t time;
	uint64_t offset;
	uint64_t size;
	struct perfx_dtl_task task;
	uint32_t cpu;
};

struct perfx_dtl_trace;

/* Whether the first records announce a dispatch trace. It is false if they cannot be read. */
bool perfx_dtl_file__has_trace(const struct perfx_dtl_file *file);

/* Finds the trace in the file, and duplicates its descriptor. Fails if it cannot be read. */
struct perfx_dtl_trace *perfx_dtl_trace__new(const struct perfx_dtl_file *file);
void perfx_dtl_trace__delete(struct perfx_dtl_trace *trace);

const struct perfx_dtl_recovery *perfx_dtl_trace__recovery(const struct perfx_dtl_trace *trace);

/* The event was open on @cpu, which therefore counts even if it has logged nothing. */
int perfx_dtl_trace__add_cpu(struct perfx_dtl_trace *trace, uint32_t cpu);

/* One moment on perf's clock and in ns since the Epoch. False if the recording does not tell. */
bool perfx_dtl_trace__wall_clock(const struct perfx_dtl_trace *trace, uint64_t *time,
				 uint64_t *wall_time);

/*
 * Returns the argument of --time with each time of day in it turned into seconds. The
 * text is valid until the next call. Fails if one is malformed, or without a wall clock.
 */
const char *perfx_dtl_trace__convert_times(struct perfx_dtl_trace *trace, const char *times);

/* Extends @range, which holds the times of the other records or zeros, to the whole trace. */
int perfx_dtl_trace__extend_time_range(struct perfx_dtl_trace *trace,
				       struct perfx_dtl_interval *range);

/* Begins a pass. Fails with -EINVAL if a timeline has several intervals, or nothing to draw. */
int perfx_dtl_trace__start(struct perfx_dtl_trace *trace,
			   const struct perfx_dtl_callbacks *callbacks,
			   const struct perfx_dtl_request *request);

/*
 * @task was running on @cpu just before a record. Only the first call for a CPU
 * counts, so the calls can stop once no CPU needs an initial task.
 */
void perfx_dtl_trace__set_initial_task(struct perfx_dtl_trace *trace, uint32_t cpu,
				       struct perfx_dtl_task task);
bool perfx_dtl_trace__needs_initial_tasks(const struct perfx_dtl_trace *trace);

int perfx_dtl_trace__poll(struct perfx_dtl_trace *trace, const struct perfx_dtl_poll *poll);

/* A round has ended. @first_queued is the time of the earliest record still queued, or 0. */
int perfx_dtl_trace__end_round(struct perfx_dtl_trace *trace, uint64_t first_queued);

/* Prints what one PERF_RECORD_AUXTRACE holds, if the output is a dump. */
int perfx_dtl_trace__dump(struct perfx_dtl_trace *trace, uint32_t cpu, uint64_t offset,
			  uint64_t size);

/* Handles the entries up to and including @time. */
int perfx_dtl_trace__advance(struct perfx_dtl_trace *trace, uint64_t time);

/* @task has been running on @cpu since @time. */
void perfx_dtl_trace__set_current_task(struct perfx_dtl_trace *trace, uint32_t cpu, uint64_t time,
				       struct perfx_dtl_task task);

/* Another record has this time. If @after_start, the events had been enabled by then. */
void perfx_dtl_trace__note_record(struct perfx_dtl_trace *trace, uint64_t time, bool after_start);

/* The kernel has lost records, which may have told of other tasks. */
void perfx_dtl_trace__note_loss(struct perfx_dtl_trace *trace);

/* Drops the cached lookups of kernel addresses, or else those of tasks and user addresses. */
void perfx_dtl_trace__invalidate_names(struct perfx_dtl_trace *trace, bool kernel);

/* Handles the remaining entries and completes the output. If @aborted, records were left unread. */
int perfx_dtl_trace__finish(struct perfx_dtl_trace *trace, bool aborted);

/*
 * Whether more of the pipe is needed before __advance() to @time. A @time of 0 asks
 * whether it is needed before a pass can start, and UINT64_MAX whether it has not ended.
 */
bool perfx_dtl_trace__lacks(const struct perfx_dtl_trace *trace, uint64_t time);

/* The copy of the pipe has grown, or is complete. */
int perfx_dtl_trace__grow(struct perfx_dtl_trace *trace, bool ended);

/* All valid records have been read: handles the entries that nothing still to come precedes. */
int perfx_dtl_trace__catch_up(struct perfx_dtl_trace *trace, uint64_t first_queued);

/* The caller has read up to @offset. Returns the offset before which nothing is needed any more. */
uint64_t perfx_dtl_trace__release(struct perfx_dtl_trace *trace, uint64_t offset);

/* Keeps the output going until @fd can be read. May return sooner. */
int perfx_dtl_trace__wait(struct perfx_dtl_trace *trace, int fd);

/* One message about all that was skipped, lost or assumed so far, or NULL if nothing was. */
const char *perfx_dtl_trace__warning(struct perfx_dtl_trace *trace);

/* Checks what can be checked without a recording. Fails with -EINVAL. */
int perfx_dtl_request__check(const struct perfx_dtl_request *request);

/* A comparison takes two passes with PERFX_DTL_OUTPUT_DIFF, over the old trace and the new. */
struct perfx_dtl_diff *perfx_dtl_diff__new(const char *old_name, const char *new_name);
void perfx_dtl_diff__delete(struct perfx_dtl_diff *diff);
/* Lists have @top rows. Fails with -EINVAL if either summary covers no time. */
int perfx_dtl_diff__fprintf(const struct perfx_dtl_diff *diff, unsigned int top, bool json,
			    FILE *out);

/* Prints every field, with no newline. Returns the length, or 0 if @size bytes hold no entry. */
int perfx_dtl_entry__fprintf(const void *entry, size_t size, FILE *out);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_DTL_H */
