// SPDX-License-Identifier: GPL-2.0
#include "ev67/pipeline/pipeline.hpp"

#include "ev67/pipeline/right_path.hpp"

namespace ev67 {

void Pipeline::show_retired(const Step& step, Cycle delay, Cycle latency, bool taken,
                            bool first_half) {
    observer_.observe({.pc = step.pc,
                       .block = front_.block(),
                       .end = activity_.cycles,
                       .retire_delay = delay,
                       .taken = taken,
                       .first_half = first_half,
                       .conditional_branch = step.instruction.kind == Kind::conditional_branch,
                       .miss_delay = latency - std::min<Cycle>(latency, step.instruction.latency),
                       .address = step.data_address()});
}

void Pipeline::execute_pal_transfer(const Step& step, Cycle issue, uint64_t next_pc) {
    front_.refetch_at(issue + step.instruction.latency);
    retire(step, issue, step.instruction.latency);
    if (!(step.pc & kPalMode))
        kernel_called_palcode_ = in_kernel(step.pc);
    else if (in_emulators_palcode(step.pc) && !(next_pc & kPalMode))
        observer_.left_palcode(next_pc, in_kernel(next_pc) && !kernel_called_palcode_);
}

void Pipeline::execute_alone(const Step& step) {
    execute(step, step.instruction.kind, step.pc + 4);
}

void Pipeline::step(uint64_t pc, Instruction instruction, uint64_t address) {
    finish_step(pc);
    begin_step(pc, instruction, address, instruction.accesses_memory());
}

void Pipeline::trap(Trap trap) {
    if (!executing_)
        return;
    executing_ = false;
    kernel_called_palcode_ = false;
    if (trap == Trap::dstream_fault)
        dtb_.invalidate(current_.address);
    take_trap(current_, trap);
}

void Pipeline::take_trap(const Step& step, Trap trap) { abort(step, fetch_and_issue(step), trap); }

void Pipeline::redirect(uint64_t pc) {
    finish_step(pc);
    executing_ = false;
    kernel_called_palcode_ = false;
    drain();
}

void Pipeline::flush_tlbs(uint64_t address_space) {
    itb_.flush();
    dtb_.flush();
    fetch_page_ = 0;
    memory_.set_address_space(address_space);
}

void Pipeline::invalidate_page(uint64_t address) {
    itb_.invalidate(address);
    dtb_.invalidate(address);
    fetch_page_ = 0;
}

}  // namespace ev67
