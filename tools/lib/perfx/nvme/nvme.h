/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NVMe log pages as perf events. Functions that return int give 0 or a negative errno.
 * Strings given to a callback last until it returns. For one thread.
 */
#ifndef PERFX_NVME_H
#define PERFX_NVME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perfx_nvme;

/* A note only explains a row that has no number; a warning says that something went wrong. */
typedef void (*perfx_nvme_say_t)(bool warning, const char *text);

/* Does no I/O. NULL if out of memory. */
struct perfx_nvme *perfx_nvme_new(const char *sysfs, perfx_nvme_say_t say);
void perfx_nvme_delete(struct perfx_nvme *nvme);

/* What perf_event_attr holds. */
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
	const char *label;	/* NULL: as typed. */
	const char *metric_id;	/* Or NULL. */
	const char *unit;
	double scale;
	int cpu;		/* Or -1. */
};

typedef int (*perfx_nvme_row_t)(void *context, const struct perfx_nvme_row *row);

/* The last failure of a function below. The strings last until the next. */
struct perfx_nvme_error {
	const char *message;
	const char *help;	/* Or NULL. */
	int term;		/* The index of the term at fault, or -1. */
};

struct perfx_nvme_error perfx_nvme_last_error(const struct perfx_nvme *nvme);

/* Calls @add for each drive. -ENOENT, without looking for drives, if this is no NVMe event. */
int perfx_nvme_parse(struct perfx_nvme *nvme, const char *head,
		     const struct perfx_nvme_term *terms, size_t nr_terms,
		     perfx_nvme_row_t add, void *context);

/* Calls @add for the rows of the NVMe metrics in the comma-separated @list, and removes those. */
int perfx_nvme_parse_metrics(struct perfx_nvme *nvme, char *list, perfx_nvme_row_t add,
			     void *context);

/* Listing */

struct perfx_nvme_listing {
	const char *name;
	const char *pmu;	/* NULL for a metric. */
	const char *description;
	const char *long_description;
	const char *scale_unit;
	const char *encoding;	/* Of a metric, its expression. */
	bool deprecated;
};

struct perfx_nvme_lister {
	bool (*wants_name)(void *context, const char *name);
	bool (*wants_pmu)(void *context, const char *pmu);
	void (*print)(void *context, const struct perfx_nvme_listing *listing);
	void *context;
};

/* These look for drives only if a name is wanted. */
int perfx_nvme_list_events(struct perfx_nvme *nvme, const struct perfx_nvme_lister *lister);
int perfx_nvme_list_metrics(struct perfx_nvme *nvme, const struct perfx_nvme_lister *lister);

/* Counting. An event is known by any address, its @key. See session.hpp. */

struct perfx_nvme_count {
	uint64_t value;
	uint64_t nanoseconds;
};

void perfx_nvme_set_interval(struct perfx_nvme *nvme, unsigned int milliseconds);
int perfx_nvme_add(struct perfx_nvme *nvme, const void *key, const struct perfx_nvme_attr *attr);
/* Returns whether that was the last event. */
bool perfx_nvme_remove(struct perfx_nvme *nvme, const void *key);
int perfx_nvme_open(struct perfx_nvme *nvme, bool alone);
/* -ENOENT if the event has not been opened since its last verdict. */
int perfx_nvme_take_verdict(struct perfx_nvme *nvme, const void *key);
void perfx_nvme_start(struct perfx_nvme *nvme);
void perfx_nvme_set_enabled(struct perfx_nvme *nvme, const void *key, bool enabled);
int perfx_nvme_settle(struct perfx_nvme *nvme);
void perfx_nvme_finish(struct perfx_nvme *nvme);
int perfx_nvme_sample(struct perfx_nvme *nvme, bool last, unsigned int *waited_milliseconds);
struct perfx_nvme_count perfx_nvme_total(struct perfx_nvme *nvme, const void *key);
struct perfx_nvme_count perfx_nvme_summary(struct perfx_nvme *nvme, const void *key);

/* Printing. These need no drive. */

void perfx_nvme_print_csv_field(FILE *output, const char *text, const char *separator);

/* A row's count and time, both as the mean of one run or more. */
struct perfx_nvme_measure {
	struct perfx_nvme_attr attr;
	double mean;
	uint64_t nanoseconds;
	unsigned int runs;
};

struct perfx_nvme_style {
	bool for_people;
	bool metric_only;
	bool header;		/* The line of titles is being printed. */
};

/* The arguments of perf's print_metric(). */
struct perfx_nvme_cell {
	const char *format;
	char title[96];
	double value;
};

/* False if @own has no metric. @previous is the row before it, or NULL. */
bool perfx_nvme_metric_cell(const struct perfx_nvme_measure *own,
			    const struct perfx_nvme_measure *previous,
			    struct perfx_nvme_style style, struct perfx_nvme_cell *cell);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_NVME_H */
