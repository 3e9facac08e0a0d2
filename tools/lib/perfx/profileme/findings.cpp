// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/profileme/costs.hpp"
#include "perfx/profileme/wording.hpp"

namespace perfx::profileme {
namespace {

constexpr std::size_t most_findings = 5;
// Of the first finding's cost, and of one finding's cost.
constexpr double least_finding = 0.1, least_cause = 0.25;

// In cycles per execution. Latencies: HRM table 2-4.
constexpr double unhindered = 2.5, dcache_miss = 5, bcache_miss = 40;

struct Suspect {
    double cycles;
    Cause cause;
};

std::string how_often(const Sum& events, const Tally& tally, const Section& section) {
    if (!section.event.filters.keep_executions() || tally.executed.total == 0) {
        return fmt::format("about {} times", short_count(events.total));
    }
    const double rate = events.total / tally.executed.total;
    return rate > 0.95
               ? "on about every execution"
               : fmt::format("in {:.{}f}% of its executions", 100 * rate, rate < 0.01 ? 1 : 0);
}

std::vector<Suspect> trap_suspects(const Cost& cost, const Section& section) {
    const Tally& tally = *cost.tally;
    std::vector<Suspect> suspects;
    double unexplained = cost.own;
    const auto suspect = [&](std::string_view key, const Sum& events, double penalty,
                             double charged, fmt::format_string<std::string> words) {
        if (events.samples) {
            const double own = std::min(unexplained, events.total * penalty);
            unexplained -= own;
            suspects.push_back(
                {own + charged, {key, fmt::format(words, how_often(events, tally, section))}});
        }
    };
    suspect("unaligned", tally.trap(Trap::unaligned), trap_penalty, cost.unaligned_handler,
            "Its address is unaligned {}, and the kernel does the access in software. Align the "
            "data, or copy it with memcpy().");
    suspect("dtb-miss", tally.dtb_misses(), trap_penalty, cost.dtb_handler,
            "It misses the DTB {}: the data is spread over more than its 128 pages of 8 KB. Visit "
            "memory in order, or pack the data closer.");
    suspect("mispredict", tally.trap(Trap::branch_mispredict), mispredict_penalty, cost.refetch,
            "This branch is mispredicted {}. Make its outcome regular, or compute the result "
            "without a branch.");
    suspect("jump-mispredict", tally.trap(Trap::jump_mispredict), mispredict_penalty, cost.refetch,
            cost.site->instruction && cost.site->instruction->is_return()
                ? fmt::format_string<std::string>(
                      "This return is mispredicted {}: calls nest deeply, or do not pair with "
                      "returns.")
                : fmt::format_string<std::string>(
                      "This jump is mispredicted {}: its target keeps changing. Group the work by "
                      "target, or test for the common one first."));
    suspect("order-replay", tally.trap(Trap::load_store_order), trap_penalty, 0,
            "It is replayed {}, having run ahead of a store to the same address. Keep the value in "
            "a register.");
    suspect("replay", tally.trap(Trap::replay), trap_penalty, 0,
            "It is replayed {}. It may load more than a recent store wrote, share a cache index "
            "with another access, or find the memory queues full.");
    suspect("page-fault", tally.trap(Trap::dstream_fault), trap_penalty, 0,
            "It takes a page fault {}. Reuse memory rather than map it afresh.");
    suspect("emulated", tally.trap(Trap::arithmetic) + tally.trap(Trap::illegal_opcode),
            trap_penalty, 0,
            "It traps {}, and the kernel completes it in software. Look for denormal or infinite "
            "operands.");
    return suspects;
}

// The nearest instruction, in a straight line before `site`, whose result it needs and which can be
// slow to give it.
const Site* slow_producer(const Site& site, const Profile& profile) {
    constexpr unsigned reach = 16;
    std::vector<unsigned> rewritten;
    for (unsigned back = 1; site.instruction && back <= reach; back++) {
        const Site* earlier = profile.near(site, site.address - back * Instruction::size);
        if (!earlier || !earlier->instruction || earlier->function != site.function) {
            break;
        }
        const Instruction in = *earlier->instruction;
        if (in.is_jump() || (in.is_branch() && !in.is_conditional_branch())) {
            break;
        }
        const auto result = in.result();
        if (!result || std::count(rewritten.begin(), rewritten.end(), *result)) {
            continue;
        }
        if (site.instruction->reads(*result) &&
            (in.is_load() || in.is_multiply() || in.is_divide_or_root())) {
            return earlier;
        }
        rewritten.push_back(*result);
    }
    return nullptr;
}

std::string_view likely_source(double cycles) {
    if (cycles >= bcache_miss) {
        return "the data probably comes from memory, past both caches. Use less data, visit it in "
               "order, or prefetch it";
    }
    return cycles >= dcache_miss
               ? "it probably misses the 64 KB Dcache. Use less data, or reuse it sooner"
               : "some loads miss the Dcache, or each must wait for the one before";
}

// For the time that traps do not explain.
Cause cause_of_wait(const Cost& cost, double wait, const Profile& profile) {
    const Site& site = *cost.site;
    const Tally& tally = *cost.tally;
    if (site.function->mode == Mode::Pal) {
        return {
            "palcode",
            "This is a whole routine of PALcode, which runs for TB misses, traps, interrupts and "
            "system calls. Cause fewer of the kind that its name says."};
    }
    if (tally.executed.total == 0) {
        return {"unknown", "No sample saw it execute."};
    }
    const double cycles = wait / tally.executed.total;
    const std::string each = fmt::format("{:.1f} cycles each time", cycles);
    const auto& in = site.instruction;
    if (cycles < unhindered) {
        return {"frequent", fmt::format("It is not slow ({}), but runs about {} times. Do this "
                                        "work less often.",
                                        each, short_count(tally.executed.total))};
    }
    if (tally.icache_fills.total >= tally.mapped.total / 4) {
        return {"icache-miss", "It waits " + each +
                                   ", and is often not in the Icache. Keep the busy code small "
                                   "and together."};
    }
    if (in && in->is_load()) {
        return {"slow-load", fmt::format("This load takes {}: {}.", each, likely_source(cycles))};
    }
    if (in && in->is_divide_or_root()) {
        return {"divide", "It takes " + each +
                              ": divisions and square roots are not pipelined. Multiply by a "
                              "reciprocal, or do fewer."};
    }
    if (in && (in->is_multiply() || in->is_float_operation()) && cycles < trap_penalty) {
        return {"latency", "It takes " + each +
                               ", with too little other work to overlap. Break up the chain of "
                               "results that depend on each other."};
    }
    if (const Site* producer = slow_producer(site, profile)) {
        const std::string waits = fmt::format("It waits {} for \"{}\" at {}", each,
                                              assembly(*producer, profile), location(*producer));
        return producer->instruction->is_load()
                   ? Cause{"slow-load", fmt::format("{}: {}.", waits, likely_source(cycles))}
                   : Cause{"latency", waits + ". Give the processor other work to do meanwhile."};
    }
    return {"unknown", "It waits " + each +
                           ", for nothing that ProfileMe records. A cache miss, or a mispredicted "
                           "jump to here, would do that."};
}

std::vector<Cause> causes_of(const Cost& cost, const Section& section, const Profile& profile) {
    std::vector<Suspect> suspects = trap_suspects(cost, section);
    double wait = cost.total();
    for (const Suspect& suspect : suspects) {
        wait -= suspect.cycles;
    }
    if (has_time(section)) {
        Cause cause = cause_of_wait(cost, wait, profile);
        // Beside a trap that matters, it is no news that the instruction is otherwise quick.
        if (cause.key != "frequent" || wait > cost.total() * (1 - least_cause)) {
            suspects.push_back({wait, std::move(cause)});
        }
    }
    std::stable_sort(suspects.begin(), suspects.end(),
                     [](const Suspect& a, const Suspect& b) { return a.cycles > b.cycles; });
    std::vector<Cause> causes;
    for (Suspect& suspect : suspects) {
        // An access that misses the DTB has most likely left the caches as well.
        const bool explains_wait = suspect.cause.key == "dtb-miss" &&
                                   cost.tally->dtb_misses().total >= cost.tally->executed.total / 4;
        if (causes.empty() || explains_wait || suspect.cycles >= cost.total() * least_cause) {
            causes.push_back(std::move(suspect.cause));
        }
    }
    return causes;
}

}  // namespace

std::vector<Finding> findings_of(const Section& section, const Profile& profile,
                                 const SymbolFilter& filter) {
    const double time = sum_of(section).counter.total;
    std::vector<Finding> findings;
    double greatest = 0;
    for (const Cost& cost : costs_of(section, profile)) {
        if (findings.size() == most_findings || cost.total() <= greatest * least_finding) {
            break;
        }
        if (!filter.matches(*cost.site->function)) {
            continue;
        }
        Finding finding{cost.site, std::nullopt, cost.tally->mapped.samples < enough_samples,
                        causes_of(cost, section, profile)};
        if (has_time(section)) {
            finding.time_share = cost.total() / time;
        }
        if (!finding.causes.empty()) {
            greatest = std::max(greatest, cost.total());
            findings.push_back(std::move(finding));
        }
    }
    return findings;
}

}  // namespace perfx::profileme
