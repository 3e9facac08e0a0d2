/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of registers and call chains. */
#ifndef ALPHA_SELFTEST_FRAMES_H
#define ALPHA_SELFTEST_FRAMES_H

#include "harness.h"

/*
 * Each round of these gives register n, from 1 to 28, the value
 * MARK + 64 * round + n, and then at NAME_action does what the name says.
 * They store their stack pointer in *@sp. The rounds are NAME_body.
 */
#define MARK	(0x5a5aUL << 32)

void marked_spin(uint64_t *sp);
void marked_syscalls(uint64_t *sp);
void marked_unaligned(uint64_t *sp);

static uint64_t user_sp;

/* A steady timer can beat with the loop and miss parts of it, so each run starts a little later. */
static inline void run_syscalls(void)
{
	static int runs;

	multiply_loop(++runs);
	marked_syscalls(&user_sp);
}

/* Loops in spin_on_stack_body with these values, as if in a frame that fp points to. */
void spin_on_stack(uint64_t sp, uint64_t fp, long rounds);

#define IN_BODY(pc, loop) \
	({ uint64_t pc_ = (pc); pc_ >= PLACE(loop##_body) && pc_ < PLACE(loop##_body_end); })

/* A software event, which needs no counters. */
static inline struct perf_event_attr software_event(uint64_t config, uint64_t period)
{
	struct perf_event_attr attr = raw_event(config, period);

	attr.type = PERF_TYPE_SOFTWARE;
	return attr;
}

/* Where @name is in /proc/kallsyms, or 0. */
static inline uint64_t kernel_symbol(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	uint64_t found = 0;
	char line[256];

	while (symbols && !found && fgets(line, sizeof(line), symbols)) {
		char *rest;
		uint64_t address = strtoul(line, &rest, 16);

		if (!strcmp(strtok(rest + 3, "\t\n"), name))
			found = address;
	}
	if (symbols)
		fclose(symbols);
	return found;
}

/* TEST_F(kernel, ...) samples the kernel, with or without counters. */
FIXTURE(kernel) {
	uint64_t ent_sys;
};

FIXTURE_SETUP(kernel)
{
	self->ent_sys = kernel_symbol("entSys");
	if (geteuid() || !self->ent_sys)
		SKIP(return, "needs root and /proc/kallsyms");
}

FIXTURE_TEARDOWN(kernel)
{
}

#endif /* ALPHA_SELFTEST_FRAMES_H */
