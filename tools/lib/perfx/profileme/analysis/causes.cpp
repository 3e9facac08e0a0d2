// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/base/text/units.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::counted;

// A cause is named if the lower limit of its part of the cost is at least this.
constexpr double kLeastPart = 0.1;
// An instruction that takes fewer cycles per execution than this is not slow.
constexpr double kLeastSlowCycles = 2.5;

struct TrapCause {
    std::string_view key;
    Trap kind;
    // Another kind with the same remedy, or the same again.
    Trap or_kind;
    // Whether a trapping attempt counts as an execution. Other traps abort it, and it runs again.
    bool is_execution;
    std::string_view of_one, of_several, advice;
};

// clang-format off
constexpr TrapCause kTrapCauses[] = {
    {"unaligned", Trap::unaligned, Trap::unaligned, true,
     "Its address is unaligned", "Unaligned accesses",
     "The kernel does each in software. Align the data, or copy it with memcpy()."},
    {"dtb-miss", Trap::dtb_miss, Trap::dtb_double_miss, false,
     "It misses the DTB", "DTB misses",
     "The DTB holds 128 pages of 8 KB. Visit memory in order, or pack the data closer."},
    {"mispredict", Trap::branch_mispredict, Trap::branch_mispredict, true,
     "This branch is mispredicted", "Mispredicted branches",
     "Make the outcome regular, or compute the result without a branch."},
    {"jump-mispredict", Trap::jump_mispredict, Trap::jump_mispredict, true,
     "This jump is mispredicted", "Mispredicted jumps and returns",
     "The target keeps changing. Group the work by target, or test for the common one first."},
    {"order-replay", Trap::load_store_order, Trap::load_store_order, false,
     "It is replayed", "Replayed loads",
     "The load ran ahead of a store to the same address. Keep the value in a register."},
    {"replay", Trap::replay, Trap::replay, false,
     "It is replayed", "Replayed accesses",
     "An access may load more than a recent store wrote, share a cache index with another, or find "
     "the memory queues full."},
    {"page-fault", Trap::dstream_fault, Trap::dstream_fault, false,
     "It takes a page fault", "Page faults",
     "Reuse memory rather than map it afresh."},
    {"emulated", Trap::arithmetic, Trap::illegal_opcode, false,
     "It traps", "Traps of arithmetic",
     "The kernel completes the instruction in software. Look for denormal or infinite operands."},
};
// clang-format on

const TrapCause& trap_cause(Trap kind) {
    return *std::find_if(std::begin(kTrapCauses), std::end(kTrapCauses),
                         [kind](const TrapCause& cause) { return cause.kind == kind; });
}

Sum both_kinds(const TrapCause& cause, const Tally& tally, Sum (Tally::*of)(Trap) const) {
    return (tally.*of)(cause.kind) +
           (cause.or_kind == cause.kind ? Sum() : (tally.*of)(cause.or_kind));
}

bool has_enough_samples(const Sum& sum) { return !Figure(0, {}, sum.effective_samples()).few; }

std::string how_often(const TrapCause& cause, const Tally& tally, const Section& section) {
    const Sum events = both_kinds(cause, tally, &Tally::trap);
    if (!has_enough_samples(events))
        return "in " + counted(events.samples, "sample", "samples") + ", too few to give a rate";
    if (!section.event.filters.keep_executions() || tally.executed.total == 0)
        return fmt::format("about {} times", short_count(events.total));
    Interval rate =
        share_interval(events, cause.is_execution ? tally.executed - events : tally.executed);
    if (!cause.is_execution)
        for (double* share : {&rate.value, &rate.low, &rate.high})
            *share = *share < 0.5 ? *share / (1 - *share) : 1;
    return fmt::format("in {} of its executions ({} to {})", short_percent(rate.value),
                       short_percent(rate.low), short_percent(rate.high));
}

// The nearest instruction, in a straight line before `site`, whose result it needs and which can be
// slow to give it.
const Site* slow_producer(const Site& site, const Profile& profile) {
    constexpr unsigned kReach = 16;
    std::vector<unsigned> rewritten;
    for (unsigned back = 1; site.instruction && back <= kReach; back++) {
        const Site* earlier = profile.near(site, site.address - back * Instruction::kSize);
        if (!earlier || !earlier->instruction || earlier->function != site.function)
            break;
        const Instruction in = *earlier->instruction;
        if (in.is_jump() || (in.is_branch() && !in.is_conditional_branch()))
            break;
        const auto result = in.result();
        if (!result || std::count(rewritten.begin(), rewritten.end(), *result))
            continue;
        if (site.instruction->reads(*result) &&
            (in.is_load() || in.is_multiply() || in.is_divide_or_root())) {
            return earlier;
        }
        rewritten.push_back(*result);
    }
    return nullptr;
}

