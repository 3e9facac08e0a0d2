/* SPDX-License-Identifier: GPL-2.0 */
/* Reading an Alpha's programs, there or on another machine. */
#ifndef __PERF_ALPHA_CODE_H
#define __PERF_ALPHA_CODE_H

#include <stdbool.h>

#include <linux/types.h>

struct machine;
struct map;

/* Reads the instruction at @offset of @map's file, if that is the file that was recorded. */
bool alpha_code__read(struct map *map, struct machine *machine, u64 offset, u8 word[4]);

/* An installed "objdump" or "addr2line" that reads Alpha files, to be freed; or NULL. */
char *alpha_code__find_binutil(const char *name);

#endif /* __PERF_ALPHA_CODE_H */
