/* SPDX-License-Identifier: GPL-2.0 */
/* An event with its ring buffer, and the samples in it. */
#ifndef ALPHA_SELFTEST_RECORDER_H
#define ALPHA_SELFTEST_RECORDER_H

#include <asm/perf_event.h>
#include <stdbool.h>

#include "event.h"

struct register_set {
	uint64_t abi;
	const uint64_t *values;		/* one for each bit of the mask; NULL without an ABI */
};

/* Fields that were not asked for are 0. Pointers last until the next sample is read. */
struct sample {
	const struct perf_event_header *header;
	unsigned int mode;		/* PERF_RECORD_MISC_USER or _KERNEL */
	bool exact;
	uint64_t ip, period, count, weight;
	uint64_t address, page_size;
	uint32_t pid, tid;
	uint64_t chain_length;
	const uint64_t *chain;
	uint32_t raw_size;
	const void *raw_data;
	struct alpha_profileme_sample raw;
	struct register_set user_regs, intr_regs;
	uint64_t stack_size;		/* as much as was filled */
	const void *stack;
	union perf_mem_data_src source;
};

struct recorder {
	int fd;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *ring;
	size_t ring_size;
	uint64_t lost, throttles;	/* in the records that were read so far */
	uint64_t unthrottles;
	uint64_t record[65536 / sizeof(uint64_t)];
};

/* The most that any user may lock. */
#define RING_BYTES	(512 << 10)

/* These end the test if they fail. The first is for the calling thread, with RING_BYTES. */
void recorder_open(struct recorder *recorder, const struct perf_event_attr *attr);
void recorder_attach(struct recorder *recorder, const struct perf_event_attr *attr, int fd,
		     size_t bytes);
void recorder_close(struct recorder *recorder);

/* Takes the next sample out of the ring. A record whose fields miss its size ends the test. */
bool recorder_next(struct recorder *recorder, struct sample *sample);

/* Empties the ring, and returns how many samples it held. */
int recorder_drain(struct recorder *recorder);

/* As recorder_next(), but while there is none, runs @workload with the event enabled. */
void recorder_await(struct recorder *recorder, void (*workload)(void), struct sample *sample);

/* Machines differ in speed and in how perf throttles them, so tests go by samples, not by time. */
#define for_samples(count, sample, recorder, workload)				\
	for_samples_until(count, true, sample, recorder, workload)

/*
 * For a test that needs some samples of a rare kind: takes @count samples, and
 * then more until @enough is true, up to 20 times as many. If @count samples are
 * enough at least every other time, 20 such batches fall short once in 2^20 runs.
 */
#define for_samples_until(count, enough, sample, recorder, workload)		\
	for (int taken_ = 0;							\
	     taken_ < ((enough) ? 1 : 20) * (count) &&				\
	     (recorder_await(recorder, workload, sample), true); taken_++)

#endif /* ALPHA_SELFTEST_RECORDER_H */
