/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model of the EV67's performance counters, for an emulator written in C.
 *
 * A model serves one processor, and one thread at a time. Every pc has bit 0
 * set in PALmode. See Documentation/ev67-model.md.
 */
#ifndef EV67_H
#define EV67_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ev67_cpu;

/* Where the model's PALcode starts, as a physical address. */
#define EV67_PAL_BASE 0x8000
/* For chip_pal_pc(): where the PAL flow that has this entry point is after `offset` bytes. */
uint64_t ev67_pal_flow_pc(uint64_t entry, uint64_t offset);

struct ev67_host {
	void *cpu;
	/* The 8 KB page that holds pc, or NULL if it cannot be fetched from. */
	const void *(*code_page)(void *cpu, uint64_t pc);
	/* Where a pc in the emulator's PALcode would be on the chip. */
	uint64_t (*chip_pal_pc)(void *cpu, uint64_t pc);
	/* Software broke a rule of the hardware: end the run. */
	void (*restriction_broken)(void *cpu, const char *message);
	/*
	 * A step has ended with an interrupt pending, and will return to this
	 * address. The call may leave by longjmp() instead.
	 */
	void (*interrupt_due)(void *cpu, uintptr_t return_address);
};

enum ev67_trap_type {
	EV67_TRAP_FLOAT_DISABLED = 4,
	EV67_TRAP_UNALIGNED = 5,
	EV67_TRAP_DSTREAM_FAULT = 7,
	EV67_TRAP_ILLEGAL_OPCODE = 8,
	EV67_TRAP_MACHINE_CHECK = 10,
	EV67_TRAP_ARITHMETIC = 12,
};

/*
 * Takes NAME=VALUE settings, one a line, before the first model is created.
 * This and ev67_finish() return NULL, or a message that names what went wrong.
 */
const char *ev67_configure(const char *settings);
/* Writes the totals of all models, if asked to. None may be running. */
const char *ev67_finish(void);
/* A model lives until the next ev67_configure(). */
struct ev67_cpu *ev67_create(const struct ev67_host *host);

uint64_t ev67_wrperfmon(struct ev67_cpu *model, uint64_t function, uint64_t argument);
/* Whether ev67_step() is needed. It may change with wrperfmon and with any interrupt. */
bool ev67_counting(const struct ev67_cpu *model);
bool ev67_interrupt_pending(const struct ev67_cpu *model);

/* At translation time: the instruction as ev67_step() takes it. */
uint64_t ev67_decode(uint32_t word);
/* Whether ev67_step() needs its effective address, Rb + displacement. */
bool ev67_accesses_memory(uint64_t decoded);

/* Before each instruction while counting. */
void ev67_step(struct ev67_cpu *model, uint64_t pc, uint64_t decoded, uint64_t address);
/*
 * At translation time: a quicker ev67_step() for an instruction that is only
 * ever reached from the step of the word before it, previous.
 */
typedef void ev67_step_fn(struct ev67_cpu *model, uint64_t pc, uint64_t decoded, uint64_t address);
ev67_step_fn *ev67_step_after(uint64_t previous, uint64_t decoded);
/* That instruction will not be executed now. */
void ev67_abandon_step(struct ev67_cpu *model);
/* That instruction trapped. */
void ev67_trap(struct ev67_cpu *model, enum ev67_trap_type trap);

/* These three happen before the instruction at pc, whether counting or not. */
void ev67_fetch_fault(struct ev67_cpu *model, uint64_t pc);
void ev67_other_interrupt(struct ev67_cpu *model, uint64_t pc);
/* Returns the number of the counter that interrupts. */
unsigned int ev67_take_interrupt(struct ev67_cpu *model, uint64_t pc);

void ev67_flush_tlbs(struct ev67_cpu *model, uint64_t address_space);
void ev67_invalidate_page(struct ev67_cpu *model, uint64_t address);

#ifdef __cplusplus
}
#endif

#endif /* EV67_H */
