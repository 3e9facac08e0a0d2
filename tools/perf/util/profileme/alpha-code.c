// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/kernel.h>

#include "alpha-code.h"
#include "build-id.h"
#include "dso.h"
#include "env.h"
#include "map.h"
#include "symbol.h"

/*
 * perf checks the build ID only when it loads symbols. A file without symbols
 * may be a different one of the same name, so check it here.
 */
static bool is_recorded_file(struct dso *dso)
{
	char path[PATH_MAX], root[] = "";
	struct build_id bid;

	if (dso__symtab_type(dso) != DSO_BINARY_TYPE__NOT_FOUND || !dso__has_build_id(dso))
		return true;
	return !dso__read_binary_type_filename(dso, dso__binary_type(dso), root, path,
					       sizeof(path)) &&
	       filename__read_build_id(path, &bid) > 0 && dso__build_id_equal(dso, &bid);
}

bool alpha_code__read(struct map *map, struct machine *machine, u64 offset, u8 word[4])
{
	struct dso *dso = map__dso(map);
	Elf64_Ehdr header;

	map__load(map);
	if (dso__data_read_offset(dso, machine, 0, (u8 *)&header, sizeof(header)) != sizeof(header))
		return false;
	return le16toh(header.e_machine) == EM_ALPHA && is_recorded_file(dso) &&
	       dso__data_read_offset(dso, machine, offset, word, 4) == 4;
}

static bool is_installed(const char *program)
{
	const char *folder = getenv("PATH") ?: "";
	char path[PATH_MAX];

	if (strchr(program, '/'))
		return !access(program, X_OK);
	while (*folder) {
		int len = strcspn(folder, ":");

		scnprintf(path, sizeof(path), "%.*s/%s", len, folder, program);
		if (!access(path, X_OK))
			return true;
		folder += len + !!folder[len];
	}
	return false;
}

char *alpha_code__find_binutil(const char *name)
{
	/* Any machine's addr2line reads DWARF; only an Alpha's objdump knows the instructions. */
	bool own_will_do = !strcmp(perf_env__arch(NULL), "alpha") || !strcmp(name, "addr2line");
	const char *prefixes[5] = {
		getenv("CROSS_COMPILE"), "alpha-linux-gnu-", "alpha-unknown-linux-gnu-",
		"alpha-linux-", own_will_do ? "" : NULL,
	};
	char program[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!prefixes[i])
			continue;
		scnprintf(program, sizeof(program), "%s%s", prefixes[i], name);
		if (is_installed(program))
			return strdup(program);
	}
	return NULL;
}
