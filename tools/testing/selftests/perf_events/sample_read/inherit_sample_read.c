// SPDX-License-Identifier: GPL-2.0
/*
 * What perf relies on when an inherited event has PERF_SAMPLE_READ. The leader
 * samples every page fault, so one thread's values on one CPU are 1, 2, 3...
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "../../kselftest_harness.h"
#include "recording.h"

#define CPUS 2
#define PAGES 100
/* A thread takes fewer faults than this for its code and stack. */
#define OTHER_FAULTS 90

FIXTURE(group) {
	int cpus[CPUS];
	int fds[CPUS][MAX_MEMBERS];
	__u64 ids[CPUS][MAX_MEMBERS];
	struct perf_event_mmap_page *rings[CPUS];
};

FIXTURE_SETUP(group)
{
	static const __u64 configs[MAX_MEMBERS] = {
		PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_DUMMY
	};
	cpu_set_t allowed;

	if (!events_allowed())
		SKIP(return, "perf_event_open() is not allowed");
	ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	for (int c = 0; c < CPUS; c++)
		self->cpus[c] = nth_cpu(&allowed, c);
	move_to(self->cpus[0]);

	for (int c = 0; c < CPUS && self->cpus[c] >= 0; c++) {
		for (int m = 0; m < MAX_MEMBERS; m++) {
			struct perf_event_attr attr = inherited_event(configs[m]);

			attr.sample_type |= PERF_SAMPLE_READ;
			attr.sample_period = m == 0;
			attr.disabled = m == 0;
			attr.task = m == 0;
			attr.comm = m == 0;
			self->fds[c][m] = open_event(&attr, self->cpus[c],
						     m ? self->fds[c][0] : -1);
			ASSERT_GE(self->fds[c][m], 0);
			ASSERT_EQ(ioctl(self->fds[c][m], PERF_EVENT_IOC_ID, &self->ids[c][m]), 0);
		}
		self->rings[c] = map_ring(self->fds[c][0]);
		ASSERT_NE(self->rings[c], NULL);
		ASSERT_EQ(ioctl(self->fds[c][0], PERF_EVENT_IOC_ENABLE, 0), 0);
	}
}

FIXTURE_TEARDOWN(group)
{
}

/* All samples with one stream id. */
struct stream {
	__u64 id;
	__u64 samples;
	pid_t last_tid;
	/* Each value was the number of the stream's samples so far. */
	bool own_values;
	/* Each sample had the ids of the events that we opened. */
	bool opened_ids;
};

/* The @nth stream that was first seen with @tid on the CPU with index @c. */
static struct stream find_stream(FIXTURE_DATA(group) * self, int c, pid_t tid, int nth)
{
	struct stream stream = { .own_values = true, .opened_ids = true };
	struct sample_record *s = NULL;

	while ((s = next_record(self->rings[c], s, PERF_RECORD_SAMPLE))) {
		if (!stream.id && s->from.tid == tid && s->read.values[0].value == 1 && !nth--)
			stream.id = s->from.stream_id;
		if (s->from.stream_id != stream.id)
			continue;
		stream.last_tid = s->from.tid;
		stream.own_values &= s->read.values[0].value == ++stream.samples;
		stream.opened_ids &= s->from.id == self->ids[c][0] && s->read.nr == MAX_MEMBERS;
		for (int m = 0; m < MAX_MEMBERS; m++)
			stream.opened_ids &= s->read.values[m].id == self->ids[c][m];
	}
	return stream;
}

static void expect_stream(struct __test_metadata *_metadata, struct stream stream, __u64 pages)
{
	EXPECT_GE(stream.samples, pages);
	EXPECT_LT(stream.samples, pages + OTHER_FAULTS);
	EXPECT_TRUE(stream.own_values);
	EXPECT_TRUE(stream.opened_ids);
}

static int count_task_records(struct perf_event_mmap_page *ring, __u32 type, pid_t tid)
{
	struct task_record *record = NULL;
	int count = 0;

	while ((record = next_record(ring, record, type)))
		count += record->tid == tid;
	return count;
}

struct worker {
	pthread_t thread;
	pid_t tid;
	long pages;
	/* If set, the CPU on which to touch as many again. */
	const int *then_cpu;
};

static void *work(void *arg)
{
	struct worker *worker = arg;

	worker->tid = syscall(SYS_gettid);
	touch_pages(worker->pages, 10);
	if (worker->then_cpu) {
		move_to(*worker->then_cpu);
		touch_pages(worker->pages, 10);
	}
	return NULL;
}

static void run_workers(struct worker *workers, int nr)
{
	for (int i = 0; i < nr; i++) {
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			abort();
	}
	for (int i = 0; i < nr; i++) {
		pthread_join(workers[i].thread, NULL);
		wait_until_gone(workers[i].tid);
	}
}

TEST_F(group, needs_tid)
{
	struct perf_event_attr attr = inherited_event(PERF_COUNT_SW_PAGE_FAULTS);

	attr.sample_type = PERF_SAMPLE_READ;
	EXPECT_EQ(open_event(&attr, self->cpus[0], -1), -1);
	EXPECT_EQ(errno, EINVAL);
}

