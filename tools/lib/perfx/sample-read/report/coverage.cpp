// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/report/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "perfx/base/text/escape.hpp"

namespace perfx::sample_read {
namespace {

constexpr double kWhole = 1000;
constexpr double kEnough = 900;

// In tenths of a percent. It is rounded down, so that "100.0%" means that nothing is missing.
double share(const Coverage& event) {
    if (event.total == 0)
        return kWhole;
    const double share =
        static_cast<double>(event.periods) * kWhole / static_cast<double>(event.total);
    return event.periods < event.total ? std::min(std::floor(share), kWhole - 1)
                                       : std::floor(share);
}

std::string describe(const Coverage& event) {
    const std::string name = text::printable(event.name);
    if (!event.known)
        return "an unknown share of " + name;
    return fmt::format("{:.1f}% of {}", share(event) / 10, name);
}

}  // namespace

std::string coverage_summary(std::span<const Coverage> events) {
    std::string summary;
    for (const Coverage& event : events)
        summary += (summary.empty() ? "" : ", ") + describe(event);
    return summary;
}

std::string coverage_details(std::span<const Coverage> events) {
    std::string lines;
    for (const Coverage& event : events) {
        lines += "Periods cover " + describe(event);
        lines += event.known ? fmt::format(" ({} of {})\n", event.periods, event.total) : "\n";
    }
    return lines;
}

std::string coverage_advice(std::span<const Coverage> events, const CoverageFacts& facts) {
    if (std::ranges::none_of(events, [](auto& one) { return one.known && share(one) < kEnough; }))
        return "";
    std::string advice =
        "What a thread counts after its last sample is in no period,\n"
        "so short threads may be missing, and other shares too large.\n"
        "Sample more often, with a higher -F or a lower -c.\n";
    advice += facts.final_counts ? "'perf report -T' shows each thread's unsampled rest.\n"
                                 : "Or record with -s, and see each rest in 'perf report -T'.\n";
    if (facts.lost)
        advice += "Records were lost as well: use larger buffers (-m).\n";
    if (facts.shared_rings)
        advice += "The kernel may have lost samples under -s: try without it.\n";
    return advice;
}

}  // namespace perfx::sample_read
