/* SPDX-License-Identifier: GPL-2.0 */
/* --by-time: a ProfileMe sample's period becomes the cycles that it stands for. */
#ifndef __PERF_BY_TIME_H
#define __PERF_BY_TIME_H

#include <stdbool.h>

struct perf_session;
struct perf_tool;

extern bool by_time;

#define OPT_BY_TIME()								\
	OPT_BOOLEAN(0, "by-time", &by_time,					\
		    "weigh an Alpha's ProfileMe samples by their retire delay")

enum by_time_reader {
	/* The command adds up periods. */
	BY_TIME__PERIODS,
	/* A script may only count samples, so a long delay comes as several. */
	BY_TIME__SCRIPT,
	/* Likewise, and the command writes the records to a file. */
	BY_TIME__FILE,
};

/*
 * perf_session__process_events(), with the samples weighed on their way to @tool.
 * Without the option they are left alone, and one line says that they are not time.
 */
int by_time__process_events(struct perf_session *session, struct perf_tool *tool,
			    enum by_time_reader reader);

/* If that line was due, it replaces the TUI's tip. */
void by_time__replace_tip(char **tip);

#endif /* __PERF_BY_TIME_H */
