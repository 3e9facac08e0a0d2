// SPDX-License-Identifier: GPL-2.0
// What the pipeline does for every instruction. It is all inlined into the emulator's one call.
#pragma once

#include <algorithm>

#include "ev67/pipeline/pipeline.hpp"

namespace ev67 {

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
    if (!first_half)
        activity_.retires.add(when);
    if (count_fetch()) [[unlikely]]
        show_retired(step, delay, latency, taken, first_half);
}

[[gnu::always_inline]] inline Cycle Pipeline::execute_load(const Step& step, Cycle issue) {
    const unsigned size = step.instruction.operand;
    if (const auto* store = stores_.overlapping(step.address, size, issue)) {
        const bool passes = issue <= store->issue && !stores_.load_waits(step.pc, issue);
        const bool wrong_size = store->size < size;  // It cannot be served from the queue.
        if (passes || wrong_size) [[unlikely]] {
            if (passes)
                stores_.make_load_wait(step.pc, issue);
            activity_.replays.add(std::max(issue, store->issue));
            abort(step, std::max(issue, store->issue), Trap::replay, passes);
            issue = fetch_and_issue(step);
        }
        issue = std::max(issue, store->issue + 1);
    }
    return issue;
}

[[gnu::always_inline]] inline void Pipeline::execute_transfer(const Step& step, Cycle issue,
                                                              uint64_t next_pc) {
    const Instruction& in = step.instruction;
    const uint64_t following = step.pc + 4;
    const bool taken = next_pc != following;
    uint64_t predicted = next_pc;
    switch (in.kind) {
        case Kind::conditional_branch:
            if (!branches_.resolve(step.pc, taken))
                predicted = taken ? following : in.branch_target(step.pc);
            break;
        case Kind::subroutine_return:
            predicted = returns_.pop();
            break;
        case Kind::jump:
        case Kind::jump_to_subroutine:
            predicted = jumps_.predict(step.pc);
            jumps_.learn(step.pc, next_pc);
            break;
        case Kind::pal_transfer:
            execute_pal_transfer(step, issue, next_pc);
            return;
        default:
            break;
    }
    if (in.kind == Kind::branch_to_subroutine || in.kind == Kind::jump_to_subroutine)
        returns_.push(following);
    if (predicted != next_pc) [[unlikely]] {
        const Cycle when = retire_cycle(issue, in.latency);
        ready_[in.result] = issue + in.latency;
        activity_.retires.add(when);
        mispredict(step, issue, predicted, taken);
        return;
    }
    retire(step, issue, in.latency, taken && in.kind == Kind::conditional_branch);
    if (taken)
        front_.end_block();
}

[[gnu::always_inline]] inline void Pipeline::execute(const Step& step, Kind kind,
                                                     uint64_t next_pc) {
    const Instruction& in = step.instruction;
    Cycle issue = fetch_and_issue(step);
    if (kind == Kind::operate) [[likely]] {
        retire(step, issue, in.latency);
    } else if (transfers_control(kind)) {
        execute_transfer(step, issue, next_pc);
    } else if (kind == Kind::load) {
        issue = execute_load(step, issue);
        retire(step, issue, in.latency + memory_.access(step.address, issue));
    } else if (accesses_memory(kind)) {
        // Neither a store nor a prefetch waits for its line.
        memory_.access(step.address, issue);
        retire(step, issue, in.latency);
        if (kind == Kind::store)
            stores_.add({step.address, static_cast<unsigned>(in.operand), issue, activity_.cycles});
    } else if (kind == Kind::conditional_move) {
        retire(step, std::max(issue, ready_[in.result]), in.latency, false, true);
        retire(step, ready_[in.result], in.latency);
    } else if (count_fetch()) {
        observer_.observe({step.pc, front_.block(), Fate::squashed, retire_cycle(issue, 1)});
    }
}

[[gnu::always_inline]] inline void Pipeline::finish_step(uint64_t next_pc) {
    // An emulator may start an instruction over, to do I/O or an atomic operation.
    if (executing_ && (next_pc != current_.pc || current_.instruction.transfers_control()))
        execute(current_, current_.instruction.kind, next_pc);
}

[[gnu::always_inline]] inline void Pipeline::begin_step(uint64_t pc, Instruction instruction,
                                                        uint64_t address, bool is_access) {
    current_ = {pc, instruction, address};
    executing_ = true;
    // The ITB is consulted only on an Icache miss, and not in PALmode.
    if (pc >> kPageShift != fetch_page_ && !(pc & kPalMode)) [[unlikely]] {
        if (itb_.translates(pc))
            fetch_page_ = pc >> kPageShift;
        else if (!memory_.icache_holds(pc))
            itb_miss(pc);
    }
    if (is_access && !dtb_.translates(address)) [[unlikely]]
        dtb_miss(current_);
}

template <Kind kPrevious, bool kIsAccess>
[[gnu::always_inline]] inline void Pipeline::step_after(uint64_t pc, Instruction instruction,
                                                        uint64_t address) {
    execute(current_, kPrevious, pc);
    begin_step(pc, instruction, address, kIsAccess);
}

}  // namespace ev67
