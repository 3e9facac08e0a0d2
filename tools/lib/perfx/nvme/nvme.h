/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fields of NVMe log pages as perf events.
 *
 * A session holds the drives and events of one perf command, and is used from
 * one thread. Its functions are called in this order:
 *
 *   __new()
 *   __parse_event(), __parse_metrics(); or __prepare_list(), then the other __list functions
 *   __set_interval()
 *   for each run:
 *     __add() for each event, __open(), __take_open_result() for each event
 *     __start(); or __set_enabled() for each event and __apply_enabled(), at will
 *     for each interval: __sample(), then __total() for each event
 *     __finish(), __sample(), then __total() or __summary() for each event
 *   __remove() for each event, __delete()
 *
 * perf record makes one run. It calls __record() after each __add(), and
 * __take_readings() in place of __sample() and __finish().
 *
 * Failures are reported as perfx/base/error.h describes, and any function that
 * returns int can fail with -ENOMEM. A callback's nonzero result ends the call,
 * which returns it. Strings given to a callback are valid until it returns.
 */
#ifndef PERFX_NVME_H
#define PERFX_NVME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include "../base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

struct perfx_nvme_session;

/* A warning reports a failure. Any other message explains a row that has no number. */
typedef void (*perfx_nvme_message_fn)(bool warning, const char *text);

/* Does no I/O. Returns NULL if out of memory. */
struct perfx_nvme_session *perfx_nvme_session__new(const char *sysfs, perfx_nvme_message_fn print);
void perfx_nvme_session__delete(struct perfx_nvme_session *session);

/* An event, as perf_event_attr encodes it. */
struct perfx_nvme_attr {
	unsigned int drive;	/* The N of nvmeN. */
	uint64_t config;	/* The field. */
	uint64_t config1;	/* nsid=, endgid= and lifetime. */
	uint64_t config2;	/* The metric to print beside it, or 0. */
};

/* Parsing */

struct perfx_nvme_term {
	const char *name;
	const char *text;	/* Or NULL. */
	bool has_number;
	uint64_t number;
};

struct perfx_nvme_row {
	struct perfx_nvme_attr attr;
	const char *label;	/* NULL keeps the name that the user typed. */
	const char *metric_id;	/* Or NULL. */
	const char *unit;
	double scale;
	int cpu;		/* Or -1. */
	unsigned int interval_ms; /* Or 0. */
};

typedef int (*perfx_nvme_row_fn)(void *context, const struct perfx_nvme_row *row);

/* perfx_last_error() with the details of a parse error. It is valid until the next failure. */
struct perfx_nvme_error {
	const char *message;
	const char *help;	/* Or NULL. */
	int term;		/* The index of the term at fault, or -1. */
};

struct perfx_nvme_error perfx_nvme_last_parse_error(void);

/*
 * Calls @add for each drive that the event @head/@terms/ names, and for each
 * event if that is a glob, in which case it probes the drives for their logs.
 * -ENOENT: this is no NVMe event. No drive was looked for, and there is no message.
 * -EINVAL: a term is wrong, no drive matches, or perf was built without libnvme.
 * -EAGAIN: a drive's thread cannot be started.
 */
int perfx_nvme_session__parse_event(struct perfx_nvme_session *session, const char *head,
				    const struct perfx_nvme_term *terms, size_t nr_terms,
				    perfx_nvme_row_fn add, void *context);

/*
 * Calls @add for the rows of the NVMe metrics in the comma-separated @list, and
 * removes those metrics from it. It may probe drives for their logs.
 * -EINVAL: a metric or drive is unknown, no drive has the logs, or there is no libnvme.
 * -EAGAIN: a drive's thread cannot be started.
 */
int perfx_nvme_session__parse_metrics(struct perfx_nvme_session *session, char *list,
				      perfx_nvme_row_fn add, void *context);

/* Listing */

struct perfx_nvme_listing {
	const char *name;
	const char *owner;	/* An event's PMU, or a metric's group. */
	const char *description;
	const char *long_description;
	const char *scale_unit;
	const char *encoding;	/* Of a metric, its expression. */
	bool deprecated;
};

typedef int (*perfx_nvme_listing_fn)(void *context, const struct perfx_nvme_listing *listing);
typedef int (*perfx_nvme_drive_fn)(unsigned int drive, unsigned int nr_events);

/*
 * Finds what "perf list @words" may show of the PMUs that match @pmu_glob, which
 * may be NULL, and calls @found for each drive. It looks for drives only if a
 * word can match, and probes only for the logs of the events that do.
 * -EAGAIN: a drive's thread cannot be started.
 */
int perfx_nvme_session__prepare_list(struct perfx_nvme_session *session, const char *const *words,
				     size_t nr_words, const char *pmu_glob,
				     perfx_nvme_drive_fn found);

/* These give what __prepare_list() found. */
int perfx_nvme_session__list_events(struct perfx_nvme_session *session, unsigned int drive,
				    perfx_nvme_listing_fn print, void *context);
int perfx_nvme_session__list_metrics(struct perfx_nvme_session *session,
				     perfx_nvme_listing_fn print, void *context);

/* Whether "perf list @word" asks for one drive's events. */
bool perfx_nvme_is_drive_word(const char *word);

/*
 * Gives all events of the drive with this name.
 * -EINVAL: there is no such drive, or perf was built without libnvme.
 * -EAGAIN: the drive's thread cannot be started.
 */
