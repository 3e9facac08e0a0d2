// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/perf_event.h>

#include "alpha-code.h"
#include "callchain.h"
#include "compat/base.h"
#include "dso.h"
#include "locate.h"
#include "map.h"
#include "srcline.h"
#include "symbol.h"
#include "thread.h"

static struct map *find_map(struct sample_site *site, u64 address, bool kernel)
{
	return thread__find_map(site->thread,
				kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, address,
				&site->al);
}

static void *locate(void *sample, uint64_t pc, bool kernel, uint64_t *offset)
{
	struct sample_site *site = sample;

	if (!find_map(site, pc, kernel))
		return NULL;
	*offset = site->al.addr;
	return map__dso(site->al.map);
}

static void describe(void *sample, struct perfx_profileme_code *code)
{
	struct sample_site *site = sample;
	struct map *map = site->al.map;
	struct symbol *sym = map__find_symbol(map, site->al.addr);
	struct dso *dso = map__dso(map);

	code->image = dso__kernel(dso) ? dso__short_name(dso) : dso__long_name(dso);
	code->address = map__rip_2objdump(map, site->al.addr);
	code->has_word = alpha_code__read(map, site->machine, site->al.addr, code->word);
	if (sym) {
		code->symbol = sym->name;
		code->symbol_offset = site->al.addr - sym->start;
	}
}

static char *source(void *file, uint64_t address, unsigned int *line)
{
	return get_srcline_split(file, address, line);
}

static char *inlined_at(void *file, uint64_t address, unsigned int depth)
{
	struct inline_list *frame;
	struct inline_node *node;
	unsigned int index = 0;
	char *call = NULL;

	/* The first frame is then the instruction's own line. */
	callchain_param.order = ORDER_CALLEE;
	srcline_full_filename = true;
	node = dso__parse_addr_inlines(file, address, /*sym=*/NULL);
	if (!node)
		return NULL;
	list_for_each_entry(frame, &node->val, list) {
		if (index++ == depth + 1 && frame->srcline)
			call = strdup(frame->srcline);
	}
	inline_node__delete(node);
	return call;
}

/* @address may lie beyond @map, in the .bss that follows it. */
static struct symbol *find_variable(struct map *map, u64 address)
{
	struct dso *dso = map__dso(map);
	struct symbol *sym;

	/* Other files hold data, and perf would complain that they have no symbols. */
	if (!dso__loaded(dso) && !dso__has_build_id(dso))
		return NULL;
	sym = map__find_symbol(map, map__map_ip(map, address));
	return sym && symbol__type(sym) == STT_OBJECT ? sym : NULL;
}

static void locate_data(void *sample, uint64_t address, bool kernel,
			struct perfx_profileme_data *data)
{
	struct map *map = find_map(sample, address, kernel);
	struct symbol *sym;

	if (!map)
		return;
	data->mapping = dso__long_name(map__dso(map));
	data->start = map__start(map);
	data->end = map__end(map);

	/* perf takes anonymous memory that may be executed, as an Alpha's .bss may, for a JIT's. */
	if (is_perf_pid_map_name(data->mapping))
		data->mapping = "//anon";

	/* Only the first page of a .bss is mapped from its file. The rest is anonymous. */
	if (is_anon_memory(data->mapping) || is_no_dso_memory(data->mapping)) {
		map = find_map(sample, data->start - 1, kernel);
		if (!map || !(map__prot(map) & PROT_WRITE))
			return;
	}
	sym = find_variable(map, address);
	if (sym) {
		data->mapping = kernel ? dso__short_name(map__dso(map)) :
					 dso__long_name(map__dso(map));
		data->symbol = sym->name;
		data->start = sym->start;
		data->end = sym->end;
	}
}

const struct perfx_profileme_code_ops sample_site__ops = {
	.locate		= locate,
	.describe	= describe,
	.source		= source,
	.inlined_at	= inlined_at,
	.locate_data	= locate_data,
};
