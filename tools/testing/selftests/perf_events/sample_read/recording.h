/* SPDX-License-Identifier: GPL-2.0 */
/* Opening events on ourselves, making them count a known amount, and parsing their records. */
#ifndef SAMPLE_READ_RECORDING_H
#define SAMPLE_READ_RECORDING_H

#include <errno.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Alpha gained clone3() in Linux 6.10, so its headers may lack the number. */
#define NR_CLONE3 (__NR_pidfd_open + 1)

#define RING_BYTES (128 * 1024)
#define MAX_MEMBERS 3

#define SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)
#define READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_ID)

/* What SAMPLE_TYPE puts at the start of a sample and at the end of other records. */
struct sample_id {
	__u32 pid, tid;
	__u64 id, stream_id;
};

struct read_block {
	__u64 nr;
	struct {
		__u64 value, id;
	} values[MAX_MEMBERS];
};

struct sample_record {
	struct perf_event_header header;
	struct sample_id from;
	struct read_block read;
};

struct read_record {
	struct perf_event_header header;
	__u32 pid, tid;
	struct read_block read;
};

struct task_record {
	struct perf_event_header header;
	__u32 pid, ppid, tid, ptid;
};

static inline struct perf_event_attr inherited_event(__u64 config)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= config,
		.sample_type	= SAMPLE_TYPE,
		.read_format	= READ_FORMAT,
		.sample_id_all	= 1,
		.inherit	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
	};
}

static inline int open_event(struct perf_event_attr *attr, int cpu, int group_fd)
{
	return syscall(SYS_perf_event_open, attr, 0, cpu, group_fd, 0);
}

static inline bool events_allowed(void)
{
	struct perf_event_attr attr = inherited_event(PERF_COUNT_SW_DUMMY);
	int fd = open_event(&attr, -1, -1);

	return fd >= 0 && !close(fd);
}

/* The @nth CPU of @allowed, or -1. */
static inline int nth_cpu(const cpu_set_t *allowed, int nth)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, allowed) && !nth--)
			return cpu;
	}
	return -1;
}

static inline void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
}

/* Takes exactly one page fault for each page, and lets others run after every @turn. */
static inline void touch_pages(long pages, long turn)
{
	long page_size = getpagesize();
	/* An older Alpha would read before it stores a byte, and fault twice. */
	volatile long *memory = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	madvise((void *)memory, pages * page_size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++) {
		memory[i * page_size / sizeof(long)] = 1;
		if ((i + 1) % turn == 0)
			sched_yield();
	}
	munmap((void *)memory, pages * page_size);
}

/* fork(), for a child that gets a process id which is free again. Needs CAP_SYS_ADMIN. */
static inline pid_t fork_with_id(pid_t pid)
{
	struct clone_args args = {
		.exit_signal	= SIGCHLD,
		.set_tid	= (unsigned long)&pid,
		.set_tid_size	= 1,
	};

	return syscall(NR_CLONE3, &args, sizeof(args));
}

/* A thread can be joined before it has reached the part of its exit that concerns events. */
static inline void wait_until_gone(pid_t tid)
{
	while (!syscall(SYS_tgkill, getpid(), tid, 0))
		usleep(1000);
}

static inline struct perf_event_mmap_page *map_ring(int fd)
{
	void *ring = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			  fd, 0);

	return ring == MAP_FAILED ? NULL : ring;
}

/* The first record of @type after @record, or NULL. The ring is never consumed, so never wraps. */
static inline void *next_record(struct perf_event_mmap_page *ring, void *record, __u32 type)
{
	void *data = (void *)ring + ring->data_offset;
	void *end = data + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header *header = record;

	for (record = header ? record + header->size : data; record < end; record += header->size) {
		header = record;
		if (header->type == type)
			return record;
	}
	return NULL;
}

static inline struct sample_id *trailer_of(struct perf_event_header *header)
{
	return (void *)header + header->size - sizeof(struct sample_id);
}

#endif /* SAMPLE_READ_RECORDING_H */
