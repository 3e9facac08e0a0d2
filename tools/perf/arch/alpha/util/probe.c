// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <linux/compiler.h>
#include <linux/perf_event.h>

#include "perf-sys.h"
#include "probe.h"
#include "util/perf-regs-arch/perf_regs_alpha.h"

/* A software event of this thread's user code, which any user may open. */
static int open_own_event(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof(attr);
	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	return sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool can_sample_regs(u64 mask)
{
	int fd = open_own_event((struct perf_event_attr) {
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = mask ? PERF_SAMPLE_REGS_USER : 0,
		.sample_regs_user = mask,
	});

	return fd >= 0 && !close(fd);
}

u64 alpha_kernel_sample_regs(void)
{
	static u64 mask = ~0ULL;

	if (mask != ~0ULL)
		return mask;
	mask = PERF_REG_ALPHA_MASK;
	if (can_sample_regs(mask) || !can_sample_regs(0))
		return mask;
	for (int reg = 0; reg < PERF_REG_ALPHA_MAX; reg++) {
		if (!can_sample_regs(1ULL << reg))
			mask &= ~(1ULL << reg);
	}
	return mask;
}

/* Whether the first sample in @ring has a chain with no more than the markers of contexts. */
static bool first_chain_is_empty(const struct perf_event_mmap_page *ring)
{
	const struct perf_event_header *header = (void *)ring + getpagesize();
	const u64 *length = (const u64 *)(header + 1);

	if (!__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) ||
	    header->type != PERF_RECORD_SAMPLE)
		return false;
	for (u64 i = 1; i <= *length; i++) {
		if (length[i] < (u64)PERF_CONTEXT_MAX)
			return false;
	}
	return true;
}

static bool page_fault_has_empty_chain(void)
{
	int fd = open_own_event((struct perf_event_attr) {
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
	});
	size_t size = 2 * getpagesize();
	void *ring, *untouched;
	bool empty = false;

	if (fd < 0)
		return false;
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (ring == MAP_FAILED)
		return false;
	untouched = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (untouched != MAP_FAILED) {
		WRITE_ONCE(*(int *)untouched, 1);
		empty = first_chain_is_empty(ring);
		munmap(untouched, size);
	}
	munmap(ring, size);
	return empty;
}

bool alpha_kernel_has_callchains(void)
{
	static int has = -1;

	if (has < 0)
		has = !page_fault_has_empty_chain();
	return has;
}

/* The kernel is told to mend the access, and not to log it. */
static bool make_unaligned_access(void)
{
	u64 words[2] = {}, value;
	unsigned int policy;

	if (prctl(PR_GET_UNALIGN, &policy) || prctl(PR_SET_UNALIGN, PR_UNALIGN_NOPRINT))
		return false;
	asm volatile("ldq %0,1(%1)" : "=r" (value) : "r" (words) : "memory");
	prctl(PR_SET_UNALIGN, policy);
	return true;
}

static bool unaligned_access_is_missed(void)
{
	int fd = open_own_event((struct perf_event_attr) {
		.config = PERF_COUNT_SW_ALIGNMENT_FAULTS,
	});
	bool missed;
	u64 count;

	if (fd < 0)
		return false;
	missed = make_unaligned_access() && read(fd, &count, sizeof(count)) == sizeof(count) &&
		 !count;
	close(fd);
	return missed;
}

bool alpha_kernel_counts_fixups(void)
{
	static int counts = -1;

	if (counts < 0)
		counts = !unaligned_access_is_missed();
	return counts;
}
