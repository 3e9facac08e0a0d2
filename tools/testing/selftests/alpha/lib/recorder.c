// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder.h"

/* Of a workload, without a sample. */
#define MOST_IDLE_RUNS	2000

void recorder_attach(struct recorder *recorder, const struct perf_event_attr *attr, int fd,
		     size_t bytes)
{
	recorder->fd = fd;
	recorder->attr = *attr;
	recorder->lost = 0;
	recorder->throttles = 0;
	recorder->unthrottles = 0;
	recorder->ring_size = getpagesize() + bytes;
	recorder->ring = mmap(NULL, recorder->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (recorder->ring == MAP_FAILED)
		err(1, "cannot map a ring buffer");
}

void recorder_open(struct recorder *recorder, const struct perf_event_attr *attr)
{
	recorder_attach(recorder, attr, must_open(attr, -1), RING_BYTES);
}

void recorder_close(struct recorder *recorder)
{
	munmap(recorder->ring, recorder->ring_size);
	close(recorder->fd);
}

static const struct perf_event_header *next_record(struct recorder *recorder)
{
	struct perf_event_mmap_page *ring = recorder->ring;
	const char *data = (char *)ring + ring->data_offset;
	size_t offset = ring->data_tail & (ring->data_size - 1), size, first;

	if (__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) == ring->data_tail)
		return NULL;

	size = ((struct perf_event_header *)(data + offset))->size;
	first = size < ring->data_size - offset ? size : ring->data_size - offset;
	memcpy(recorder->record, data + offset, first);
	memcpy((char *)recorder->record + first, data, size - first);
	__atomic_store_n(&ring->data_tail, ring->data_tail + size, __ATOMIC_RELEASE);
	return (void *)recorder->record;
}

struct cursor {
	const uint64_t *next;
	uint64_t fields;
};

static uint64_t take(struct cursor *cursor, uint64_t field)
{
	return cursor->fields & field ? *cursor->next++ : 0;
}

static const uint64_t *take_words(struct cursor *cursor, uint64_t count)
{
	cursor->next += count;
	return count ? cursor->next - count : NULL;
}

static struct register_set take_registers(struct cursor *cursor, uint64_t field, uint64_t mask)
{
	uint64_t abi = take(cursor, field);
	int count = abi ? __builtin_popcountl(mask) : 0;

	return (struct register_set){ abi, take_words(cursor, count) };
}

static void take_raw(struct cursor *cursor, struct sample *sample)
{
	if (!(cursor->fields & PERF_SAMPLE_RAW))
		return;
	sample->raw_size = *cursor->next;
	sample->raw_data = (char *)cursor->next + sizeof(sample->raw_size);
	if (sample->raw_size >= sizeof(sample->raw))
		memcpy(&sample->raw, sample->raw_data, sizeof(sample->raw));
	take_words(cursor, (sizeof(sample->raw_size) + sample->raw_size) / sizeof(uint64_t));
}

/* With PERF_SAMPLE_READ, read_format must be 0. */
static void parse_sample(const struct perf_event_attr *attr, struct sample *sample)
{
	const struct perf_event_header *header = sample->header;
	struct cursor cursor = { (uint64_t *)(header + 1), attr->sample_type };
	uint64_t word;

	sample->mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	sample->exact = header->misc & PERF_RECORD_MISC_EXACT_IP;
	take(&cursor, PERF_SAMPLE_IDENTIFIER);
	sample->ip = take(&cursor, PERF_SAMPLE_IP);
	word = take(&cursor, PERF_SAMPLE_TID);
	sample->pid = word;
	sample->tid = word >> 32;
	take(&cursor, PERF_SAMPLE_TIME);
	sample->address = take(&cursor, PERF_SAMPLE_ADDR);
	take(&cursor, PERF_SAMPLE_ID);
	take(&cursor, PERF_SAMPLE_STREAM_ID);
	take(&cursor, PERF_SAMPLE_CPU);
	sample->period = take(&cursor, PERF_SAMPLE_PERIOD);
	sample->count = take(&cursor, PERF_SAMPLE_READ);
	sample->chain_length = take(&cursor, PERF_SAMPLE_CALLCHAIN);
	sample->chain = take_words(&cursor, sample->chain_length);
	take_raw(&cursor, sample);
	take_words(&cursor, 3 * take(&cursor, PERF_SAMPLE_BRANCH_STACK));
	sample->user_regs = take_registers(&cursor, PERF_SAMPLE_REGS_USER, attr->sample_regs_user);
	sample->stack = take_words(&cursor, take(&cursor, PERF_SAMPLE_STACK_USER) / sizeof(word));
	sample->stack_size = sample->stack ? *cursor.next++ : 0;
	sample->weight = take(&cursor, PERF_SAMPLE_WEIGHT_TYPE);
	sample->source.val = take(&cursor, PERF_SAMPLE_DATA_SRC);
	take(&cursor, PERF_SAMPLE_TRANSACTION);
	sample->intr_regs = take_registers(&cursor, PERF_SAMPLE_REGS_INTR, attr->sample_regs_intr);
	take(&cursor, PERF_SAMPLE_PHYS_ADDR);
	sample->page_size = take(&cursor, PERF_SAMPLE_DATA_PAGE_SIZE);
	take(&cursor, PERF_SAMPLE_CODE_PAGE_SIZE);

	if ((char *)cursor.next != (char *)header + header->size)
		errx(1, "a sample of type %#lx has %u bytes, and its fields %td", cursor.fields,
		     header->size, (char *)cursor.next - (char *)header);
}

bool recorder_next(struct recorder *recorder, struct sample *sample)
{
	const struct perf_event_header *header;

	while ((header = next_record(recorder))) {
		if (header->type == PERF_RECORD_SAMPLE) {
			*sample = (struct sample){ .header = header };
			parse_sample(&recorder->attr, sample);
			return true;
		}
		recorder->throttles += header->type == PERF_RECORD_THROTTLE;
		recorder->unthrottles += header->type == PERF_RECORD_UNTHROTTLE;
		recorder->lost += header->type == PERF_RECORD_LOST ? recorder->record[2] : 0;
	}
	return false;
}

int recorder_drain(struct recorder *recorder)
{
	struct sample sample;
	int samples = 0;

	while (recorder_next(recorder, &sample))
		samples++;
	return samples;
}

void recorder_await(struct recorder *recorder, void (*workload)(void), struct sample *sample)
{
	for (int runs = 0; !recorder_next(recorder, sample); runs++) {
		if (runs == MOST_IDLE_RUNS)
			errx(1, "the event gives no samples");
		enable_event(recorder->fd);
		workload();
		disable_event(recorder->fd);
	}
}
