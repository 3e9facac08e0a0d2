// SPDX-License-Identifier: GPL-2.0
#include "ev67/counters/status.hpp"

namespace ev67 {
namespace {

// PCTR_CTL, HRM 5.2.22.
constexpr uint64_t kStalled = 1ULL << 27, kKilledBeforeMap = 1ULL << 26, kValid = 1ULL << 1;
constexpr uint64_t kTaken = 1ULL << 0;

// I_STAT, HRM 5.2.16.
constexpr uint64_t kMispredict = 1ULL << 40, kTrap = 1ULL << 39, kLoadStoreOrder = 1ULL << 38;
constexpr unsigned kTrapTypeShift = 34, kOvercountShift = 30;
constexpr uint64_t kTrapType = 0xfULL << kTrapTypeShift, kIcacheMiss = 1ULL << 33;
constexpr uint64_t kNotProfileMe = ~(0x7ffULL << 30);

uint64_t trap_type(uint64_t type) { return type << kTrapTypeShift; }

uint64_t trap_bits(const Fetched& instruction, const Options& options) {
    switch (instruction.fate) {
        case Fate::branch_mispredicted:
            return kTrap | kMispredict | trap_type(options.mispredict_type);
        case Fate::jump_mispredicted:
            return kTrap | trap_type(options.mispredict_type);
        case Fate::trapped:
            return kTrap | trap_type(static_cast<uint64_t>(instruction.trap)) |
                   (instruction.load_store_order ? kLoadStoreOrder : 0);
        default:
            return 0;
    }
}

Fate reported_fate(Fate fate, SquashedAs squashed) {
    static constexpr std::array kAs{Fate::killed_early, Fate::killed_late, Fate::retired};
    return fate == Fate::squashed ? kAs.at(static_cast<size_t>(squashed)) : fate;
}

// What the last trap has left in the registers.
Status lingering(const Fetched& last_trap, const Options& options, const Status& arbitrary) {
    if (options.undefined_bits != UndefinedBits::stale)
        return arbitrary;
    return {0, trap_bits(last_trap, options), last_trap.taken ? kTaken : 0};
}

}  // namespace

uint64_t arbitrary_bits(const Options& options, Random& random) {
    if (options.undefined_bits == UndefinedBits::random)
        return random.bits();
    return options.undefined_bits == UndefinedBits::set ? ~uint64_t{0} : 0;
}

Status status_of(const Fetched& profiled, const Fetched& last_trap, unsigned overcount,
                 const Options& options, Random& random) {
    Status arbitrary{0, arbitrary_bits(options, random), arbitrary_bits(options, random)};
    if (options.undefined_bits == UndefinedBits::set) {
        // A stale DTB miss is the trap type that is most likely to mislead software.
        arbitrary.i_stat &= ~kTrapType | trap_type(static_cast<uint64_t>(Trap::dtb_miss));
    }
    const Status stale = lingering(last_trap, options, arbitrary);
    const uint64_t without_trap =
        (stale.i_stat & (kLoadStoreOrder | kTrapType)) | (arbitrary.i_stat & kMispredict);

    Status status{profiled.pc, uint64_t{overcount} << kOvercountShift, 0};
    status.i_stat |=
        (profiled.block.began_icache_fill ? kIcacheMiss : 0) | (arbitrary.i_stat & kNotProfileMe);
    status.pctr_ctl |= profiled.block.stalled() ? kStalled : 0;
    switch (reported_fate(profiled.fate, options.squashed)) {
        case Fate::retired:
            status.i_stat |= without_trap;
            status.pctr_ctl |= kValid | (profiled.taken ? kTaken : 0);
            status.pctr_ctl |= profiled.conditional_branch ? 0 : arbitrary.pctr_ctl & kTaken;
            break;
        case Fate::killed_late:
            status.i_stat |= without_trap;
            status.pctr_ctl |= stale.pctr_ctl & kTaken;
            break;
        case Fate::killed_early:
            status.i_stat |= stale.i_stat & (kTrap | kMispredict | kLoadStoreOrder | kTrapType);
            status.pctr_ctl |= kKilledBeforeMap | (stale.pctr_ctl & kTaken);
            if (options.early_kill_pc == EarlyKillPc::wrong)
                status.pmpc = last_trap.pc;
            break;
        default:  // With a trap VAL says nothing, nor does LSO unless it is a replay.
            status.i_stat |= trap_bits(profiled, options);
            if (profiled.fate != Fate::trapped || profiled.trap != Trap::replay)
                status.i_stat |= arbitrary.i_stat & kLoadStoreOrder;
            status.pctr_ctl |= (stale.pctr_ctl & kTaken) | (arbitrary.pctr_ctl & kValid);
            break;
    }
    return status;
}

}  // namespace ev67
