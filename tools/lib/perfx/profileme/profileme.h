/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Alpha's ProfileMe for perf: events, memory profiles, throttling and the report.
 *
 * Failures follow perfx/base/error.h. Any function that returns int, or a
 * pointer to be freed or deleted, can fail for lack of memory. Other errors are
 * named at each function. Functions without "__" may be called in any order.
 */
#ifndef PERFX_PROFILEME_H
#define PERFX_PROFILEME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "perfx/base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* Events. The caller has checked that they are an Alpha's. */

bool perfx_profileme_is_event(const struct perf_event_attr *attr);

/* Turns a ProfileMe event into the raw event that samples the same with varying periods. */
void perfx_profileme_randomize(struct perf_event_attr *attr);

/* The samples per second of perf profileme record, given kernel.perf_event_max_sample_rate. */
int perfx_profileme_choose_frequency(int max_sample_rate);

/*
 * Says why the driver refused the last of @count members of a group with
 * @error, and what to use instead. NULL if none of its rules gives that error.
 */
const char *perfx_profileme_explain_refusal(const struct perf_event_attr *const *group,
					    size_t count, int error);

/* Decoding */

/* Prints a sample's raw record for -D. */
void perfx_profileme_dump(FILE *out, const void *raw, size_t size);

/* Writes the instruction in @word as objdump does, without a symbol. */
void perfx_profileme_disassemble(const unsigned char word[4], uint64_t address, char *text,
				 size_t size);

/* perf report's memory mode */

/* Whether a --sort or --fields list, which may be NULL, names a key of memory mode. */
bool perfx_profileme_has_memory_key(const char *keys);

/* The sort keys of memory mode where the user names none. */
const char *perfx_profileme_default_memory_columns(const struct perf_event_attr *attr);

/* Returns a copy of @keys with "op" and "tlb" after its "mem", to be freed. */
char *perfx_profileme_add_memory_columns(const char *keys);

/* Whether a ProfileMe event's samples count by their weights. If not, each counts as 1. */
bool perfx_profileme_is_weighted(const struct perf_event_attr *attr);

/* The total that Overhead is a share of, and the parts of it that loads and stores hold. */
struct perfx_profileme_memory_costs {
	uint64_t total, loads, stores;
};

/* Returns the notes on an event's memory profile, with @prefix before each, to be freed. */
char *perfx_profileme_describe_memory(const struct perf_event_attr *attr,
				      const struct perfx_profileme_memory_costs *costs,
				      const char *prefix);

const char *perfx_profileme_explain_no_data_sources(bool alpha);
const char *perfx_profileme_explain_no_c2c(void);

/* --by-time: a sample stands for its period times its retire delay, in cycles. */

/* Whether an Alpha's event is one whose samples are easily taken for time. */
bool perfx_profileme_time_applies(const struct perf_event_attr *attr);
/* The line that says that they are not. */
const char *perfx_profileme_time_hint(void);
/* Why a recording without such an event cannot be shown by time. */
const char *perfx_profileme_time_explain_no_event(void);

/* -EINVAL if such an event's samples cannot be weighed or, with @to_file, written so. */
int perfx_profileme_time_check(const char *name, const struct perf_event_attr *attr, bool to_file);

/* What one event's samples leave to the next ones. It starts as zeros. */
struct perfx_profileme_time {
	uint64_t handler_cycles;
	double copies;
};

/*
 * The cycles that a sample stands for. Those of the DTB miss handler, whose samples
 * have no exact IP, are held back and added to the next sample of a miss.
 */
uint64_t perfx_profileme_time__of(struct perfx_profileme_time *time,
				  const struct perf_event_attr *attr, const void *raw, size_t size,
				  uint64_t period, uint64_t data_src);

/* Among how many copies to divide @cycles, for readers that count samples and ignore periods. */
uint64_t perfx_profileme_time__copies(struct perfx_profileme_time *time,
				      const struct perf_event_attr *attr, uint64_t cycles);

/* Replaces the record of a sample whose period is now time, so that nothing weighs it again. */
void perfx_profileme_time_mark(void *raw, size_t size);
bool perfx_profileme_time_is_marked(const void *raw, size_t size);

/*
 * Throttling: an estimate of the samples that it has cost.
 * The order of calls is __new, __add for each record in time order, __describe, __delete.
 */

struct perfx_profileme_throttling;

struct perfx_profileme_throttling_record {
	/* PERF_RECORD_SAMPLE, PERF_RECORD_THROTTLE or PERF_RECORD_UNTHROTTLE. */
	uint32_t type;
	/* The event's number in the recording. */
	uint32_t event;
	/* The CPU if the records name it, or else the thread. */
	uint32_t source;
	/* In nanoseconds; UINT64_MAX if the record has none. */
	uint64_t time;
};

