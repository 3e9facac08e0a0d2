/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session maps the whole file, and what it has read would stay resident. These
 * functions give such pages back. A page that is needed again is read again.
 */
#ifndef __PERF_SESSION_PAGES_H
#define __PERF_SESSION_PAGES_H

#include <stddef.h>

struct perf_session;

/* Now and then, releases the pages before @event. *@released, at first NULL, says how far. */
void perf_session__release_before(struct perf_session *session, const void *event,
				  const void **released);

/* Releases the whole pages among the @size bytes at @start, which must not have been changed. */
void perf_session__release_bytes(struct perf_session *session, const void *start, size_t size);

#endif /* __PERF_SESSION_PAGES_H */
