// SPDX-License-Identifier: GPL-2.0
// Mispredicts and traps, and the instructions that are fetched in vain after them.
#include <endian.h>

#include <algorithm>
#include <cstring>

#include "ev67/pipeline/pipeline.hpp"

namespace ev67 {
namespace {

// HRM table 2-1 counts an abort's penalty from the fetch, three cycles before an unhindered issue.
Cycle refetch_cycle(Cycle issue, Cycle penalty) { return issue - 3 + penalty; }
constexpr Cycle kBranchPenalty = 7, kJumpPenalty = 8;

Cycle trap_penalty(Trap trap, bool load_store_order) {
    if (trap == Trap::arithmetic || trap == Trap::illegal_opcode || trap == Trap::float_disabled)
        return 12;
    return load_store_order ? 14 : 13;
}

uint32_t word_at(const uint8_t* page, uint64_t pc) {
    uint32_t word = 0;
    std::memcpy(&word, page + (pc & ((1U << kPageShift) - 4)), sizeof(word));
    return le32toh(word);
}

}  // namespace

// The caller has logged the retire.
void Pipeline::mispredict(const Step& step, Cycle issue, uint64_t predicted_pc, bool taken) {
    const bool is_branch = step.instruction.kind == Kind::conditional_branch;
    const Cycle refetch = refetch_cycle(issue, is_branch ? kBranchPenalty : kJumpPenalty);
    const Cycle retired = activity_.retires.nth_latest(1), delay = retired - activity_.cycles;
    activity_.cycles = retired;
    if (count_fetch() || activity_.wrong_paths_matter) {
        observer_.observe({step.pc, front_.block(),
                           is_branch ? Fate::branch_mispredicted : Fate::jump_mispredicted,
                           refetch - 1, delay, is_branch && taken});
    }
    if (predicted_pc != step.pc + 4)
        front_.end_block();
    fetch_wrong_path(predicted_pc, branches_.history() ^ is_branch, refetch - 1);
    front_.refetch_at(refetch);
}

void Pipeline::abort(const Step& step, Cycle issue, Trap trap, bool load_store_order) {
    const Cycle refetch = refetch_cycle(issue, trap_penalty(trap, load_store_order));
    // An aborted instruction passes through retire too, in order.
    const Cycle passed = std::max(refetch, activity_.cycles), delay = passed - activity_.cycles;
    activity_.cycles = passed;
    if (retires_after(trap))
        activity_.retires.add(passed);
    if (count_fetch() || activity_.wrong_paths_matter) {
        observer_.observe({.pc = step.pc,
                           .block = front_.block(),
                           .fate = Fate::trapped,
                           .end = refetch - 1,
                           .retire_delay = delay,
                           .trap = trap,
                           .load_store_order = load_store_order,
                           .address = step.data_address()});
    }
    fetch_wrong_path(step.pc + 4, branches_.history(), refetch - 1);
    front_.refetch_at(refetch);
}

// Follows the predictors from pc until the cycle `kill`, or until fetching would have to wait.
void Pipeline::fetch_wrong_path(uint64_t pc, BranchPredictor::History history, Cycle kill) {
    if (!activity_.wrong_paths_matter)
        return;
    FrontEnd front = front_;
    ReturnStack returns = returns_;
    const uint8_t* page = nullptr;
    uint64_t page_number = ~uint64_t{0};
    for (;;) {
        if (front.begins_block(pc)) {
            if (front.next_fetch() > kill || !memory_.icache_holds(pc))
                return;
            front.begin_block(0, kill);
        }
        if (pc >> kPageShift != page_number) {
            page_number = pc >> kPageShift;
            page = host_.code_page(pc);
        }
        if (!page)
            return;
        const Instruction in = decoded_.decode(word_at(page, pc));
        const bool early = front.block().map >= kill || in.kind == Kind::nop;
        for (int half = in.kind == Kind::conditional_move ? 2 : 1; half > 0; half--) {
            if (count_fetch()) {
                observer_.observe(
                    {pc, front.block(), early ? Fate::killed_early : Fate::killed_late, kill});
            }
        }

        uint64_t next = pc + 4;
        switch (in.kind) {
            case Kind::conditional_branch: {
                const bool taken = branches_.predict(pc, history);
                history = BranchPredictor::extended(history, taken);
                next = taken ? in.branch_target(pc) : next;
                break;
            }
            case Kind::branch_to_subroutine:
                returns.push(next);
                [[fallthrough]];
            case Kind::branch:
                next = in.branch_target(pc);
                break;
            case Kind::jump_to_subroutine:
                returns.push(next);
                [[fallthrough]];
            case Kind::jump:
                next = jumps_.predict(pc);
                break;
            case Kind::subroutine_return:
                next = returns.pop();
                break;
            case Kind::pal_transfer:
                return;
            default:
                break;
        }
        if (next != pc + 4)
            front.end_block();
        pc = next;
    }
}

}  // namespace ev67
