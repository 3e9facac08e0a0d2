// SPDX-License-Identifier: GPL-2.0
/*
 * hostile-code cpu-clock|cycles:p: how long a sample can keep a program waiting.
 *
 * For each kind of code that is costly to unwind, it calls down through a stack
 * of functions full of it, samples itself there, and watches the cycle counter.
 * It prints "KIND CYCLES FRAMES": the longest gap, and the longest chain.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NR_FUNCTIONS	120
#define NR_SAMPLES	4
#define PERIOD		1000003
#define RING_PAGES	8

/* No instruction of a function is as far from the end of the code as a branch reaches. */
#define CODE_SIZE	(2 << 20)

enum { T0 = 1, T8 = 22, RA = 26, PV = 27, SP = 30, ZERO = 31 };

#define MEMORY(op, a, offset, b)	((op) << 26 | (a) << 21 | (b) << 16 | ((offset) & 0xffff))
#define BRANCH(op, a, distance)		((op) << 26 | (a) << 21 | ((distance) & 0x1fffff))
#define LDA(a, offset, b)		MEMORY(0x08u, a, offset, b)
#define LDQ(a, offset, b)		MEMORY(0x29u, a, offset, b)
#define STQ(a, offset, b)		MEMORY(0x2du, a, offset, b)
#define BNE(distance)			BRANCH(0x3du, T0, distance)
#define BSR(distance)			BRANCH(0x34u, RA, distance)
#define JMP_PV				MEMORY(0x1au, ZERO, 0, PV)
#define RET				MEMORY(0x1au, ZERO, 0x8001, RA)
#define ADDQ_T8_T8			0x42d60416u
#define NOP				0x47ff041fu

/* Each function has this instruction so many times between its call and its epilogue. */
static const struct kind {
	const char *name;
	__u32 insn;
	int count;
} kinds[] = {
	{ "deep-stack", NOP, 0 },
	{ "long-functions", NOP, 1900 },
	{ "branches", BNE(0), 1900 },
	{ "branches-to-no-page", BNE(CODE_SIZE / 4), 600 },
	{ "calls", BSR(0), 1900 },
	{ "arithmetic", ADDQ_T8_T8, 1900 },
	{ "loads", LDQ(RA, 8, SP), 1900 },
	{ "stores", STQ(RA, 8, SP), 1900 },
	{ "stack-pointer", LDA(SP, 0, SP), 1900 },
	{ "large-frames", LDA(SP, 0, T8), 1900 },
};

static struct perf_event_attr attr = {
	.size = sizeof(attr),
	.sample_period = PERIOD,
	.sample_type = PERF_SAMPLE_CALLCHAIN,
	.exclude_kernel = 1,
};

static const struct kind *kind;

static int longest_chain(const char *data, __u64 size, int *samples)
{
	const struct perf_event_header *header;
	int longest = 0;

	*samples = 0;
	for (__u64 at = 0; at < size; at += header->size) {
		const __u64 *length = (const __u64 *)(data + at) + 1;

		header = (const void *)(data + at);
		if (header->type != PERF_RECORD_SAMPLE)
			continue;
		++*samples;
		/* The first entry is PERF_CONTEXT_USER. */
		if (*length > longest + 1)
			longest = *length - 1;
	}
	return longest;
}

/* The hostile code is never run, since this ends the process. Only the unwinder sees a return. */
static void measure(void)
{
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0), samples = 0, frames = 0;
	long page = getpagesize();
	struct perf_event_mmap_page *ring;
	__u64 seen = 0;
	__u32 longest = 0, last;

	if (fd < 0)
		err(1, "perf_event_open");
	ring = mmap(NULL, (1 + RING_PAGES) * page, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_POPULATE, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	for (last = __builtin_alpha_rpcc(); samples < NR_SAMPLES;) {
		__u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
		__u32 now = __builtin_alpha_rpcc();

		longest = now - last > longest ? now - last : longest;
		last = now;
		if (head != seen)
			frames = longest_chain((char *)ring + page, head, &samples);
		seen = head;
	}
	printf("%s %u %d\n", kind->name, longest, frames);
	exit(0);
}

static void call_through_hostile_code(void)
{
	/* Nothing is mapped where the far branches lead. */
	__u32 *code = mmap(NULL, 2 * CODE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	__u32 *at = code;

	if (code == MAP_FAILED || mprotect(code, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "mmap");
	for (int function = 0; function < NR_FUNCTIONS; function++) {
		*at++ = LDA(SP, -16, SP);
		*at++ = STQ(RA, 0, SP);
		*at++ = BSR(kind->count + 3);
		for (int i = 0; i < kind->count; i++)
			*at++ = kind->insn;
		*at++ = LDQ(RA, 0, SP);
		*at++ = LDA(SP, 16, SP);
		*at++ = RET;
	}
	*at++ = LDA(PV, 0, 16);
	*at++ = JMP_PV;
	asm volatile("imb" : : : "memory");
	((void (*)(void (*)(void)))code)(measure);
}

int main(int argc, char **argv)
{
	int status;

	if (argc == 2 && !strcmp(argv[1], "cpu-clock"))
		attr.type = PERF_TYPE_SOFTWARE;
	else if (argc == 2 && !strcmp(argv[1], "cycles:p"))
		attr.precise_ip = 1;
	else
		errx(2, "usage: hostile-code cpu-clock|cycles:p");

	for (kind = kinds; kind < kinds + sizeof(kinds) / sizeof(*kinds); kind++) {
		if (!fork())
			call_through_hostile_code();
		if (wait(&status) < 0 || status)
			errx(1, "%s failed", kind->name);
	}
	return 0;
}
