/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For fields that are printed for every sample, where fprintf() spends most of
 * its time on the format. Each pads on the left to @width and returns the length.
 * They do not lock the stream.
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

/* "%*d", or "%0*d" if @pad is '0' */
static inline int put_int(FILE *fp, int value, int width, char pad)
{
	if (value == -1 && pad == ' ')
		return put_str(fp, "-1", width);
	if (value < 0)
		return fprintf(fp, pad == '0' ? "%0*d" : "%*d", width, value);
	return put_digits(fp, value, 10, width, pad);
}

#endif /* __PERF_PUT_H */