// Weighs the evidence for each cause of one finding.
class Diagnosis {
public:
    Diagnosis(Instructions instructions, const Cost& cost, const Section& section,
              const Profile& profile)
        : instructions_(instructions), cost_(cost), section_(section), profile_(profile) {}

    std::vector<Cause> causes() {
        for (const TrapCause& cause : kTrapCauses)
            check_trap(cause);
        if (has_time(section_))
            check_loads();
        std::stable_sort(causes_.begin(), causes_.end(), [](const Cause& a, const Cause& b) {
            return a.part->value > b.part->value;
        });
        if (is_one() && has_time(section_) && explained_ < 0.4) {
            // "frequent" says that the instruction is not slow, which would contradict another
            // cause.
            if (Cause rest = remaining_cause(); causes_.empty() || rest.key != "frequent")
                causes_.push_back(std::move(rest));
        } else if (is_one() && causes_.empty()) {
            causes_.push_back({"unknown", "The table has the kinds of its traps."});
        }
        return std::move(causes_);
    }

private:
    [[nodiscard]] bool is_one() const { return instructions_.size() == 1; }
    [[nodiscard]] const Site& site() const { return *instructions_[0].site; }

    // The part of the cost that lies in the samples `own`, with `handler` cycles spent for them.
    // Returns nothing unless its lower limit reaches kLeastPart.
    std::optional<Interval> proven_part(Sum own, double handler = 0) {
        if (own.total <= 0)
            return std::nullopt;
        if (has_time(section_))
            own = own.scaled(cost_.own.total / cost_.tally.caused.total);
        Sum rest = cost_.own - own;
        rest.total += cost_.dtb.cycles.total + cost_.unaligned.cycles.total - handler;
        const Interval part = share_interval(own.scaled(1 + handler / own.total), rest);
        if (!(part.low >= kLeastPart))
            return std::nullopt;
        explained_ += part.value;
        return part;
    }

    [[nodiscard]] static std::string describe_part(std::string_view what, const Interval& part) {
        return fmt::format("{} take {} of it ({} to {}).", what, short_percent(part.value),
                           short_percent(part.low), short_percent(part.high));
    }

    void check_trap(const TrapCause& cause) {
        const Sum events = both_kinds(cause, cost_.tally, &Tally::trap);
        const double handler = cause.kind == Trap::dtb_miss    ? cost_.dtb.cycles.total
                               : cause.kind == Trap::unaligned ? cost_.unaligned.cycles.total
                                                               : 0;
        const auto part = proven_part(
            has_time(section_) ? both_kinds(cause, cost_.tally, &Tally::trap_cycles) : events,
            handler);
        if (!part)
            return;
        const bool is_return = is_one() && site().instruction && site().instruction->is_return();
        std::string words =
            is_one()
                ? fmt::format("{} {}.", is_return ? "This return is mispredicted" : cause.of_one,
                              how_often(cause, cost_.tally, section_))
                : describe_part(cause.of_several, *part);
        words.append(" ").append(is_return ? "Calls nest deeply, or do not pair with returns."
                                           : cause.advice);
        const bool has_handler = cause.kind == Trap::dtb_miss || cause.kind == Trap::unaligned ||
                                 cause.kind == Trap::dstream_fault ||
                                 cause.kind == Trap::arithmetic;
        if (has_handler && has_time(section_) && section_.event.filters.exclude_kernel)
            words += " The handler was not sampled: its time comes on top.";
        causes_.push_back({cause.key, std::move(words), events.samples, part});
    }

    void check_loads() {
        Sum waits, for_memory;
        for (const SampledInstruction& one : instructions_) {
            if (one.tally->long_waits.samples && awaited_load(*one.site, profile_)) {
                waits += one.tally->long_waits;
                for_memory += one.tally->memory_waits;
            }
        }
        const auto part = proven_part(waits);
        if (!part)
            return;
        std::string words = describe_part("Slow loads", *part);
        if (const Site* load = awaited_load(site(), profile_); is_one()) {
            words = fmt::format(
                "{} longer than a Dcache hit takes in {} of the {} samples that saw it run.",
                load == &site() ? "This load waited"
                                : fmt::format("It waited for \"{}\" at {}",
                                              assembly(*load, profile_), location(*load)),
                waits.samples, std::max(waits.samples, cost_.tally.executed.samples));
        }
        words +=
            share_interval(for_memory, waits - for_memory).low >= 0.5
                ? " The data probably comes from memory, past both caches. Use less data, "
                  "visit it in order, or prefetch it."
                : " The data is probably not in the 64 KB Dcache. Use less, or reuse it sooner.";
        causes_.push_back({"slow-load", std::move(words), waits.samples, part});
    }