TEST_F(group, members_inherit_as_the_leader_does)
{
	struct perf_event_attr attr = inherited_event(PERF_COUNT_SW_PAGE_FAULTS);

	attr.inherit = 0;
	EXPECT_EQ(open_event(&attr, self->cpus[0], self->fds[0][0]), -1);
	EXPECT_EQ(errno, EINVAL);
}

/* Because the kernel refuses such a buffer, all samples with one id are in one buffer. */
TEST_F(group, no_buffer_for_any_cpu)
{
	struct perf_event_attr attr = inherited_event(PERF_COUNT_SW_PAGE_FAULTS);
	int fd = open_event(&attr, -1, -1);

	ASSERT_GE(fd, 0);
	EXPECT_EQ(map_ring(fd), NULL);
	EXPECT_EQ(errno, EINVAL);
}

TEST_F(group, threads_that_take_turns_keep_their_own_values)
{
	struct worker workers[] = { { .pages = PAGES }, { .pages = 2 * PAGES } };

	run_workers(workers, ARRAY_SIZE(workers));
	for (int i = 0; i < ARRAY_SIZE(workers); i++) {
		expect_stream(_metadata, find_stream(self, 0, workers[i].tid, 0), workers[i].pages);
		EXPECT_EQ(count_task_records(self->rings[0], PERF_RECORD_FORK, workers[i].tid), 1);
		EXPECT_EQ(count_task_records(self->rings[0], PERF_RECORD_EXIT, workers[i].tid), 1);
	}
}

TEST_F(group, exited_children_are_in_read_but_not_in_samples)
{
	struct worker worker = { .pages = 4 * PAGES };
	struct read_block total;

	run_workers(&worker, 1);
	touch_pages(PAGES, PAGES);
	ASSERT_EQ(read(self->fds[0][0], &total, sizeof(total)), sizeof(total));
	EXPECT_GE(total.values[0].value, 5 * PAGES);
	expect_stream(_metadata, find_stream(self, 0, getpid(), 0), PAGES);
}

TEST_F(group, each_cpu_counts_from_zero)
{
	struct worker worker = { .pages = PAGES, .then_cpu = &self->cpus[1] };

	if (self->cpus[1] < 0)
		SKIP(return, "needs two CPUs");
	run_workers(&worker, 1);
	for (int c = 0; c < CPUS; c++)
		expect_stream(_metadata, find_stream(self, c, worker.tid, 0), PAGES);
	EXPECT_NE(find_stream(self, 0, worker.tid, 0).id, find_stream(self, 1, worker.tid, 0).id);
}

TEST_F(group, a_reused_id_is_a_new_stream)
{
	pid_t pid = 0;

	for (int nth = 0; nth < 2; nth++) {
		pid = nth ? fork_with_id(pid) : fork();
		if (pid < 0)
			SKIP(return, "cannot choose a process id: %s", strerror(errno));
		if (!pid) {
			touch_pages(PAGES, PAGES);
			_exit(0);
		}
		ASSERT_EQ(waitpid(pid, NULL, 0), pid);
	}
	for (int nth = 0; nth < 2; nth++)
		expect_stream(_metadata, find_stream(self, 0, pid, nth), PAGES);
	EXPECT_NE(find_stream(self, 0, pid, 0).id, find_stream(self, 0, pid, 1).id);
}

static void *exec_self(void *tid)
{
	*(pid_t *)tid = syscall(SYS_gettid);
	touch_pages(PAGES, PAGES);
	execl("/proc/self/exe", "inherit_sample_read", "--after-exec", NULL);
	abort();
}

TEST_F(group, exec_takes_the_stream_to_the_leaders_id)
{
	pid_t *tid = mmap(NULL, sizeof(*tid), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			  -1, 0);
	struct stream stream;
	pthread_t thread;
	int status;
	pid_t pid;

	ASSERT_NE(tid, MAP_FAILED);
	pid = fork();
	ASSERT_GE(pid, 0);
	if (!pid) {
		if (!pthread_create(&thread, NULL, exec_self, tid))
			pthread_join(thread, NULL);
		abort();
	}
	ASSERT_EQ(waitpid(pid, &status, 0), pid);
	ASSERT_EQ(status, 0);

	stream = find_stream(self, 0, *tid, 0);
	EXPECT_EQ(stream.last_tid, pid);
	EXPECT_GE(stream.samples, 2 * PAGES);
	EXPECT_TRUE(stream.own_values);
	/* The old leader and the process each exit. The caller's old id gets no record. */
	EXPECT_EQ(count_task_records(self->rings[0], PERF_RECORD_EXIT, pid), 2);
	EXPECT_EQ(count_task_records(self->rings[0], PERF_RECORD_EXIT, *tid), 0);
	EXPECT_EQ(count_task_records(self->rings[0], PERF_RECORD_FORK, pid), 1);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--after-exec")) {
		touch_pages(PAGES, PAGES);
		return 0;
	}
	return test_harness_run(argc, argv);
}
