// SPDX-License-Identifier: GPL-2.0
#include "pipeline.hpp"

#include <algorithm>

namespace ev67 {

// The functions marked always_inline are the path of every instruction.

[[gnu::always_inline]] inline Cycle Pipeline::fetch_and_issue(const Step& step) {
    if (front_.begins_block(step.pc)) {
        Cycle delay = 0;
        if (step.pc >> kLineShift != fetch_line_) {
            fetch_line_ = step.pc >> kLineShift;
            delay = memory_.fetch(step.pc, front_.next_fetch());
        }
        front_.begin_block(delay, activity_.cycles);
    }
    const Instruction& in = step.instruction;
    return std::max({front_.block().map + 1, ready_[in.source_a], ready_[in.source_b]});
}

// Issue is stage 3. Integer instructions retire from stage 7 on, memory accesses and jumps from 10,
// floating-point ones from 11; in order, and eight a cycle at most.
inline Cycle Pipeline::retire_cycle(Cycle issue, Cycle latency) const {
    return std::max({issue + latency + (latency == 1 ? 3 : 4), activity_.cycles,
                     activity_.retires.nth_latest(8) + 1});
}

[[gnu::always_inline]] inline void Pipeline::retire(const Step& step, Cycle issue, Cycle latency,
                                                    bool taken, bool first_half) {
    const Cycle when = retire_cycle(issue, latency), delay = when - activity_.cycles;
    ready_[step.instruction.result] = issue + latency;
    activity_.cycles = when;
    if (!first_half) {
        activity_.retires.add(when);
    }
    if (count_fetch()) [[unlikely]] {
        observer_.observe(
            {.pc = step.pc,
             .block = front_.block(),
             .end = when,
             .retire_delay = delay,
             .taken = taken,
             .first_half = first_half,
             .conditional_branch = step.instruction.kind == Kind::ConditionalBranch,
             .miss_delay = latency - std::min<Cycle>(latency, step.instruction.latency)});
    }
}

[[gnu::always_inline]] inline Cycle Pipeline::execute_load(const Step& step, Cycle issue) {
    const unsigned size = step.instruction.operand;
    if (const auto* store = stores_.overlapping(step.address, size, issue)) {
        const bool passes = issue <= store->issue && !stores_.load_waits(step.pc, issue);
        const bool wrong_size = store->size < size;  // It cannot be served from the queue.
        if (passes || wrong_size) [[unlikely]] {
            if (passes) {
                stores_.make_load_wait(step.pc, issue);
            }
            activity_.replays.add(std::max(issue, store->issue));
            abort(step, std::max(issue, store->issue), Trap::Replay, passes);
            issue = fetch_and_issue(step);
        }
        issue = std::max(issue, store->issue + 1);
    }
    return issue;
}

void Pipeline::execute_pal_transfer(const Step& step, Cycle issue, uint64_t next_pc) {
    front_.refetch_at(issue + step.instruction.latency);
    retire(step, issue, step.instruction.latency);
    if (!(step.pc & kPalMode)) {
        kernel_called_palcode_ = in_kernel(step.pc);
    } else if (in_emulators_palcode(step.pc) && !(next_pc & kPalMode)) {
        observer_.left_palcode(next_pc, in_kernel(next_pc) && !kernel_called_palcode_);
    }
}

[[gnu::always_inline]] inline void Pipeline::execute_transfer(const Step& step, Cycle issue,
                                                              uint64_t next_pc) {
    const Instruction& in = step.instruction;
    const uint64_t following = step.pc + 4;
    const bool taken = next_pc != following;
    uint64_t predicted = next_pc;
    switch (in.kind) {
        case Kind::ConditionalBranch:
            if (!branches_.resolve(step.pc, taken)) {
                predicted = taken ? following : in.branch_target(step.pc);
            }
            break;
        case Kind::Return:
            predicted = returns_.pop();
            break;
        case Kind::Jump:
        case Kind::JumpToSubroutine:
            predicted = jumps_.predict(step.pc);
            jumps_.learn(step.pc, next_pc);
            break;
        case Kind::PalTransfer:
            execute_pal_transfer(step, issue, next_pc);
            return;
        default:
            break;
    }
    if (in.kind == Kind::BranchToSubroutine || in.kind == Kind::JumpToSubroutine) {
        returns_.push(following);
    }
    if (predicted != next_pc) [[unlikely]] {
        const Cycle when = retire_cycle(issue, in.latency);
        ready_[in.result] = issue + in.latency;
        activity_.retires.add(when);
        mispredict(step, issue, predicted, taken);
        return;
    }
    retire(step, issue, in.latency, taken && in.kind == Kind::ConditionalBranch);
    if (taken) {
        front_.end_block();
    }
}

[[gnu::always_inline]] inline void Pipeline::execute(const Step& step, uint64_t next_pc) {
    const Instruction& in = step.instruction;
    Cycle issue = fetch_and_issue(step);
    if (in.kind == Kind::Operate) [[likely]] {
        retire(step, issue, in.latency);
    } else if (in.transfers_control()) {
        execute_transfer(step, issue, next_pc);
    } else if (in.kind == Kind::Load) {
        issue = execute_load(step, issue);
        retire(step, issue, in.latency + memory_.access(step.address, issue));
    } else if (in.accesses_memory()) {
        // Neither a store nor a prefetch waits for its line.
        memory_.access(step.address, issue);
        retire(step, issue, in.latency);
        if (in.kind == Kind::Store) {
            stores_.add({step.address, static_cast<unsigned>(in.operand), issue, activity_.cycles});
        }
    } else if (in.kind == Kind::ConditionalMove) {
        retire(step, std::max(issue, ready_[in.result]), in.latency, false, true);
        retire(step, ready_[in.result], in.latency);
    } else if (count_fetch()) {
        observer_.observe({step.pc, front_.block(), Fate::Squashed, retire_cycle(issue, 1)});
    }
}

void Pipeline::execute_alone(const Step& step) { execute(step, step.pc + 4); }

[[gnu::always_inline]] inline void Pipeline::finish_step(uint64_t next_pc) {
    // An emulator may start an instruction over, to do I/O or an atomic operation.
    if (executing_ && (next_pc != current_.pc || current_.instruction.transfers_control())) {
        execute(current_, next_pc);
    }
}

void Pipeline::step(uint64_t pc, Instruction instruction, uint64_t address) {
    finish_step(pc);
    current_ = {pc, instruction, address};
    executing_ = true;
    // The ITB is consulted only on an Icache miss, and not in PALmode.
    if (pc >> kPageShift != fetch_page_ && !(pc & kPalMode)) [[unlikely]] {
        if (itb_.translates(pc)) {
            fetch_page_ = pc >> kPageShift;
        } else if (!memory_.icache_holds(pc)) {
            itb_miss(pc);
        }
    }
    if (instruction.accesses_memory() && !dtb_.translates(address)) [[unlikely]] {
        dtb_miss(current_);
    }
}

void Pipeline::trap(Trap trap) {
    if (!executing_) {
        return;
    }
    executing_ = false;
    kernel_called_palcode_ = false;
    if (trap == Trap::DstreamFault) {
        dtb_.invalidate(current_.address);
    }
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
