// SPDX-License-Identifier: GPL-2.0
#include "truth.hpp"

#include <map>
#include <ostream>

namespace ev67 {

Truth::Column Truth::trap_column(Trap trap) {
    switch (trap) {
        case Trap::DtbMiss:
        case Trap::DtbDoubleMiss:
            return kDtbMisses;
        case Trap::Replay:
            return kReplays;
        case Trap::Unaligned:
            return kUnaligned;
        default:
            return kOtherTraps;
    }
}

void Truth::add(const Fetched& instruction) {
    auto& row = rows_[instruction.pc];
    row[kFetched]++;
    row[kTaken] += instruction.taken;
    row[kMapStalls] += instruction.block.stalled();
    row[kIcacheFills] += instruction.block.began_icache_fill;
    row[kRetireDelay] += instruction.countable_retire_delay();
    row[kCycles] += instruction.retire_delay;
    switch (instruction.fate) {
        case Fate::BranchMispredicted:
        case Fate::JumpMispredicted:
            row[kMispredicts]++;
            [[fallthrough]];
        case Fate::Retired:
        case Fate::Squashed:
            row[kExecutions] += !instruction.first_half;
            break;
        case Fate::Trapped:
            row[trap_column(instruction.trap)]++;
            row[kExecutions] += retires_after(instruction.trap);
            break;
        case Fate::KilledEarly:
            row[kEarlyKills]++;
            break;
        case Fate::KilledLate:
            row[kLateKills]++;
            break;
    }
}

void Truth::merge(const Truth& other) {
    for (const auto& [pc, counts] : other.rows_) {
        auto& row = rows_[pc];
        for (size_t column = 0; column < kColumns; column++) {
            row[column] += counts[column];
        }
    }
}

void Truth::write(std::ostream& out) const {
    out << "pc,fetched,executions,early_kills,late_kills,taken,mispredicts,dtb_misses,replays,"
           "unaligned,other_traps,map_stalls,icache_fills,retire_delay,cycles\n";
    for (const auto& [pc, counts] : std::map(rows_.begin(), rows_.end())) {
        out << "0x" << std::hex << pc << std::dec;
        for (const uint64_t count : counts) {
            out << ',' << count;
        }
        out << '\n';
    }
}

}  // namespace ev67
