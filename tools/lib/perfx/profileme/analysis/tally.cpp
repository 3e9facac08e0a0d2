// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/tally.hpp"

#include <algorithm>

namespace perfx::profileme {
namespace {

// An instruction retires 7 cycles after its fetch at the earliest, so that is what a mispredict or
// a trap costs the next one. Its window opens late, and shows 3 of them (HRM 2.2 and 6.10.3).
constexpr double kRefetchCycles = 7, kRefetchCyclesInWindow = 3;
// A jump's penalty is a cycle longer than a branch's, but the jump itself retires 3 cycles later.
constexpr double kRefetchCyclesAfterJump = 5;
// A load takes 3 or 4 cycles from the Dcache, 13 or more from the Bcache (HRM table 2-4), and about
// 100 from memory. Part of that passes while earlier instructions retire, and loads that overlap
// share it. So each limit lies just beyond the reach of the faster level: about twice its time.
constexpr double kLongWait = 7, kMemoryWait = 30;

// The retire delay is at most the window's length less 2 (HRM 6.10.3.3). It is that long if all
// earlier instructions had retired when the window opened, which means that the fetch was late.
bool was_fetched_late(const alpha_profileme_sample& sample) {
    const auto delay = ALPHA_PCTR_CTL_PCTR1(sample.pctr_ctl);
    return ALPHA_PCTR_CTL_PCTR0(sample.pctr_ctl) == delay + 2 + ALPHA_I_STAT_OVR(sample.i_stat);
}

std::optional<Trap> redirection(const alpha_profileme_sample& sample) {
    switch (sample.pmpc & ALPHA_PMPC_VECTOR) {
        case ALPHA_PMPC_VECTOR_IACV:
            return Trap::istream_violation;
        case ALPHA_PMPC_VECTOR_ITB_MISS:
            return Trap::itb_miss;
        case ALPHA_PMPC_VECTOR_INTERRUPT:
            return Trap::interrupt;
        default:
            return std::nullopt;
    }
}

std::optional<Trap> trap_of(const alpha_profileme_sample& sample, bool is_jump) {
    if (!alpha_profileme_trapped(&sample))
        return redirection(sample);
    if (is_jump)
        return Trap::jump_mispredict;
    switch (alpha_profileme_trap_type(&sample)) {
        case -1:
            return Trap::branch_mispredict;
        case ALPHA_TRAP_REPLAY:
            return sample.i_stat & ALPHA_I_STAT_LSO ? Trap::load_store_order : Trap::replay;
        case ALPHA_TRAP_DTB_DOUBLE_MISS_3:
        case ALPHA_TRAP_DTB_DOUBLE_MISS_4:
            return Trap::dtb_double_miss;
        case ALPHA_TRAP_FEN:
            return Trap::fp_disabled;
        case ALPHA_TRAP_UNALIGNED:
            return Trap::unaligned;
        case ALPHA_TRAP_DTB_MISS:
            return Trap::dtb_miss;
        case ALPHA_TRAP_DFAULT:
            return Trap::dstream_fault;
        case ALPHA_TRAP_OPCDEC:
            return Trap::illegal_opcode;
        case ALPHA_TRAP_MCHK:
            return Trap::machine_check;
        case ALPHA_TRAP_ARITH:
            return Trap::arithmetic;
        case ALPHA_TRAP_MT_FPCR:
            return Trap::mt_fpcr;
        case ALPHA_TRAP_RESET:
            return Trap::reset;
        default:
            return Trap::other;
    }
}

}  // namespace

std::string_view trap_key(Trap trap) {
    constexpr std::string_view kKeys[] = {
        "mispredict", "jump-mispredict", "replay",           "order-replay", "unaligned",
        "dtb-miss",   "dtb-double-miss", "dstream-fault",    "fp-disabled",  "illegal-opcode",
        "arithmetic", "mt-fpcr",         "machine-check",    "reset",        "other",
        "itb-miss",   "interrupt",       "istream-violation"};
    static_assert(std::size(kKeys) == static_cast<std::size_t>(Trap::istream_violation) + 1);
    return kKeys[static_cast<std::size_t>(trap)];
}

void Tally::add_time(const alpha_profileme_sample& sample, double period,
                     std::optional<Trap> kind) {
    double delay = ALPHA_PCTR_CTL_PCTR1(sample.pctr_ctl);
    const bool is_mispredict = kind == Trap::branch_mispredict || kind == Trap::jump_mispredict;
    const bool trapped = alpha_profileme_trapped(&sample) && kind;
    double refetch = 0;
    if (trapped) {
        refetch = kind == Trap::jump_mispredict ? kRefetchCyclesAfterJump : kRefetchCycles;
        // A mispredicted branch without a delay was not the last to finish. Fetching anew then
        // overlaps the wait for an earlier instruction, in part or in whole.
        refetch /= is_mispredict && delay == 0 ? 2 : 1;
    }
    // The wait for an Icache fill, or to enter PALcode, is no other instruction's fault.
    if (was_fetched_late(sample) && !(sample.i_stat & ALPHA_I_STAT_ICM) &&
        !(sample.pmpc & ALPHA_PMPC_PAL)) {
        delay -= std::min(delay, kRefetchCyclesInWindow);
    }
    caused.add(period * (delay + refetch));
    if (trapped)
        trap_tally(*kind).cycles.add(period * (is_mispredict ? refetch : delay + refetch));
    if ((!trapped || is_mispredict) && delay >= kLongWait) {
        long_waits.add(period * delay);
        if (delay >= kMemoryWait)
            memory_waits.add(period * delay);
    }
}

void Tally::add(const alpha_profileme_sample& sample, double period,
                std::optional<Instruction> instruction) {
    fetched.add(period);
    if (alpha_profileme_killed_early(&sample)) {
        killed_early.add(period);
        return;
    }
    mapped.add(period);
    counter.add(period * ALPHA_PCTR_CTL_PCTR1(sample.pctr_ctl));
    if (sample.pctr_ctl & ALPHA_PCTR_CTL_PM_STALLED)
        map_stalls.add(period);
    if (sample.i_stat & ALPHA_I_STAT_ICM)
        icache_fills.add(period);
    if (alpha_profileme_killed_late(&sample)) {
        killed_late.add(period);
        return;
    }

    const auto kind = trap_of(sample, instruction && instruction->is_jump());
    if (kind)
        trap_tally(*kind).count.add(period);
    add_time(sample, period, kind);
    // An unaligned access never retires: the kernel does its work, and steps over it.
    if (alpha_profileme_retired(&sample) || kind == Trap::jump_mispredict ||
        kind == Trap::unaligned) {
        // A conditional move is fetched as two instructions (HRM 6.10.3.2).
        executed.add(instruction && instruction->is_conditional_move() ? period / 2 : period);
    }
    if (!kind && instruction && instruction->is_conditional_branch()) {
        predicted.add(period);
        if (sample.pctr_ctl & ALPHA_PCTR_CTL_TAK)
            taken.add(period);
    }
}

Tally& Tally::operator+=(const Tally& other) {
    for (const auto sum :
         {&Tally::fetched, &Tally::killed_early, &Tally::mapped, &Tally::killed_late,
          &Tally::executed, &Tally::map_stalls, &Tally::icache_fills, &Tally::counter,
          &Tally::caused, &Tally::long_waits, &Tally::memory_waits, &Tally::predicted,
          &Tally::taken}) {
        this->*sum += other.*sum;
    }
    for (const TrapTally& added : other.traps) {
        TrapTally& sum = trap_tally(added.kind);
        sum.count += added.count;
        sum.cycles += added.cycles;
    }
    return *this;
}

TrapTally& Tally::trap_tally(Trap kind) {
    auto at = std::find_if(traps.begin(), traps.end(),
                           [kind](const auto& entry) { return entry.kind >= kind; });
    if (at == traps.end() || at->kind != kind)
        at = traps.insert(at, {kind, {}, {}});
    return *at;
}

Sum Tally::trap(Trap kind) const {
    for (const auto& entry : traps)
        if (entry.kind == kind)
            return entry.count;
    return {};
}

Sum Tally::trap_cycles(Trap kind) const {
    for (const auto& entry : traps)
        if (entry.kind == kind)
            return entry.cycles;
    return {};
}

Sum Tally::all_traps() const {
    Sum all;
    for (const auto& entry : traps)
        all += entry.count;
    return all;
}

Sum Tally::mispredicts() const {
    return trap(Trap::branch_mispredict) + trap(Trap::jump_mispredict);
}

Sum Tally::dtb_misses() const { return trap(Trap::dtb_miss) + trap(Trap::dtb_double_miss); }

Sum Tally::replays() const { return trap(Trap::replay) + trap(Trap::load_store_order); }

}  // namespace perfx::profileme
