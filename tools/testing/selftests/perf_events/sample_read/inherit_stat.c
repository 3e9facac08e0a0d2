// SPDX-License-Identifier: GPL-2.0
/* With inherit_stat, each thread that exits reports its count of each event that ran, once. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/ioctl.h>

#include "../../kselftest_harness.h"
#include "recording.h"

#define CPUS 2
#define THREADS 4
#define PAGES 200
/* A thread takes fewer faults than this for its code and stack. */
#define OTHER_FAULTS 50

enum { FAULTS, CLOCK, NOTHING };

FIXTURE(counts) {
	int nr_cpus;
	__u64 ids[CPUS][MAX_MEMBERS];
	struct perf_event_mmap_page *rings[CPUS];
};

FIXTURE_VARIANT(counts) {
	bool grouped;
	__u64 sample_type;
};

FIXTURE_VARIANT_ADD(counts, sample_read) { .grouped = true, .sample_type = PERF_SAMPLE_READ };
FIXTURE_VARIANT_ADD(counts, group) { .grouped = true };
FIXTURE_VARIANT_ADD(counts, separate) { .grouped = false };

FIXTURE_SETUP(counts)
{
	static const __u64 configs[MAX_MEMBERS] = {
		[FAULTS]	= PERF_COUNT_SW_PAGE_FAULTS,
		[CLOCK]		= PERF_COUNT_SW_TASK_CLOCK,
		[NOTHING]	= PERF_COUNT_SW_DUMMY,
	};
	int fds[CPUS][MAX_MEMBERS];
	cpu_set_t allowed;

	if (!events_allowed())
		SKIP(return, "perf_event_open() is not allowed");
	ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	self->nr_cpus = CPU_COUNT(&allowed) < CPUS ? 1 : CPUS;
	move_to(nth_cpu(&allowed, 0));

	/* Open one event on all CPUs, then the next, as perf does. A child orders them by CPU. */
	for (int m = 0; m < MAX_MEMBERS; m++) {
		for (int c = 0; c < self->nr_cpus; c++) {
			struct perf_event_attr attr = inherited_event(configs[m]);

			attr.inherit_stat = 1;
			attr.sample_type |= variant->sample_type;
			fds[c][m] = open_event(&attr, nth_cpu(&allowed, c),
					       m && variant->grouped ? fds[c][0] : -1);
			ASSERT_GE(fds[c][m], 0);
			ASSERT_EQ(ioctl(fds[c][m], PERF_EVENT_IOC_ID, &self->ids[c][m]), 0);
			if (!m) {
				self->rings[c] = map_ring(fds[c][0]);
				ASSERT_NE(self->rings[c], NULL);
				continue;
			}
			ASSERT_EQ(ioctl(fds[c][m], PERF_EVENT_IOC_SET_OUTPUT, fds[c][0]), 0);
		}
	}
}

FIXTURE_TEARDOWN(counts)
{
}

static pid_t tids[THREADS];

static void *work(void *arg)
{
	long index = (long)arg;

	tids[index] = syscall(SYS_gettid);
	touch_pages((index + 1) * PAGES, 10);
	return NULL;
}

/* Adds up what @tid reports for the event @id, which the record's trailer names. */
static int find_counts(struct __test_metadata *_metadata, struct perf_event_mmap_page *ring,
		       pid_t tid, __u64 id, __u64 *total)
{
	struct read_record *record = NULL;
	int found = 0;

	while ((record = next_record(ring, record, PERF_RECORD_READ))) {
		struct sample_id *trailer = trailer_of(&record->header);

		ASSERT_EQ((void *)&record->read.values[record->read.nr], (void *)trailer);
		if (record->tid != tid || trailer->id != id)
			continue;
		EXPECT_EQ(trailer->tid, tid);
		for (int i = 0; i < record->read.nr; i++) {
			if (record->read.values[i].id == id) {
				*total += record->read.values[i].value;
				found++;
			}
		}
	}
	return found;
}

/* The threads stay on the first CPU. */
static void run_threads(struct __test_metadata *_metadata)
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		ASSERT_EQ(pthread_create(&threads[i], NULL, work, (void *)i), 0);
	/* The switches between a parent and its children are the ones that can go wrong. */
	touch_pages(PAGES, 10);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		wait_until_gone(tids[i]);
	}
}

TEST_F(counts, are_each_threads_own)
{
	run_threads(_metadata);
	for (int i = 0; i < THREADS; i++) {
		__u64 totals[MAX_MEMBERS] = {};

		for (int m = 0; m < MAX_MEMBERS; m++) {
			for (int c = 0; c < self->nr_cpus; c++)
				EXPECT_LE(find_counts(_metadata, self->rings[c], tids[i],
						      self->ids[c][m], &totals[m]), 1);
		}
		EXPECT_GE(totals[FAULTS], (i + 1) * PAGES);
		EXPECT_LT(totals[FAULTS], (i + 1) * PAGES + OTHER_FAULTS);
		EXPECT_GT(totals[CLOCK], 0);
		EXPECT_EQ(totals[NOTHING], 0);
	}
}

/* Otherwise each exit would interrupt every CPU. */
TEST_F(counts, are_not_written_where_no_thread_ran)
{
	if (self->nr_cpus < 2)
		SKIP(return, "needs two CPUs");
	run_threads(_metadata);
	EXPECT_NE(next_record(self->rings[0], NULL, PERF_RECORD_READ), NULL);
	EXPECT_EQ(next_record(self->rings[1], NULL, PERF_RECORD_READ), NULL);
}

TEST_HARNESS_MAIN
