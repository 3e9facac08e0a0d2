// SPDX-License-Identifier: GPL-2.0
#include "ev67/truth.hpp"

#include <algorithm>
#include <map>
#include <ostream>

#include "ev67/memory/tlb.hpp"

namespace ev67 {
namespace {

// An integer instruction that waits for nothing retires in stage 7.
constexpr Cycle kFetchToRetire = 7;
// Between the latencies of the Bcache and of memory, even behind a queue of other misses.
constexpr Cycle kBeyondBcache = 60;

// A handler may also leave for a signal handler or another task, and never reach `resume_pc`.
bool ends_handler(uint64_t pc, uint64_t resume_pc) {
    return pc == resume_pc || (!(pc & kPalMode) && !in_kernel(pc));
}

}  // namespace

Truth::Column Truth::trap_column(Trap trap) {
    switch (trap) {
        case Trap::dtb_miss:
        case Trap::dtb_double_miss:
            return kDtbMisses;
        case Trap::replay:
            return kReplays;
        case Trap::unaligned:
            return kUnaligned;
        default:
            return kOtherTraps;
    }
}

void Truth::charge_to(uint64_t pc, Column column, Cycle cycles) {
    Row& row = rows_[pc];
    row[kChargedCycles] += cycles;
    row[column] += cycles;
}

// Gives the cycles of an instruction on the right path to the instruction that caused them.
void Truth::charge(const Fetched& instruction, Cycle retired, Row& row) {
    const uint64_t pc = instruction.pc;
    if (interrupted_pc_ && !ends_handler(pc, *interrupted_pc_)) {
        mispredicted_.reset();
        return;
    }
    interrupted_pc_.reset();
    Cycle cycles = instruction.retire_delay;
    if (trapped_ && !ends_handler(pc, trapped_->resume_pc)) {
        charge_to(trapped_->pc, kHandlerCycles, cycles);
        return;
    }
    trapped_.reset();

    // A discarded no-op does not move the retire pointer, so the wait is the next instruction's.
    if (mispredicted_ && instruction.fate != Fate::squashed) {
        const Cycle before = retired - cycles, earliest = mispredicted_->refetch + kFetchToRetire;
        const Cycle waited = std::clamp(earliest, before, retired) - before;
        charge_to(mispredicted_->pc, kRefetchCycles, waited);
        cycles -= waited;
        mispredicted_.reset();
    }
    row[kChargedCycles] += cycles;
    row[instruction.miss_delay < kBeyondBcache ? kDcacheMissCycles : kBcacheMissCycles] +=
        std::min(cycles, instruction.miss_delay);

    if (instruction.fate == Fate::branch_mispredicted ||
        instruction.fate == Fate::jump_mispredicted) {
        mispredicted_ = {pc, instruction.end + 1};
    } else if (instruction.fate == Fate::trapped && instruction.trap == Trap::dtb_miss) {
        trapped_ = {pc, pc};
    } else if (instruction.fate == Fate::trapped && instruction.trap == Trap::unaligned) {
        trapped_ = {pc, pc + 4};
    }
}

void Truth::add(const Fetched& instruction, Cycle retired) {
    auto& row = rows_[instruction.pc];
    row[kFetched]++;
    row[kTaken] += instruction.taken;
    row[kMapStalls] += instruction.block.stalled();
    row[kIcacheFills] += instruction.block.began_icache_fill;
    const Cycle delay = instruction.countable_retire_delay();
    row[kRetireDelay] += delay;
    row[kSquaredRetireDelay] += delay * delay;
    row[kCycles] += instruction.retire_delay;
    switch (instruction.fate) {
        case Fate::branch_mispredicted:
        case Fate::jump_mispredicted:
            row[kMispredicts]++;
            [[fallthrough]];
        case Fate::retired:
        case Fate::squashed:
            row[kExecutions] += !instruction.first_half;
            break;
        case Fate::trapped:
            row[trap_column(instruction.trap)]++;
            row[kExecutions] += retires_after(instruction.trap);
            break;
        case Fate::killed_early:
            row[kEarlyKills]++;
            return;
        case Fate::killed_late:
            row[kLateKills]++;
            return;
    }
    charge(instruction, retired, row);
}

void Truth::merge(const Truth& other) {
    for (const auto& [pc, counts] : other.rows_) {
        auto& row = rows_[pc];
        for (size_t column = 0; column < kColumns; column++)
            row[column] += counts[column];
    }
}

void Truth::write(std::ostream& out) const {
    out << "pc,fetched,executions,early_kills,late_kills,taken,mispredicts,dtb_misses,replays,"
           "unaligned,other_traps,map_stalls,icache_fills,retire_delay,cycles,squared_retire_delay,"
           "charged_cycles,handler_cycles,refetch_cycles,dcache_miss_cycles,bcache_miss_cycles\n";
    for (const auto& [pc, counts] : std::map(rows_.begin(), rows_.end())) {
        out << "0x" << std::hex << pc << std::dec;
        for (const uint64_t count : counts)
            out << ',' << count;
        out << '\n';
    }
}

}  // namespace ev67
