// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/report/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "perfx/base/text/escape.hpp"

namespace perfx::sample_read {
namespace {

// perf stat's ratios between two generic hardware events, in its words.
struct Formula {
    u64 numerator;
    u64 denominator;
    bool percent;
    std::string_view unit;
};

constexpr Formula kFormulas[] = {
    {PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, false, "insn per cycle"},
    {PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, true, "of all branches"},
    {PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, true, "of all cache refs"},
    {PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES, true, "frontend cycles idle"},
    {PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES, true, "backend cycles idle"},
};

// The upper half of a generic event's config names a PMU of a hybrid processor.
constexpr u64 kEventMask = 0xffffffff;
constexpr u64 kCacheMiss = u64{PERF_COUNT_HW_CACHE_RESULT_MISS} << 16;

bool is_hardware(const Member& member, u64 config) {
    return member.type == PERF_TYPE_HARDWARE && (member.config & kEventMask) == config;
}

bool is_clock(const Member& member) {
    return member.type == PERF_TYPE_SOFTWARE &&
           (member.config == PERF_COUNT_SW_CPU_CLOCK || member.config == PERF_COUNT_SW_TASK_CLOCK);
}

template <typename Test>
const Member* find(std::span<const Member> group, Test test) {
    const auto found = std::ranges::find_if(group, test);
    return found == group.end() ? nullptr : &*found;
}

// What to divide a member's period by, and how to show the result.
struct Ratio {
    enum class Style { plain, percent, rate };

    const Member* denominator;
    Style style;
    std::string unit;
};

// A ratio has its usual name only if both events count the same privilege levels.
std::optional<Ratio> named_ratio(std::span<const Member> group, const Member& member) {
    const auto peer = [&](u64 config) {
        return find(group, [&](const Member& other) {
            return other.type == member.type && (other.config & kEventMask) == config &&
                   other.excluded == member.excluded;
        });
    };
    for (const Formula& formula : kFormulas) {
        const Member* other =
            is_hardware(member, formula.numerator) ? peer(formula.denominator) : nullptr;
        if (other != nullptr) {
            return Ratio{other, formula.percent ? Ratio::Style::percent : Ratio::Style::plain,
                         std::string(formula.unit)};
        }
    }
    if (member.type == PERF_TYPE_HW_CACHE && (member.config & kCacheMiss)) {
        if (const Member* accesses = peer(member.config & kEventMask & ~kCacheMiss))
            return Ratio{accesses, Ratio::Style::percent,
                         "of all " + text::printable(accesses->name)};
    }
    return std::nullopt;
}

std::optional<Ratio> ratio_for(std::span<const Member> group, const Member& member) {
    if (is_clock(member))
        return std::nullopt;
    if (auto named = named_ratio(group, member))
        return named;
    const std::string name = text::printable(member.name);
    if (const Member* clock = find(group, is_clock)) {
        return is_hardware(member, PERF_COUNT_HW_CPU_CYCLES)
                   ? Ratio{clock, Ratio::Style::plain, "GHz"}
                   : Ratio{clock, Ratio::Style::rate, name};
    }
    if (&member == &group.front())
        return std::nullopt;
    return Ratio{&group.front(), Ratio::Style::plain,
                 name + " per " + text::printable(group.front().name)};
}

std::string format_rate(double per_nanosecond, std::string_view name) {
    double rate = per_nanosecond * 1e9;
    std::string_view prefix;
    for (const std::string_view larger : {"K", "M", "G"}) {
        if (rate >= 1000) {
            rate /= 1000;
            prefix = larger;
        }
    }
    return fmt::format("{:8.3f} {}/sec {}", rate, prefix, name);
}

}  // namespace

std::string format_ratio(double ratio) {
    const bool plain = ratio == 0 || (ratio >= 0.1 && ratio < 1e5);
    return plain ? fmt::format("{:.3f}", ratio) : fmt::format("{:.2e}", ratio);
}

std::vector<std::string> metrics(std::span<const Member> group) {
    std::vector<std::string> lines;
    for (const Member& member : group) {
        const auto ratio = ratio_for(group, member);
        if (!ratio || ratio->denominator->period == 0)
            continue;
        const double value =
            static_cast<double>(member.period) / static_cast<double>(ratio->denominator->period);
        if (ratio->style == Ratio::Style::rate)
            lines.push_back(format_rate(value, ratio->unit));
        else if (ratio->style == Ratio::Style::percent)
            lines.push_back(fmt::format("{:7.2f}% {}", 100 * value, ratio->unit));
        else
            lines.push_back(fmt::format("{:>8} {}", format_ratio(value), ratio->unit));
    }
    return lines;
}

}  // namespace perfx::sample_read
