// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/profileme/analysis/loops.hpp"
#include "perfx/profileme/analysis/runtime.hpp"
#include "perfx/profileme/decode/palcode.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

// A list grows beyond this only by instructions that may hold a notable share.
constexpr std::size_t kUsualFindings = 5;
// Shares of the time of the chosen functions, idle time aside.
constexpr double kNotableShare = 0.05, kLeastShare = 0.01;

std::uint64_t samples_of(const Cost& cost) {
    return cost.tally.mapped.samples - cost.tally.killed_late.samples;
}

void rank(std::vector<Finding>& findings) {
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& a, const Finding& b) { return a.share.low > b.share.low; });
}

std::optional<Cause> cause_of_whole_function(const Function& function) {
    if (is_idle(function))
        return Cause{"idle", "This is the kernel's idle loop: the processor had nothing to do."};
    if (const auto operation = software_division(function); !operation.empty()) {
        return Cause{"software-divide",
                     fmt::format("This is integer '{}', which Alpha does in software. Divide less "
                                 "often, or by a constant; for a power of two, {}.",
                                 operation, operation == "%" ? "use a mask" : "shift")};
    }
    if (function.mode != Mode::pal)
        return std::nullopt;
    if (function.start == pal_entry::kShared) {
        return Cause{"palcode",
                     "This is the PALcode outside the entry slots, where traps, interrupts and "
                     "system calls go on. An address there does not say which of them it served."};
    }
    return Cause{"palcode",
                 "This is a routine of PALcode, which runs for TB misses, traps, interrupts and "
                 "system calls. Cause fewer of the kind that its name says."};
}

class FindingSearch {
public:
    FindingSearch(const Section& section, const Profile& profile, const SymbolFilter& filter)
        : section_(section),
          profile_(profile),
          costs_(section),
          regions_(profile),
          filter_(filter),
          filtered_(!filter.text().empty()) {
        double left_out = 0;
        for (const Instructions function : costs_.functions()) {
            const bool is_chosen = filter.matches(function_of(function));
            if (is_chosen)
                functions_.push_back(function);
            if (!is_chosen || is_idle(function_of(function)))
                left_out += estimate(function);
        }
        // The floor keeps the report of a nearly idle machine from asking for more samples.
        base_ = std::max(1 - left_out, filtered_ ? 1e-6 : kNotableShare);
    }

    Findings findings() {
        if (costs_.whole().total <= 0)
            return {};
        for (const Instructions function : functions_)
            if (estimate(function) >= kLeastShare * base_)
                consider_function(function);
        consider_unlisted_instructions();
        keep_largest(found_.narrow);
        if (listed_share([](const Finding&) { return true; }) < 0.75 * base_) {
            std::for_each(functions_.begin(), functions_.end(),
                          [this](Instructions function) { add_loop_or_function(function); });
        }
        add_handler(Trap::dtb_miss, costs_.dtb_handler());
        add_handler(Trap::unaligned, costs_.unaligned_handler());
        rank(found_.wide);
        found_.wide.resize(std::min(found_.wide.size(), kUsualFindings));
        add_remarks();
        if (has_time(section_))
            found_.suggestions = byte_access_suggestions(costs_, filter_);
        return std::move(found_);
    }

private:
    [[nodiscard]] double estimate(Instructions instructions) const {
        const double whole = costs_.whole().total;
        return whole > 0 ? costs_.of(instructions).total().total / whole : 0;
    }

    template <typename Filter>
    [[nodiscard]] double listed_share(const Filter& counts) const {
        double sum = 0;
        for (const Finding& finding : found_.narrow)
            sum += counts(finding) ? finding.claim() : 0;
        return sum;
    }

