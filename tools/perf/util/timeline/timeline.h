/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording for 'perf timeline'. The drawing is in tools/lib/perfx/timeline. */
#ifndef __PERF_TIMELINE_H
#define __PERF_TIMELINE_H

#include <stdbool.h>
#include <perfx/timeline/timeline.h>

struct timeline_options {
	/* "-" is standard input. */
	const char *input;
	bool force;
	/* As --time takes it, or NULL. */
	const char *times;
	/* The library must know the span of the recording beforehand. */
	bool needs_span;
};

/* Draws the recording on @drawing, and finishes that. Returns 0 or, having said why, an error. */
int timeline__draw(struct perfx_timeline *drawing, const struct timeline_options *options);

#endif /* __PERF_TIMELINE_H */
