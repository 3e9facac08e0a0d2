// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "session.h"
#include "session-pages.h"

#define RELEASE_STEP (2 << 20)
/* Records that were still queued at a release bring their pages back, at most this far behind. */
#define RELEASE_REACH (512 << 20)

/* A record may also be a copy, or come from a pipe or a decompressor. */
static bool is_mapped(struct perf_session *session, const void *start, size_t size)
{
	u64 mapped = session->header.data_offset + session->header.data_size -
		     session->one_mmap_offset;

	return session->one_mmap && start >= session->one_mmap_addr && size <= mapped &&
	       (u64)(start - session->one_mmap_addr) <= mapped - size;
}

void perf_session__release_bytes(struct perf_session *session, const void *start, size_t size)
{
	unsigned long begin = PERF_ALIGN((unsigned long)start, (unsigned long)page_size);
	unsigned long end = ((unsigned long)start + size) / page_size * page_size;

	if (is_mapped(session, start, size) && begin < end)
		madvise((void *)begin, end - begin, MADV_DONTNEED);
}

/* Records in the other byte order have been swapped in place, and may still be queued. */
void perf_session__release_before(struct perf_session *session, const void *event,
				  const void **released)
{
	size_t size;

	if ((unsigned long)event < (unsigned long)*released + RELEASE_STEP ||
	    session->header.needs_swap || !is_mapped(session, event, 0))
		return;

	*released = event;
	size = event - session->one_mmap_addr;
	size = min_t(size_t, size, RELEASE_REACH);
	perf_session__release_bytes(session, event - size, size);
}
