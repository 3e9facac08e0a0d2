// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/costs.hpp"

#include <algorithm>
#include <utility>

#include "perfx/profileme/palcode.hpp"

namespace perfx::profileme {
namespace {

bool handles_dtb_misses(const Function& function) {
    return function.mode == Mode::Pal && (function.start == pal_entry::dtb_miss ||
                                          function.start == pal_entry::dtb_double_miss_3 ||
                                          function.start == pal_entry::dtb_double_miss_4);
}

bool handles_unaligned(const Function& function) {
    if (function.mode == Mode::Pal) {
        return function.start == pal_entry::unaligned;
    }
    return function.mode == Mode::Kernel &&
           (function.name.starts_with("entUna") || function.name.starts_with("do_entUna"));
}

// Shares a handler's time among the instructions that trapped to it, if any was seen to.
void charge_handler(std::vector<Cost>& costs, bool (*handles)(const Function&),
                    Sum (*traps)(const Tally&), double Cost::* charge) {
    const auto traps_of = [&](const Cost& cost) {
        return handles(*cost.site->function) ? 0 : traps(*cost.tally).total;
    };
    double all_traps = 0, time = 0;
    for (const Cost& cost : costs) {
        all_traps += traps_of(cost);
    }
    if (all_traps == 0) {
        return;
    }
    for (Cost& cost : costs) {
        time += handles(*cost.site->function) ? std::exchange(cost.own, 0) : 0;
    }
    for (Cost& cost : costs) {
        cost.*charge = time * traps_of(cost) / all_traps;
    }
}

// `costs` is in the order of comes_before().
void charge_refetches(std::vector<Cost>& costs, const Profile& profile) {
    const auto cost_at = [&](const Site& branch, std::uint64_t address) -> Cost* {
        const Site* site = profile.near(branch, address);
        if (!site) {
            return nullptr;
        }
        const auto at = std::partition_point(costs.begin(), costs.end(), [site](const Cost& cost) {
            return comes_before(*cost.site, *site);
        });
        return at != costs.end() && at->site == site ? &*at : nullptr;
    };
    for (Cost& branch : costs) {
        const Site& site = *branch.site;
        const double mispredicts = branch.tally->trap(Trap::branch_mispredict).total;
        if (mispredicts == 0 || !site.instruction || !site.instruction->is_conditional_branch()) {
            continue;
        }
        for (const std::uint64_t next :
             {site.address + Instruction::size, site.instruction->branch_target(site.address)}) {
            // Which way a mispredicted branch went is not recorded: take it to be either.
            if (Cost* waited = cost_at(site, next)) {
                const double moved = std::min(waited->own, mispredicts / 2 * mispredict_penalty);
                waited->own -= moved;
                branch.refetch += moved;
            }
        }
    }
}

// Where a jump went is not recorded, so every instruction gives up the same part of its time.
void charge_jumps(std::vector<Cost>& costs) {
    const auto penalty = [](const Cost& cost) {
        return cost.tally->trap(Trap::jump_mispredict).total * mispredict_penalty;
    };
    double penalties = 0, time = 0;
    for (const Cost& cost : costs) {
        penalties += penalty(cost);
        time += cost.own;
    }
    const double moved = std::min(penalties, time / 2);
    if (moved == 0) {
        return;
    }
    for (Cost& cost : costs) {
        cost.own -= moved * cost.own / time;
        cost.refetch += moved * penalty(cost) / penalties;
    }
}

// Nobody can change one instruction of PALcode, so a flow's time all goes to its first.
void merge_pal_flows(std::vector<Cost>& costs) {
    Cost* first = nullptr;
    for (Cost& cost : costs) {
        if (!first || first->site->function != cost.site->function) {
            first = &cost;
        } else if (cost.site->function->mode == Mode::Pal) {
            first->own += std::exchange(cost.own, 0);
        }
    }
}

double least_trap_cost(const Tally& tally) {
    const double mispredicts = tally.mispredicts().total;
    return mispredicts * mispredict_penalty +
           (tally.all_traps().total - mispredicts) * trap_penalty;
}

}  // namespace

std::vector<Cost> costs_of(const Section& section, const Profile& profile) {
    std::vector<Cost> costs;
    costs.reserve(section.tallies.size());
    for (const auto& [site, tally] : section.tallies) {
        costs.push_back(
            {site, &tally, has_time(section) ? tally.counter.total : least_trap_cost(tally)});
    }
    std::sort(costs.begin(), costs.end(),
              [](const Cost& a, const Cost& b) { return comes_before(*a.site, *b.site); });
    if (has_time(section)) {
        charge_handler(
            costs, handles_dtb_misses, [](const Tally& tally) { return tally.dtb_misses(); },
            &Cost::dtb_handler);
        charge_handler(
            costs, handles_unaligned,
            [](const Tally& tally) { return tally.trap(Trap::unaligned); },
            &Cost::unaligned_handler);
        charge_refetches(costs, profile);
        charge_jumps(costs);
        merge_pal_flows(costs);
    }
    std::stable_sort(costs.begin(), costs.end(),
                     [](const Cost& a, const Cost& b) { return a.total() > b.total(); });
    return costs;
}

}  // namespace perfx::profileme
