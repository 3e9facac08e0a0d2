// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/costs.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "perfx/profileme/decode/palcode.hpp"

namespace perfx::profileme {
namespace {

bool is_pal(const Function& function, std::uint64_t entry) {
    return function.mode == Mode::pal && function.start == entry;
}

bool handles_dtb_misses(const Function& function) {
    return function.mode == Mode::pal && pal_entry::is_for_dtb_miss(function.start);
}

bool enters_unaligned_handler(const Function& function) {
    return is_pal(function, pal_entry::kUnaligned) ||
           (function.mode == Mode::kernel && function.name.starts_with("entUna"));
}

bool handles_unaligned(const Function& function) {
    return enters_unaligned_handler(function) ||
           (function.mode == Mode::kernel && function.name.starts_with("do_entUna"));
}

// How often one unaligned trap runs code that has other users too: the limit on the kernel's
// warnings, with its lock, and the return to user mode (arch/alpha/kernel/traps.c and entry.S).
double calls_per_unaligned_trap(const Function& function) {
    constexpr std::string_view kOnce[] = {"___ratelimit",        "_raw_spin_trylock",
                                          "do_raw_spin_trylock", "_raw_spin_unlock_irqrestore",
                                          "do_raw_spin_unlock",  "ret_from_sys_call",
                                          "ret_to_user",         "restore_all",
                                          "restore_other"};
    if (function.mode == Mode::kernel) {
        return std::find(std::begin(kOnce), std::end(kOnce), function.name) != std::end(kOnce) ? 1
                                                                                               : 0;
    }
    return is_pal(function, pal_entry::kSwpipl) ? 3 : is_pal(function, pal_entry::kRti) ? 1 : 0;
}

// How often code without loops was run: the mean executions of its instructions.
class Passes {
public:
    void add(Instructions instructions) {
        for (const SampledInstruction& one : instructions) {
            executions_ += one.tally->executed.total;
            instructions_ += one.tally->executed.samples > 0;
        }
    }
    [[nodiscard]] double count() const { return instructions_ ? executions_ / instructions_ : 0; }

private:
    double executions_ = 0;
    unsigned instructions_ = 0;
};

double passes(Instructions instructions) {
    Passes all;
    all.add(instructions);
    return all.count();
}

// For each function, the part of its time that served unaligned traps.
std::vector<double> unaligned_parts(const std::vector<Instructions>& functions) {
    Passes traps;
    for (const Instructions instructions : functions)
        if (enters_unaligned_handler(function_of(instructions)))
            traps.add(instructions);
    std::vector<double> parts;
    double pal_flows = 0, unaligned_pal_flows = 0;
    for (const Instructions instructions : functions) {
        const Function& function = function_of(instructions);
        const double runs = passes(instructions);
        const double for_traps = calls_per_unaligned_trap(function) * traps.count();
        parts.push_back(handles_unaligned(function) ? 1
                        : for_traps > 0             ? for_traps / std::max(runs, for_traps)
                                                    : 0);
        // PALcode's flows go on in shared code, all but those of TB misses.
        if (function.mode == Mode::pal && !handles_dtb_misses(function) &&
            function.start != pal_entry::kItbMiss && function.start != pal_entry::kShared) {
            const double executions = runs * static_cast<double>(instructions.size());
            pal_flows += executions;
            unaligned_pal_flows += executions * parts.back();
        }
    }
    for (std::size_t i = 0; i < functions.size(); i++)
        if (is_pal(function_of(functions[i]), pal_entry::kShared) && pal_flows > 0)
            parts[i] = unaligned_pal_flows / pal_flows;
    return parts;
}

// A double miss is a trap within the handler of the first miss.
Sum dtb_traps(const SampledInstruction& one) {
    return one.site->function->mode == Mode::pal ? Sum() : one.tally->dtb_misses();
}

Sum cycles_for(const Sum& traps, const TrapHandler& handler) {
    return traps.total > 0 ? handler.cycles.scaled(traps.total / handler.traps.total) : Sum();
}

}  // namespace

Costs::Costs(const Section& section) : has_time_(has_time(section)) {
    instructions_.reserve(section.tallies.size());
    for (const auto& [site, tally] : section.tallies)
        instructions_.push_back({site, &tally});
    std::sort(instructions_.begin(), instructions_.end(),
              [](const auto& a, const auto& b) { return comes_before(*a.site, *b.site); });
    for (auto first = instructions_.begin(), end = first; first != instructions_.end();
         first = end) {
        for (; end != instructions_.end() && end->site->function == first->site->function; ++end)
            whole_ += cycles_of(*end->tally);
        functions_.emplace_back(first, end);
    }
    if (has_time_)
        find_handlers();
}

Sum Costs::cycles_of(const Tally& tally) const {
    return has_time_ ? tally.caused : tally.all_traps();
}

void Costs::find_handlers() {
    const std::vector<double> parts = unaligned_parts(functions_);
    auto one = instructions_.begin();
    for (std::size_t i = 0; i < functions_.size(); i++) {
        const bool is_dtb = handles_dtb_misses(function_of(functions_[i]));
        const double part = is_dtb ? 1 : parts[i];
        for (const auto end = one + std::ssize(functions_[i]); one != end; ++one) {
            one->own_part = 1 - part;
            if (part > 0)
                (is_dtb ? dtb_ : unaligned_).cycles += one->tally->caused.scaled(part);
            dtb_.traps += dtb_traps(*one);
            unaligned_.traps += one->tally->trap(Trap::unaligned);
        }
    }
}

Cost Costs::of(Instructions instructions) const {
    Cost cost;
    for (const SampledInstruction& one : instructions) {
        cost.tally += *one.tally;
        cost.own += cycles_of(*one.tally).scaled(one.own_part);
        if (has_time_) {
            cost.dtb.traps += dtb_traps(one);
            cost.unaligned.traps += one.tally->trap(Trap::unaligned);
        }
    }
    cost.dtb.cycles = cycles_for(cost.dtb.traps, dtb_);
    cost.unaligned.cycles = cycles_for(cost.unaligned.traps, unaligned_);
    return cost;
}

Interval Costs::share(const Cost& cost, double factor) const {
    const auto interval = [factor](Sum part, const Sum& whole) {
        Sum rest = whole - part;
        part.variance /= factor;
        rest.variance /= factor;
        return competing_share_interval(part, rest);
    };
    // A handler's time is divided among instructions by their trap samples, which adds an error.
    Sum total = cost.total();
    double fewer = 0, greater = 0;
    for (const auto& [part, all, kind] : {std::tuple(cost.dtb, dtb_, Trap::dtb_miss),
                                          {cost.unaligned, unaligned_, Trap::unaligned}}) {
        if (part.cycles.total <= 0)
            continue;
        if (part.traps.total < all.traps.total / 2) {
            // Each of those samples is heavier by the handler's time for one trap.
            const double own = cost.tally.trap_cycles(kind).total, added = part.cycles.total;
            total.variance += (2 * own + added) * added / part.traps.effective_samples();
        } else {
            // These instructions have most of the traps, so the error is that of their share of
            // them.
            const Interval traps = interval(part.traps, all.traps);
            const double handler = all.cycles.total / whole_.total;
            fewer += handler * (traps.value - traps.low);
            greater += handler * (traps.high - traps.value);
        }
    }
    Interval share = interval(total, whole_ + Sum{0, 0, total.variance - cost.total().variance});
    share.low = std::max(0.0, share.low - fewer);
    share.high = std::min(1.0, share.high + greater);
    return share;
}

}  // namespace perfx::profileme