int perfx_nvme_session__list_drive(struct perfx_nvme_session *session, const char *name,
				   perfx_nvme_listing_fn print, void *context);

/* Counting. The caller identifies each event by an address of its choice, the @key. */

struct perfx_nvme_count {
	uint64_t value;
	uint64_t nanoseconds;
};

/* The interval of perf stat -I, which limits the wait for a drive. */
void perfx_nvme_session__set_interval(struct perfx_nvme_session *session, unsigned int ms);

/*
 * Adds a disabled event, or resets it for another run. It sends the drive nothing.
 * -EINVAL: @attr encodes no event, or perf was built without libnvme.
 * -EAGAIN: the drive's thread cannot be started.
 */
int perfx_nvme_session__add(struct perfx_nvme_session *session, const void *key,
			    const struct perfx_nvme_attr *attr);

/* Returns whether that was the session's last event. */
bool perfx_nvme_session__remove(struct perfx_nvme_session *session, const void *key);

/* Reads a baseline for the events added. @only_nvme: the command counts no other events. */
int perfx_nvme_session__open(struct perfx_nvme_session *session, bool only_nvme);

/*
 * Returns the outcome of __open() for one event, once.
 * -ENOENT: the event has not been opened since the last call. There is no message.
 * -EOPNOTSUPP: this event cannot be counted, but the command can go on.
 * -EACCES: the drive's logs may not be read, or libnvme cannot be loaded.
 * -ENODEV: the drive lacks the namespace or endurance group that was named.
 * -EAGAIN: the drive did not answer, and there is nothing else to count.
 */
int perfx_nvme_session__take_open_result(struct perfx_nvme_session *session, const void *key);

/* Enables every event, counting from the baseline of __open(). */
int perfx_nvme_session__start(struct perfx_nvme_session *session);

/* Changes take effect in __apply_enabled(), so that a drive's events share one reading. */
void perfx_nvme_session__set_enabled(struct perfx_nvme_session *session, const void *key,
				     bool enabled);
int perfx_nvme_session__apply_enabled(struct perfx_nvme_session *session);

/* Ends the run: disabling an event no longer reads its drive. */
void perfx_nvme_session__finish(struct perfx_nvme_session *session);

/*
 * Reads the logs of all enabled events, for an interval that may be the @last.
 * A drive's failure is no error here: it gives a message, and its totals stand still.
 */
int perfx_nvme_session__sample(struct perfx_nvme_session *session, bool last,
			       unsigned int *waited_ms);

/* The running total, from which perf subtracts the previous one. Call it once for each row. */
struct perfx_nvme_count perfx_nvme_session__total(struct perfx_nvme_session *session,
						  const void *key);

/* The value for a summary of intervals: a counter's total, or a gauge's last reading. */
uint64_t perfx_nvme_session__summary(struct perfx_nvme_session *session, const void *key);

/* Recording. After __open(), only the last call of __take_readings() waits for a drive. */

/*
 * Has an event read every @interval_ms. @clock is that of perf record -k, or -1.
 * Returns a descriptor, the same for all events, that is readable when it is
 * time for __take_readings().
 * Any errno of perf_event_open(): perf's clock cannot be read.
 */
int perfx_nvme_session__record(struct perfx_nvme_session *session, const void *key,
			       unsigned int interval_ms, int clock);

/*
 * @time is on the recording's clock. @value is in the event's unit: a gauge's
 * level, or a counter's change since its previous reading, or 0 for its first.
 */
typedef int (*perfx_nvme_reading_fn)(void *context, const void *key, uint64_t time,
				     uint64_t value);

/* Gives the readings that have come. The @last call takes one more of each event. */
int perfx_nvme_session__take_readings(struct perfx_nvme_session *session, bool last,
				      perfx_nvme_reading_fn write, void *context);

/* Makes each event's last reading the first of a new file. */
int perfx_nvme_session__repeat_readings(struct perfx_nvme_session *session);

/* Printing. These need no session. */

/* Whether the event shows a level and not a change. An invalid event does not. */
bool perfx_nvme_is_gauge(const struct perfx_nvme_attr *attr);

/* A row's count and time, both as the mean of one run or more. */
struct perfx_nvme_measure {
	double mean;
	uint64_t nanoseconds;	/* 0 if there is no reading, or no such row. */
	unsigned int runs;
};

struct perfx_nvme_variable {
	const char *name;
	double value;
};

/* What perf contributes to a metric: the rows' counts, and its expression parser. */
struct perfx_nvme_evaluator {
	/* Finds a row by all of @attr but config2. */
	struct perfx_nvme_measure (*measure)(void *context, const struct perfx_nvme_attr *attr);
	/* Returns NaN if it fails. */
	double (*evaluate)(const char *formula, const struct perfx_nvme_variable *variables,
			   size_t nr_variables);
	void *context;
};

struct perfx_nvme_style {
	bool human_readable;
	bool metric_only;
	bool header;		/* The line of titles is being printed. */
};

/* The arguments of perf's print_metric(). */
struct perfx_nvme_cell {
	const char *format;
	char title[96];
	double value;
};

/* Returns false if the row of @attr has no metric, or if memory runs out. */
bool perfx_nvme_metric_cell(const struct perfx_nvme_attr *attr,
			    const struct perfx_nvme_evaluator *evaluator,
			    struct perfx_nvme_style style, struct perfx_nvme_cell *cell);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_NVME_H */
