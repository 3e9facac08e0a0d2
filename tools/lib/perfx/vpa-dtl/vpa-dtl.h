/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The dispatch trace log of a shared-processor POWER partition, as the vpa_dtl
 * PMU records it. A trace reads its own bytes from the file; the caller tells it
 * what the other records say, in time order, and looks up names for it.
 *
 * Functions that return int give 0, the non-zero result of a callback, or a
 * negative errno whose cause is in vpa_dtl_trace__error(). Times are in ns.
 */
#ifndef PERFX_VPA_DTL_H
#define PERFX_VPA_DTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VPA_DTL_ENTRY_SIZE 48
/* The largest NR_CPUS of powerpc. */
#define VPA_DTL_MAX_CPUS 8192
#define VPA_DTL_MAX_TOP 100000
#define VPA_DTL_MIN_WIDTH 600
#define VPA_DTL_MAX_WIDTH 20000

/* Where the records of a perf.data file or a spooled pipe are. */
struct vpa_dtl_file {
	int fd;
	uint64_t begin;
	/* As the header has it: the file may be shorter. 0 if the header does not say. */
	uint64_t end;
	/* Written in the other byte order. */
	bool swapped;
	/* The records' times come from another clock than the entries' (perf record -k). */
	bool other_clock;
	/* How many bytes before the end of a PERF_RECORD_AUX these begin; 0 if it has none. */
	uint16_t time_from_end;
	uint16_t cpu_from_end;
	/* Features that follow the records are missing; among them, tracepoint formats. */
	bool features_cut;
	bool formats_cut;
};

/* Either may be -1, for unknown. The idle task is 0. */
struct vpa_dtl_task {
	int32_t pid;
	int32_t tid;
};

struct vpa_dtl_sample {
	uint64_t time;
	uint64_t ip;
	struct vpa_dtl_task task;
	uint32_t cpu;
	bool user_mode;
	/* VPA_DTL_ENTRY_SIZE bytes, big-endian, valid during the callback. */
	const uint8_t *entry;
};

/* Either name may be NULL. With a symbol, [start, end) are its addresses. */
struct vpa_dtl_place {
	const char *symbol;
	const char *object;
	uint64_t start;
	uint64_t end;
};

/* What only the caller knows, as of the latest record that it has handled. */
struct vpa_dtl_host {
	void *context;
	bool (*is_mapped)(void *context, struct vpa_dtl_task task, uint64_t ip);
	const char *(*comm)(void *context, struct vpa_dtl_task task);
	struct vpa_dtl_place (*locate)(void *context, struct vpa_dtl_task task, uint64_t ip,
				       bool user_mode);
	int (*deliver)(void *context, const struct vpa_dtl_sample *sample);
};

enum vpa_dtl_evidence {
	/* The other records cannot be put in order with the entries. */
	VPA_DTL_EVIDENCE_NONE,
	/* Some records show who was running, but not who ran in between. */
	VPA_DTL_EVIDENCE_SIGHTINGS,
	VPA_DTL_EVIDENCE_SWITCHES,
};

enum vpa_dtl_output {
	/* Through the host's deliver(), in time order. */
	VPA_DTL_OUTPUT_SAMPLES,
	/* Through vpa_dtl_trace__dump(). */
	VPA_DTL_OUTPUT_DUMP,
	VPA_DTL_OUTPUT_SUMMARY,
	VPA_DTL_OUTPUT_SUMMARY_JSON,
	VPA_DTL_OUTPUT_TIMELINE_SVG,
	VPA_DTL_OUTPUT_TIMELINE_JSON,
};

/* Both ends are included. An end of 0 is open. */
struct vpa_dtl_interval {
	uint64_t start;
	uint64_t end;
};

struct vpa_dtl_request {
	enum vpa_dtl_output output;
	FILE *out;
	enum vpa_dtl_evidence evidence;
	/* The event's config: which kinds of dispatch were logged. */
	uint64_t logged;
	/* VPA_DTL_MAX_CPUS flags, or NULL for all CPUs. */
	const bool *cpus;
	/* For summaries and timelines. None means all of the trace. */
	const struct vpa_dtl_interval *intervals;
	size_t nr_intervals;
	/* The length of a summary's lists; the width of a timeline in pixels. */
	unsigned int top;
	unsigned int width;
};

