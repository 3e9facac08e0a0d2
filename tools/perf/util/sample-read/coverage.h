/* SPDX-License-Identifier: GPL-2.0 */
/* What perf report says of the counts that are in no period. */
#ifndef __PERF_SAMPLE_READ_COVERAGE_H
#define __PERF_SAMPLE_READ_COVERAGE_H

#include <stdio.h>

struct perf_session;

/* Call before the records are processed, if perf_session__fprintf_unsampled() is to have any. */
int perf_session__keep_unsampled(struct perf_session *session);

/* These print comment lines, or nothing if the recording does not have what they need. */
void perf_session__fprintf_coverage(struct perf_session *session, FILE *fp);
void perf_session__fprintf_unsampled(struct perf_session *session, FILE *fp);
/* If there is a browser, which has no room for a head, warns if the coverage is low. */
void perf_session__warn_about_coverage(struct perf_session *session);
/* If no thread ran long enough for a sample, there is no report but this. */
void perf_session__explain_no_samples(struct perf_session *session);

#endif /* __PERF_SAMPLE_READ_COVERAGE_H */