    [[nodiscard]] Finding finding_of(Scope scope, Instructions instructions, const Cost& cost,
                                     std::optional<Cause> known_cause = {}) const {
        std::vector<Cause> causes = known_cause ? std::vector{std::move(*known_cause)}
                                                : causes_of(instructions, cost, section_, profile_);
        for (Cause& cause : causes)
            cause.data = data_of(instructions, cause.key, section_, regions_);
        return {scope,
                instructions.front().site,
                instructions.back().site,
                costs_.share(cost),
                samples_of(cost),
                std::move(causes),
                callers_of(instructions, section_)};
    }

    void consider_function(Instructions function) {
        if (auto cause = cause_of_whole_function(function_of(function))) {
            consider(Scope::function, function, std::move(cause));
            return;
        }
        auto next = function.begin();
        const auto consider_each_before = [&](Instructions::iterator end) {
            for (; next != end; ++next)
                consider(Scope::instruction, {next, 1});
        };
        for (const Instructions loop : loops_in(function)) {
            if (loop.data() >= std::to_address(next) && is_spin_loop(loop)) {
                consider_each_before(loop.begin());
                consider(
                    Scope::loop, loop,
                    Cause{"spin",
                          "This is a spin loop: it does no work, and waits for another thread, a "
                          "device or the clock. Look at what it waits for, or sleep instead."});
                next = loop.end();
            }
        }
        consider_each_before(function.end());
    }

    void consider(Scope scope, Instructions instructions, std::optional<Cause> known_cause = {}) {
        const Cost cost = costs_.of(instructions);
        if (cost.total().total < kLeastShare * base_ * costs_.whole().total)
            return;
        const Interval share = costs_.share(cost);
        // A lower limit of a 200th of the estimate takes more than three samples of like weight.
        const bool may_be_notable = share.value >= 2 * kLeastShare * base_ &&
                                    share.high >= kNotableShare * base_ &&
                                    share.low >= share.value / 200 && samples_of(cost) > 3;
        if (is_proven(share) || may_be_notable)
            found_.narrow.push_back(finding_of(scope, instructions, cost, std::move(known_cause)));
        update_samples_needed(cost);
    }

    void update_samples_needed(const Cost& cost) {
        constexpr double kMaxFactor = 1e6;
        const auto is_undecided = [&](const Interval& share) {
            return !is_proven(share) && share.high >= kNotableShare * base_;
        };
        highest_limit_ = std::max(highest_limit_, costs_.share(cost).high);
        double factor = 1;
        while (factor < kMaxFactor && is_undecided(costs_.share(cost, factor)))
            factor *= 2;
        sample_factor_ = std::max(sample_factor_, factor);
    }

    // Accounts for the instructions whose shares were too small to consider, or that had no sample.
    void consider_unlisted_instructions() {
        const Sum& whole = costs_.whole();
        const double part = kLeastShare * base_;
        Cost cost;
        cost.own = {0, whole.total * part, whole.variance * part};
        update_samples_needed(cost);
    }

    void keep_largest(std::vector<Finding>& findings) const {
        rank(findings);
        std::vector<Finding> kept;
        for (Finding& finding : findings) {
            const bool is_usual = kept.size() < kUsualFindings &&
                                  (kept.empty() || finding.share.value >= kept[0].share.value / 10);
            if (is_usual || finding.share.high >= kNotableShare * base_)
                kept.push_back(std::move(finding));
        }
        findings = std::move(kept);
    }

    // Names the function, or a loop that holds most of its time, unless the narrow findings do.
    void add_loop_or_function(Instructions function) {
        const double share = estimate(function);
        const double listed = listed_share([&](const Finding& finding) {
            return finding.site->function == &function_of(function);
        });
        if (share < 2 * kLeastShare * base_ || listed > 0.75 * share || function.size() == 1 ||
            cause_of_whole_function(function_of(function))) {
            return;
        }
        Instructions best = function;
        for (const Instructions loop : loops_in(function)) {
            if (loop.size() > 1 && loop.size() < best.size() && estimate(loop) >= 0.6 * share &&
                !is_spin_loop(loop) && is_proven(costs_.share(costs_.of(loop)))) {
                best = loop;
            }
        }
        const Scope scope = best.size() < function.size() ? Scope::loop : Scope::function;
        if (const Cost cost = costs_.of(best); is_proven(costs_.share(cost)))
            found_.wide.push_back(finding_of(scope, best, cost));
    }