struct perfx_profileme_throttling *perfx_profileme_throttling__new(void);
void perfx_profileme_throttling__delete(struct perfx_profileme_throttling *throttling);
int perfx_profileme_throttling__add(struct perfx_profileme_throttling *throttling,
				    const struct perfx_profileme_throttling_record *record);

/*
 * Returns the cost and the remedy, with @separator between sentences. The text
 * is valid until the next call. NULL if nothing was throttled, or without memory.
 */
const char *perfx_profileme_throttling__describe(struct perfx_profileme_throttling *throttling,
						 const char *separator);

/*
 * perf profileme report and diff.
 * The order of calls is __new, __add_event for each event before its first __add_sample,
 * __print or __print_diff, __delete. __check may be called once all events are added.
 */

struct perfx_profileme_report;

struct perfx_profileme_options {
	bool by_instruction;
	bool json;
	/* The options as the user typed them, or NULL. */
	const char *symbols;
	const char *sort;
	const char *top;
	const char *group_by;
	bool data;
};

struct perfx_profileme_code {
	/* Each is NULL if unknown. The report copies them. */
	const char *image;
	const char *symbol;
	/* The address that objdump shows. */
	uint64_t address;
	uint64_t symbol_offset;
	bool has_word;
	unsigned char word[4];
};

struct perfx_profileme_data {
	/* The mapping, by the kernel's name for it; NULL if there is none. */
	const char *mapping;
	/* NULL if the address is in no variable. The report copies both. */
	const char *symbol;
	/* The bounds of the variable in its file, or else of the mapping in memory. */
	uint64_t start, end;
};

struct perfx_profileme_sample {
	const void *raw;
	size_t raw_size;
	uint64_t period;
	/* As PERF_SAMPLE_ADDR, _DATA_SRC and _CALLCHAIN give them, or 0. */
	uint64_t addr;
	uint64_t data_src;
	const uint64_t *chain;
	size_t chain_length;
	int32_t pid, tid;
	/* May be NULL. */
	const char *comm;
	/* For the callbacks. */
	void *context;
};

/* The callbacks by which the report finds code and data. @sample is a sample's "context". */
struct perfx_profileme_code_ops {
	/* Returns the file that holds @pc, or NULL, and sets @offset to the place in it. */
	void *(*locate)(void *sample, uint64_t pc, bool kernel, uint64_t *offset);
	/* Describes the instruction that locate() has just found. */
	void (*describe)(void *sample, struct perfx_profileme_code *code);
	/* Returns the path of the source file, which the report frees, or NULL. */
	char *(*source)(void *file, uint64_t address, unsigned int *line);
	/*
	 * For inlined code, returns "path:line" of the call that is @depth levels out,
	 * from 0. The report frees it. NULL if there is none.
	 */
	char *(*inlined_at)(void *file, uint64_t address, unsigned int depth);
	void (*locate_data)(void *sample, uint64_t address, bool kernel,
			    struct perfx_profileme_data *data);
};

struct perfx_profileme_recording {
	const char *path;
	const char *arch;
	uint64_t lost;
	/* The text of perfx_profileme_throttling__describe(), or NULL. */
	const char *throttling;
	bool can_find_source;
	/* Whether only some tasks' samples were added. */
	bool tasks_chosen;
};

/* Fails for an unknown sort key or grouping, a "top" that is no number, or options at odds. */
struct perfx_profileme_report *
perfx_profileme_report__new(const struct perfx_profileme_options *options,
			    const struct perfx_profileme_code_ops *ops);
void perfx_profileme_report__delete(struct perfx_profileme_report *report);

/* Takes every event of the recording, of any kind. They are numbered from 0. */
int perfx_profileme_report__add_event(struct perfx_profileme_report *report, const char *name,
				      const struct perf_event_attr *attr, bool is_profileme);

/*
 * Ignores the samples of events other than ProfileMe's. -EINVAL if @event was
 * not added, or has a frequency and raw records but no periods.
 */
int perfx_profileme_report__add_sample(struct perfx_profileme_report *report, size_t event,
				       const struct perfx_profileme_sample *sample);

/* -EINVAL unless there is a ProfileMe event with raw records. */
int perfx_profileme_report__check(struct perfx_profileme_report *report,
				  const struct perfx_profileme_recording *recording);

/*
 * -EINVAL if __check would fail, no sample is readable, no function matches "symbols", or "data"
 * finds no address; nothing is printed then. The system's error if @out cannot be written.
 */
int perfx_profileme_report__print(struct perfx_profileme_report *report,
				  const struct perfx_profileme_recording *recording, FILE *out);

/*
 * Compares two reports, the older first, by the options of the second. Fails as
 * __print does, and with -EINVAL unless both have time and kept the same samples.
 */
int perfx_profileme_report__print_diff(struct perfx_profileme_report *const reports[2],
				       const struct perfx_profileme_recording recordings[2],
				       FILE *out);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_PROFILEME_H */
