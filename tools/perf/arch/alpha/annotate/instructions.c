// SPDX-License-Identifier: GPL-2.0
/* Alpha's calls, jumps and returns. Included by util/disasm.c. */
#include <perfx/profileme/profileme.h>

#include "compat/base.h"
#include "profileme/alpha-code.h"

static int symbol__parse_objdump_line(struct symbol *sym, struct annotate_args *args,
				      char *parsed_line, int *line_nr, char **fileloc);

/*
 * "bsr ra,120000a48 <fill+0x8>" names its target after the link register.
 * In "jsr ra,(t12),120000a4c" the address is a mere hint, and often none.
 */
static int alpha_call__parse(ANNOTATE_CONST struct arch *arch, struct ins_operands *ops,
			     struct map_symbol *ms, struct disasm_line *dl)
{
	char *raw = ops->raw, *comma = strchr(raw, ',');
	int err;

	if (!comma || comma[1] == '(')
		return 0;

	ops->raw = comma + 1;
	err = call_ops.parse(arch, ops, ms, dl);
	ops->raw = raw;
	return err;
}

/* Prints an indirect jump or call without its hint, which is not the target. */
static int alpha_indirect__scnprintf(ANNOTATE_CONST struct ins *ins, char *bf, size_t size,
				     struct ins_operands *ops, int max_ins_name)
{
	const char *end = strstr(ops->raw, "),");

	return scnprintf(bf, size, "%-*s %.*s", max_ins_name, ins->name,
			 end ? (int)(end + 1 - ops->raw) : (int)strlen(ops->raw), ops->raw);
}

static int alpha_call__scnprintf(ANNOTATE_CONST struct ins *ins, char *bf, size_t size,
				 struct ins_operands *ops, int max_ins_name)
{
	if (!ops->target.addr)
		return alpha_indirect__scnprintf(ins, bf, size, ops, max_ins_name);
	return call__scnprintf(ins, bf, size, ops, max_ins_name);
}

static struct ins_ops alpha_call_ops = {
	.parse		= alpha_call__parse,
	.scnprintf	= alpha_call__scnprintf,
	INS_IS_CALL
};

static int alpha_jmp__parse(ANNOTATE_CONST struct arch *arch __maybe_unused,
			    struct ins_operands *ops, struct map_symbol *ms __maybe_unused,
			    struct disasm_line *dl __maybe_unused)
{
	ops->target.outside = true;
	return 0;
}

static struct ins_ops alpha_jmp_ops = {
	.free		= jump__delete,
	.parse		= alpha_jmp__parse,
	.scnprintf	= alpha_indirect__scnprintf,
	INS_IS_JUMP
};

static struct ins alpha__instructions[] = {
	{ .name = "bsr",  .ops = &alpha_call_ops },
	{ .name = "jsr",  .ops = &alpha_call_ops },
	{ .name = "jcr",  .ops = &alpha_call_ops },
	{ .name = "ret",  .ops = &ret_ops },
	{ .name = "jmp",  .ops = &alpha_jmp_ops },
	{ .name = "br",   .ops = &jump_ops },
	{ .name = "beq",  .ops = &jump_ops },
	{ .name = "bge",  .ops = &jump_ops },
	{ .name = "bgt",  .ops = &jump_ops },
	{ .name = "blbc", .ops = &jump_ops },
	{ .name = "blbs", .ops = &jump_ops },
	{ .name = "ble",  .ops = &jump_ops },
	{ .name = "blt",  .ops = &jump_ops },
	{ .name = "bne",  .ops = &jump_ops },
	{ .name = "fbeq", .ops = &jump_ops },
	{ .name = "fbge", .ops = &jump_ops },
	{ .name = "fbgt", .ops = &jump_ops },
	{ .name = "fble", .ops = &jump_ops },
	{ .name = "fblt", .ops = &jump_ops },
	{ .name = "fbne", .ops = &jump_ops },
};

/* The members of its struct arch. */
#define ALPHA_ANNOTATE_ARCH					\
	.name			= "alpha",			\
	.instructions		= alpha__instructions,		\
	.nr_instructions	= ARRAY_SIZE(alpha__instructions),	\
	.objdump.comment_char	= '#'

static bool alpha__has_objdump(void)
{
	if (!annotate_opts.objdump_path)
		annotate_opts.objdump_path = alpha_code__find_binutil("objdump");
	return annotate_opts.objdump_path;
}

/* Disassembles without objdump, and so without source lines. */
static int alpha__disassemble(struct symbol *sym, struct annotate_args *args)
{
	struct machine *machine = annotate_args__machine(args);
	struct map *map = annotate_args__map(args);
	char *fileloc = NULL, line[128];
	int line_nr = 0, len;
	u8 word[4];

	for (u64 offset = sym->start; offset < sym->end; offset += sizeof(word)) {
		u64 address = map__rip_2objdump(map, offset);

		if (!alpha_code__read(map, machine, offset, word)) {
			pr_err("Cannot read the code of %s\n", sym->name);
			return -1;
		}
		len = scnprintf(line, sizeof(line), "%" PRIx64 ":   ", address);
		perfx_profileme_disassemble(word, address, line + len, sizeof(line) - len);
		if (symbol__parse_objdump_line(sym, args, line, &line_nr, &fileloc) < 0)
			return -1;
	}
	return 0;
}
