/* SPDX-License-Identifier: GPL-2.0 */
/*
 * These print the fields of every sample, for which fprintf() spends most of its time
 * parsing the format. Each pads on the left to @width and returns the length. They do
 * not lock the stream. The comment on each gives the format that it replaces.
 */
#ifndef __PERF_PUT_H
#define __PERF_PUT_H

#include <stdio.h>
#include <string.h>
#include <linux/types.h>

static inline int put_bytes(FILE *fp, const char *bytes, int size, int width, char pad)
{
	for (int i = size; i < width; i++)
		putc_unlocked(pad, fp);
	fwrite_unlocked(bytes, 1, size, fp);
	return size < width ? width : size;
}

/* "%*s" */
static inline int put_str(FILE *fp, const char *str, int width)
{
	str = str ?: "(null)";
	return put_bytes(fp, str, strlen(str), width, ' ');
}

static inline int put_digits(FILE *fp, u64 value, unsigned int base, int width, char pad)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;

	do {
		*--first = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	return put_bytes(fp, first, end - first, width, pad);
}

/* "%*llx" */
static inline int put_hex(FILE *fp, u64 value, int width)
{
	return put_digits(fp, value, 16, width, ' ');
}

/* "%*s%s" */
static inline int put_field(FILE *fp, const char *str, int width, const char *end)
{
	int len = put_str(fp, str, width);

	return len + put_str(fp, end, 0);
}

/* "%7d " */
static inline int put_tid(FILE *fp, int tid)
{
	int len;

	if (tid < 0)
		return tid == -1 ? put_str(fp, "-1 ", 8) : fprintf(fp, "%7d ", tid);
	len = put_digits(fp, tid, 10, 7, ' ');
	return len + put_str(fp, " ", 0);
}

/* "[%03d] " */
static inline int put_cpu(FILE *fp, int cpu)
{
	int len;

	if (cpu < 0)
		return fprintf(fp, "[%03d] ", cpu);
	len = put_str(fp, "[", 0);
	len += put_digits(fp, cpu, 10, 3, '0');
	return len + put_str(fp, "] ", 0);
}

/* "%5llu.%06llu: " */
static inline int put_time(FILE *fp, u64 secs, u64 usecs)
{
	int len = put_digits(fp, secs, 10, 5, ' ');

	len += put_str(fp, ".", 0);
	len += put_digits(fp, usecs, 10, 6, '0');
	return len + put_str(fp, ": ", 0);
}

/* "+0x%llx" */
static inline int put_offset(FILE *fp, u64 offset)
{
	int len = put_str(fp, "+0x", 0);

	return len + put_hex(fp, offset, 0);
}

#endif /* __PERF_PUT_H */
