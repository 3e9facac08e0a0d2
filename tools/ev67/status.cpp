// SPDX-License-Identifier: GPL-2.0
#include "status.hpp"

namespace ev67 {
namespace {

// PCTR_CTL, HRM 5.2.22.
constexpr uint64_t kStalled = 1ULL << 27, kKilledBeforeMap = 1ULL << 26, kValid = 1ULL << 1;
constexpr uint64_t kTaken = 1ULL << 0;

// I_STAT, HRM 5.2.16.
constexpr uint64_t kMispredict = 1ULL << 40, kTrap = 1ULL << 39, kLoadStoreOrder = 1ULL << 38;
constexpr unsigned kTrapTypeShift = 34, kOvercountShift = 30;
constexpr uint64_t kIcacheMiss = 1ULL << 33;
constexpr uint64_t kNotProfileMe = ~(0x7ffULL << 30);

uint64_t trap_type(uint64_t type) { return type << kTrapTypeShift; }

uint64_t trap_bits(const Fetched& instruction, const Options& options) {
    switch (instruction.fate) {
        case Fate::BranchMispredicted:
            return kTrap | kMispredict | trap_type(options.mispredict_type);
        case Fate::JumpMispredicted:
            return kTrap | trap_type(options.mispredict_type);
        case Fate::Trapped:
            return kTrap | trap_type(static_cast<uint64_t>(instruction.trap)) |
                   (instruction.load_store_order ? kLoadStoreOrder : 0);
        default:
            return 0;
    }
}

Fate reported_fate(Fate fate, SquashedAs squashed) {
    static constexpr std::array kAs{Fate::KilledEarly, Fate::KilledLate, Fate::Retired};
    return fate == Fate::Squashed ? kAs.at(static_cast<size_t>(squashed)) : fate;
}

}  // namespace

Status status_of(const Fetched& profiled, const Fetched& last_trap, unsigned overcount,
                 const Options& options) {
    const bool all_set = options.undefined_bits == UndefinedBits::Set;
    const uint64_t stale = all_set ? kTrap | kMispredict | kLoadStoreOrder |
                                         trap_type(static_cast<uint64_t>(Trap::DtbMiss))
                                   : trap_bits(last_trap, options);
    const uint64_t undefined_taken = all_set || last_trap.taken ? kTaken : 0;

    Status status{profiled.pc, uint64_t{overcount} << kOvercountShift, 0};
    status.i_stat |=
        (profiled.block.began_icache_fill ? kIcacheMiss : 0) | (all_set ? kNotProfileMe : 0);
    status.pctr_ctl |= profiled.block.stalled() ? kStalled : 0;
    switch (reported_fate(profiled.fate, options.squashed)) {
        case Fate::Retired:
            status.i_stat |= stale & ~(kTrap | kMispredict);
            status.pctr_ctl |= kValid | (profiled.taken ? kTaken : 0);
            break;
        case Fate::KilledLate:
            status.i_stat |= stale & ~(kTrap | kMispredict);
            status.pctr_ctl |= undefined_taken;
            break;
        case Fate::KilledEarly:
            status.i_stat |= stale;
            status.pctr_ctl |= kKilledBeforeMap | undefined_taken;
            if (options.early_kill_pc == EarlyKillPc::Wrong) {
                status.pmpc = last_trap.pc;
            }
            break;
        default:  // With a trap, VAL says nothing.
            status.i_stat |= trap_bits(profiled, options);
            status.pctr_ctl |= undefined_taken | (all_set ? kValid : 0);
            break;
    }
    return status;
}

}  // namespace ev67