/* One PERF_RECORD_AUX: the driver copied the new entries of one CPU. */
struct vpa_dtl_poll {
	uint64_t time;
	uint64_t offset;
	uint64_t size;
	struct vpa_dtl_task task;
	uint32_t cpu;
};

struct vpa_dtl_trace;

/* Whether the first records announce a dispatch trace. Cheap, for any file. */
bool vpa_dtl_file__has_trace(const struct vpa_dtl_file *file);

/* Finds the trace's pieces, through a descriptor of its own. NULL, with errno, on failure. */
struct vpa_dtl_trace *vpa_dtl_trace__open(const struct vpa_dtl_file *file);
void vpa_dtl_trace__close(struct vpa_dtl_trace *trace);

/* Whether the records are cut short or damaged. If so, those before *@sound_end are whole. */
bool vpa_dtl_trace__is_broken(const struct vpa_dtl_trace *trace, uint64_t *sound_end);

/* Makes @range, the times of the other records or zeros, include every entry. */
int vpa_dtl_trace__widen(struct vpa_dtl_trace *trace, struct vpa_dtl_interval *range);

/* Must precede the calls up to vpa_dtl_trace__finish(). May be called again, to start over. */
int vpa_dtl_trace__start(struct vpa_dtl_trace *trace, const struct vpa_dtl_host *host,
			 const struct vpa_dtl_request *request);

/* In the order of the file, which may be ahead of time order. */
int vpa_dtl_trace__poll(struct vpa_dtl_trace *trace, const struct vpa_dtl_poll *poll);

/* PERF_RECORD_FINISHED_ROUND. @first_queued: the earliest record not yet told; 0 if none. */
int vpa_dtl_trace__end_round(struct vpa_dtl_trace *trace, uint64_t first_queued);

/* In the order of the file, while some CPU has had no record: @task was there before one. */
bool vpa_dtl_trace__has_unseen_cpus(const struct vpa_dtl_trace *trace);
void vpa_dtl_trace__foresee_task(struct vpa_dtl_trace *trace, uint32_t cpu,
				 struct vpa_dtl_task task);

/* Handles the entries up to and including @time. */
int vpa_dtl_trace__advance(struct vpa_dtl_trace *trace, uint64_t time);

/* @task has been on @cpu since @time. */
void vpa_dtl_trace__saw_task(struct vpa_dtl_trace *trace, uint32_t cpu, uint64_t time,
			     struct vpa_dtl_task task);

/* The host's answers about tasks and user addresses, or about the kernel's, may change. */
void vpa_dtl_trace__forget_names(struct vpa_dtl_trace *trace, bool kernel);

/* Prints what one PERF_RECORD_AUXTRACE holds. */
int vpa_dtl_trace__dump(struct vpa_dtl_trace *trace, uint32_t cpu, uint64_t offset, uint64_t size);

/* Handles the remaining entries and completes the output. @gave_up: records were left unread. */
int vpa_dtl_trace__finish(struct vpa_dtl_trace *trace, bool gave_up);

/* One message about all that was skipped, lost or assumed so far; NULL if there is nothing. */
const char *vpa_dtl_trace__warning(struct vpa_dtl_trace *trace);
/* NULL unless the last failure was the trace's own. */
const char *vpa_dtl_trace__error(const struct vpa_dtl_trace *trace);

/* Prints every field, with no newline, if @size bytes hold an entry. Returns the length. */
int vpa_dtl_entry__fprintf(const void *entry, size_t size, FILE *out);

/* Sets the flags, of VPA_DTL_MAX_CPUS, that a list such as "0,4-7" names. False if it is none. */
bool vpa_dtl_cpus__parse(const char *list, bool *cpus);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_VPA_DTL_H */
