/* SPDX-License-Identifier: GPL-2.0 */
/* perf profileme report, and the disassembler, for C. */
#ifndef PERFX_PROFILEME_REPORT_H
#define PERFX_PROFILEME_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;
struct perfx_pm_report;

struct perfx_pm_options {
	bool by_instruction;
	bool json;
	/* Each may be NULL. */
	const char *symbols;
	const char *sort;
	const char *top;
};

struct perfx_pm_code {
	/* NULL if unknown. The report copies them. */
	const char *image;
	const char *symbol;
	/* As objdump shows it. */
	uint64_t address;
	uint64_t symbol_offset;
	bool has_word;
	unsigned char word[4];
};

/* How the report finds code. @sample is what perfx_pm_report_sample() was given. */
struct perfx_pm_code_ops {
	/* Returns the file that holds @pc, or NULL, and sets @offset to the place in it. */
	void *(*locate)(void *sample, uint64_t pc, bool kernel, uint64_t *offset);
	/* Of what locate() has just found. */
	void (*describe)(void *sample, struct perfx_pm_code *code);
	/* Returns a path for the caller to free, or NULL. */
	char *(*source)(void *file, uint64_t address, unsigned int *line);
};

struct perfx_pm_recording {
	const char *path;
	const char *arch;
	uint64_t lost;
	/* What throttling has cost, in sentences, or NULL. */
	const char *throttling;
	bool can_find_source;
	/* Only some tasks' samples were added. */
	bool tasks_chosen;
};

/*
 * A function that fails returns NULL or -1, and perfx_pm_report_error() says
 * why, in whole sentences.
 */
const char *perfx_pm_report_error(void);

struct perfx_pm_report *perfx_pm_report_new(const struct perfx_pm_options *options,
					    const struct perfx_pm_code_ops *ops);
void perfx_pm_report_delete(struct perfx_pm_report *report);

/* Every event of the recording is to be added. They are numbered from 0. */
int perfx_pm_report_event(struct perfx_pm_report *report, const char *name,
			  const struct perf_event_attr *attr, bool is_profileme);
/* Samples of other events than ProfileMe's are ignored. */
int perfx_pm_report_sample(struct perfx_pm_report *report, size_t event, const void *raw,
			   size_t size, uint64_t period, void *sample);
/* Fails if no sample of the events so far could be reported on. */
int perfx_pm_report_check(struct perfx_pm_report *report,
			  const struct perfx_pm_recording *recording);
int perfx_pm_report_print(struct perfx_pm_report *report,
			  const struct perfx_pm_recording *recording, FILE *out);

/* As objdump writes the instruction in @word, without a symbol. */
void perfx_alpha_disassemble(const unsigned char word[4], uint64_t address, char *text,
			     size_t size);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_PROFILEME_REPORT_H */
