// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/breakdown.hpp"

#include <algorithm>
#include <array>

#include "perfx/profileme/analysis/causes.hpp"
#include "perfx/profileme/analysis/loops.hpp"
#include "perfx/profileme/analysis/runtime.hpp"

namespace perfx::profileme {
namespace {

enum Kind : std::uint8_t {
    dtb_miss,
    mispredict,
    unaligned,
    slow_load,
    divide,
    replay,
    other_trap,
    unknown_wait,
    waiting,
    work,
};

using Totals = std::array<TimeByCause, work + 1>;

constexpr Totals kCauses{{
    {"dtb-miss", "DTB misses"},
    {"mispredict", "mispredicts"},
    {"unaligned", "unaligned accesses"},
    {"slow-load", "slow loads"},
    {"divide", "divides"},
    {"replay", "replays"},
    {"other-trap", "other traps, without their handlers"},
    {"unknown-wait", "long waits in PALcode, or in code that was not found"},
    {"idle", "idle or spinning"},
    {"work", "plain work"},
}};

Kind kind_of(Trap trap) {
    switch (trap) {
        case Trap::dtb_miss:
        case Trap::dtb_double_miss:
            return dtb_miss;
        case Trap::branch_mispredict:
        case Trap::jump_mispredict:
            return mispredict;
        case Trap::unaligned:
            return unaligned;
        case Trap::replay:
        case Trap::load_store_order:
            return replay;
        default:
            return other_trap;
    }
}

// Divides the time of an instruction that was not spent handling another's trap.
void add_own_time(Totals& totals, const SampledInstruction& one, const Profile& profile) {
    Sum rest = one.tally->caused;
    const auto take = [&](Kind kind, const Sum& cycles) {
        totals[kind].cycles += cycles.scaled(one.own_part);
        rest = rest - cycles;
    };
    for (const TrapTally& trap : one.tally->traps)
        take(kind_of(trap.kind), trap.cycles);
    const auto& in = one.site->instruction;
    if (one.tally->long_waits.samples && (!in || awaited_load(*one.site, profile)))
        take(in ? slow_load : unknown_wait, one.tally->long_waits);
    totals[in && in->is_divide_or_root() ? divide : work].cycles += rest.scaled(one.own_part);
}

void add_function(Totals& totals, Instructions function, const Profile& profile) {
    std::vector<Instructions> spins = loops_in(function);
    std::erase_if(spins, [](Instructions loop) { return !is_spin_loop(loop); });
    const bool idles = is_idle(function_of(function));
    const bool divides = !software_division(function_of(function)).empty();
    for (const SampledInstruction& one : function) {
        const bool spins_here = std::ranges::any_of(spins, [&](Instructions loop) {
            return &one >= &loop.front() && &one <= &loop.back();
        });
        if (idles || spins_here || divides)
            totals[divides ? divide : waiting].cycles += one.tally->caused.scaled(one.own_part);
        else if (one.own_part > 0)
            add_own_time(totals, one, profile);
    }
}

}  // namespace

std::vector<TimeByCause> time_by_cause(const Section& section, const Profile& profile) {
    if (!has_time(section))
        return {};
    const Costs costs(section);
    Totals totals = kCauses;
    for (const Instructions function : costs.functions())
        add_function(totals, function, profile);
    totals[dtb_miss].cycles += costs.dtb_handler().cycles;
    totals[unaligned].cycles += costs.unaligned_handler().cycles;

    const Tally whole = sum_of(section);
    totals[mispredict].traps = whole.mispredicts();
    if (section.event.filters.keep_all_outcomes()) {
        totals[dtb_miss].traps = costs.dtb_handler().traps;
        totals[unaligned].traps = costs.unaligned_handler().traps;
        totals[replay].traps = whole.replays();
    }
    std::vector<TimeByCause> causes;
    for (TimeByCause& cause : totals) {
        // An access that traps does not retire, though its handler does.
        const bool is_hidden = !section.event.filters.keep_all_outcomes() &&
                               cause.cycles.total <= 0 &&
                               (&cause == &totals[dtb_miss] || &cause == &totals[unaligned] ||
                                &cause == &totals[replay]);
        cause.share = share_interval(cause.cycles, costs.whole() - cause.cycles);
        if (!is_hidden)
            causes.push_back(cause);
    }
    return causes;
}

}  // namespace perfx::profileme
