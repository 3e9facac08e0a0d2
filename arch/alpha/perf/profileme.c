// SPDX-License-Identifier: GPL-2.0
/* From what ProfileMe recorded about an instruction to a perf sample. */

#include <linux/kernel.h>
#include <linux/pgtable.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "pmu.h"
#include "site.h"

/* UNOP: stands for an instruction that cannot be read. */
#define UNKNOWN_INSN	0x2ffe0000

#define ADDRESS_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

static bool alpha_pmpc_is_user(const struct alpha_profileme_sample *sample)
{
	return !(sample->pmpc & ALPHA_PMPC_PAL) && sample->pmpc < TASK_SIZE;
}

/* Whether PMPC can be the sample's IP. If not, the interrupted PC is. */
static bool alpha_pmpc_is_exact(const struct alpha_profileme_sample *sample, struct pt_regs *regs)
{
	if (sample->pmpc & ALPHA_PMPC_PAL)
		return false;
	if (!alpha_pmpc_is_user(sample) || user_mode(regs))
		return true;
	/*
	 * A user instruction that traps, or is the last before a system call,
	 * interrupts on the way into the kernel. An interrupt that comes any
	 * later was held off, and the address space may be another by now.
	 */
	return is_user_task(current) && alpha_entering_kernel(regs->pc);
}

static noinline u32 alpha_pmpc_read_insn(const struct alpha_profileme_sample *sample)
{
	unsigned long pc = sample->pmpc & ALPHA_PMPC_PC;
	u32 insn;
	int err;

	if (alpha_pmpc_is_user(sample)) {
		pagefault_disable();
		err = __get_user(insn, (u32 __user *)pc);
		pagefault_enable();
	} else if (kernel_text_address(pc)) {
		/* A wrong path may lead anywhere, even to I/O space. */
		err = get_kernel_nofault(insn, (u32 *)pc);
	} else {
		err = -EFAULT;
	}
	return err ? UNKNOWN_INSN : insn;
}

/* A mispredicted jump retires, but the manual does not say which trap type it has. */
static bool alpha_sample_retired(const struct alpha_profileme_sample *sample, bool exact)
{
	return alpha_profileme_retired(sample) ||
	       (alpha_profileme_trapped(sample) && exact &&
		alpha_insn_is_jump(alpha_pmpc_read_insn(sample)));
}

static bool alpha_filters_match(unsigned long filters, const struct alpha_profileme_sample *sample,
				bool exact)
{
	if ((filters & ALPHA_FILTER_MISPREDICT) && !alpha_profileme_mispredicted(sample))
		return false;
	if ((filters & ALPHA_FILTER_TRAPPED) && !alpha_profileme_trapped(sample) &&
	    !alpha_profileme_redirected(sample))
		return false;
	return !(filters & ALPHA_FILTER_RETIRED) || alpha_sample_retired(sample, exact);
}

/* The raw record shows PMPC, so it must be allowed as well as the IP. PALmode is the kernel. */
static bool alpha_mode_allowed(const struct perf_event_attr *attr, bool user_pmpc, bool user_ip)
{
	if (attr->exclude_user && (user_pmpc || user_ip))
		return false;
	return !attr->exclude_kernel || (user_pmpc && user_ip);
}

/* The hardware records no cache level, so only the operation and the DTB are filled in. */
static u64 alpha_data_source(const struct alpha_profileme_sample *sample, u32 insn)
{
	static const u8 operations[] = {
		[ALPHA_ACCESS_NONE]	= PERF_MEM_OP_NA,
		[ALPHA_ACCESS_LOAD]	= PERF_MEM_OP_LOAD,
		[ALPHA_ACCESS_STORE]	= PERF_MEM_OP_STORE,
		[ALPHA_ACCESS_PREFETCH]	= PERF_MEM_OP_PFETCH,
	};
	union perf_mem_data_src source = { .val = PERF_MEM_NA };

	source.mem_op = operations[alpha_insn_access_of(insn)];
	if (alpha_profileme_dtb_miss(sample) && !alpha_insn_is_jump(insn))
		source.mem_dtlb = PERF_MEM_TLB_L1 | PERF_MEM_TLB_MISS;
	else if (source.mem_op != PERF_MEM_OP_NA && alpha_profileme_retired(sample) &&
		 !alpha_profileme_trapped(sample))
		source.mem_dtlb = PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT;
	return source.val;
}

/* The perf core finds no page size on an Alpha. Only the kernel's superpage has another. */
static void alpha_save_address(struct perf_sample_data *data, u64 address)
{
	data->addr = address;
	data->sample_flags |= PERF_SAMPLE_ADDR;
	if (address && (address < TASK_SIZE || address >= VMALLOC_START)) {
		data->data_page_size = PAGE_SIZE;
		data->sample_flags |= PERF_SAMPLE_DATA_PAGE_SIZE;
	}
}

static void alpha_describe_access(struct perf_sample_data *data, u64 fields,
				  const struct alpha_profileme_sample *sample, struct pt_regs *regs)
{
	u32 insn = alpha_pmpc_read_insn(sample);

	data->data_src.val = alpha_data_source(sample, insn);
	data->sample_flags |= PERF_SAMPLE_DATA_SRC;
	/* Without that option, entry.S does not save all registers. */
	if (IS_ENABLED(CONFIG_ALPHA_PERF_UNWIND) && (fields & ADDRESS_FIELDS) &&
	    alpha_insn_access_of(insn) != ALPHA_ACCESS_NONE)
		alpha_save_address(data, alpha_data_address(sample, insn, regs));
}

static noinline int alpha_profileme_output(struct perf_event *event,
					   struct alpha_profileme_sample *sample,
					   struct pt_regs *regs, bool exact)
{
	struct perf_raw_record raw = { .frag = { .data = sample, .size = sizeof(*sample) } };
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	perf_sample_save_raw_data(&data, event, &raw);
	/* Weight, data source and address describe the profiled instruction, and no other. */
	if (!exact)
		return perf_event_overflow(event, &data, regs);

	data.weight.full = ALPHA_PCTR_CTL_PCTR1(sample->pctr_ctl);
	data.sample_flags |= PERF_SAMPLE_WEIGHT_TYPE;
	if (event->attr.sample_type & (PERF_SAMPLE_DATA_SRC | ADDRESS_FIELDS))
		alpha_describe_access(&data, event->attr.sample_type, sample, regs);
	return alpha_overflow_at(sample->pmpc & ALPHA_PMPC_PC, event, &data, regs);
}

/* Returns whether the event is to be stopped. */
int alpha_profileme_overflow(struct perf_event *event, struct alpha_profileme_sample *sample,
			     struct pt_regs *regs)
{
	bool exact = alpha_pmpc_is_exact(sample, regs), user = alpha_pmpc_is_user(sample);

	if (alpha_mode_allowed(&event->attr, user, exact ? user : user_mode(regs)) &&
	    alpha_filters_match(event->hw.config_base, sample, exact))
		return alpha_profileme_output(event, sample, regs, exact);

	/* A dropped sample has cost an interrupt, so it counts towards throttling. */
	return perf_event_account_interrupt(event);
}