    // Explains the time of one instruction that neither traps nor slow loads account for.
    [[nodiscard]] Cause remaining_cause() const {
        const Tally& tally = cost_.tally;
        if (!has_enough_samples(tally.executed) || !has_enough_samples(cost_.own)) {
            return {"unknown", causes_.empty() ? "There are too few samples to say why."
                                               : "There are too few samples to say what else."};
        }
        const double cycles = cost_.total().total / tally.executed.total;
        const std::string each = fmt::format("{:.1f} cycles each time", cycles);
        const std::string runs = "runs about " + short_count(tally.executed.total) + " times";
        const auto& in = site().instruction;
        const Interval fills =
            share_interval(tally.icache_fills, tally.mapped - tally.icache_fills);
        if (fills.low >= 0.25) {
            return {"icache-miss",
                    "It is often not in the Icache. Keep the busy code small and together.",
                    tally.icache_fills.samples};
        }
        if (!in) {
            return {"unknown", fmt::format("It takes {}, and {}. Without its code, the report "
                                           "cannot say why, nor whether it works or only waits.",
                                           each, runs)};
        }
        if (cycles < kLeastSlowCycles) {
            return {"frequent", fmt::format("It is not slow ({}), but {}. Do this work less often.",
                                            each, runs)};
        }
        if (in->is_divide_or_root()) {
            return {"divide", "It takes " + each +
                                  ": divisions and square roots are not pipelined. Multiply by a "
                                  "reciprocal, or do fewer."};
        }
        constexpr double kLongestLatency = 13;
        if ((in->is_multiply() || in->is_float_operation()) && cycles < kLongestLatency) {
            return {"latency", "It takes " + each +
                                   ", with too little other work to overlap. Break up the chain of "
                                   "results that depend on each other."};
        }
        if (const Site* producer = slow_producer(site(), profile_)) {
            return {"latency",
                    fmt::format("It takes {}, and needs the result of \"{}\" at {}. Give the "
                                "processor other work to do meanwhile.",
                                each, assembly(*producer, profile_), location(*producer))};
        }
        return {"unknown", fmt::format("It takes {}, and {}. The samples show no cause for {}.",
                                       each, runs, causes_.empty() ? "that" : "most of that")};
    }

    Instructions instructions_;
    const Cost& cost_;
    const Section& section_;
    const Profile& profile_;
    std::vector<Cause> causes_;
    double explained_ = 0;
};

}  // namespace

const Site* awaited_load(const Site& site, const Profile& profile) {
    const auto is_load = [](const Site* one) {
        return one && one->instruction && one->instruction->is_load();
    };
    if (is_load(&site))
        return &site;
    const auto& in = site.instruction;
    const bool is_slow_itself = in && (in->is_multiply() || in->is_float_operation());
    const Site* producer = is_slow_itself ? nullptr : slow_producer(site, profile);
    return is_load(producer) ? producer : nullptr;
}

std::vector<Cause> causes_of(Instructions instructions, const Cost& cost, const Section& section,
                             const Profile& profile) {
    return Diagnosis(instructions, cost, section, profile).causes();
}

std::string where_seen(Trap kind, const Costs& costs) {
    constexpr std::size_t kMostPlaces = 3;
    std::vector<std::pair<std::uint64_t, const Site*>> seen;
    for (const Instructions function : costs.functions()) {
        for (const SampledInstruction& one : function)
            if (const auto samples = one.tally->trap(kind).samples)
                seen.emplace_back(samples, one.site);
    }
    std::stable_sort(seen.begin(), seen.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::string list;
    for (const auto& [samples, site] : std::span(seen).first(std::min(seen.size(), kMostPlaces))) {
        list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", location(*site),
                            counted(samples, "sample", "samples"));
    }
    if (seen.size() > kMostPlaces)
        list += " and " + counted(seen.size() - kMostPlaces, "other", "others");
    return list;
}

Cause cause_of_handler(Trap kind, const Costs& costs) {
    const TrapCause& cause = trap_cause(kind);
    const std::string places = where_seen(kind, costs);
    return {cause.key, fmt::format("{} {}",
                                   places.empty() ? "No sample saw an instruction trap to it."
                                                  : "The traps were seen at " + places + ".",
                                   cause.advice)};
}

}  // namespace perfx::profileme