    // A handler gets far more samples than the instructions that trap to it, so it can be proven
    // alone.
    void add_handler(Trap kind, const TrapHandler& handler) {
        Cost cost;
        cost.own = handler.cycles;
        const Interval share = costs_.share(cost);
        double listed_traps = 0;
        for (const Finding& finding : found_.narrow)
            if (is_proven(finding.share))
                listed_traps += section_.tallies.at(finding.site).trap(kind).total;
        if (!filtered_ && share.value >= 2 * kLeastShare * base_ && is_proven(share) &&
            listed_traps <= 0.75 * handler.traps.total) {
            Cause cause = cause_of_handler(kind, costs_);
            cause.data = data_of(costs_.instructions(), cause.key, section_, regions_);
            found_.wide.push_back(
                {Scope::handler, nullptr, nullptr, share, handler.cycles.samples, {cause}});
        }
    }

    void add_remarks() {
        const char* of_what = has_time(section_) ? "time" : "traps";
        found_.flat = !filtered_ && highest_limit_ < kNotableShare * base_;
        if (found_.flat) {
            found_.remarks.push_back(
                fmt::format("The profile is flat: no instruction holds more than {} of the {}.",
                            short_percent(highest_limit_), of_what));
        }
        const double proven = listed_share([](const Finding& one) { return is_proven(one.share); });
        if (sample_factor_ > 1 && proven < 1 - kNotableShare * base_) {
            const auto samples = static_cast<double>(sum_of(section_).fetched.samples);
            found_.samples_needed = static_cast<std::uint64_t>(samples * sample_factor_);
            found_.remarks.push_back(fmt::format(
                "There are too few samples for an estimate of every instruction that may hold {} "
                "of "
                "the {}. That takes about {} samples, {:.0f} times as many: record for longer, or "
                "at a higher rate (-F).",
                short_percent(kNotableShare * base_), of_what,
                short_count(samples * sample_factor_), sample_factor_));
        }
        if (section_.event.filters.exclude_kernel && costs_.unaligned_handler().traps.samples) {
            found_.remarks.push_back("Unaligned accesses were seen at " +
                                     where_seen(Trap::unaligned, costs_) +
                                     ". Each runs some hundreds of instructions in the kernel, "
                                     "which was not sampled, so "
                                     "their cost is unknown and far higher than it looks here.");
        }
    }

    const Section& section_;
    const Profile& profile_;
    const Costs costs_;
    const DataRegions regions_;
    const SymbolFilter& filter_;
    const bool filtered_;
    std::vector<Instructions> functions_;
    // The share of the chosen functions, idle time aside.
    double base_ = 1;
    // The highest upper limit of any instruction.
    double highest_limit_ = 0;
    double sample_factor_ = 1;
    Findings found_;
};

}  // namespace

bool is_proven(const Interval& share) { return share.low > 0 && share.low >= share.value / 2; }

Findings findings_of(const Section& section, const Profile& profile, const SymbolFilter& filter) {
    return FindingSearch(section, profile, filter).findings();
}

std::string subject_of(const Finding& finding) {
    if (finding.scope == Scope::handler) {
        return finding.causes[0].key == "unaligned" ? "the handler of unaligned accesses"
                                                    : "the handler of DTB misses";
    }
    const Function& function = *finding.site->function;
    if (finding.scope == Scope::function) {
        return function.name.empty()        ? "the code without symbols in " + image_name(function)
               : function.mode == Mode::pal ? function.name
                                            : "the function " + function.name;
    }
    return finding.scope == Scope::loop
               ? "the loop from " + location(*finding.site) + " to " + location(*finding.last)
               : location(*finding.site);
}

}  // namespace perfx::profileme
