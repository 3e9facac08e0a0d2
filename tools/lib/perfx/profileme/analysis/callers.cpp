// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/callers.hpp"

#include <algorithm>
#include <map>

namespace perfx::profileme {

Callers callers_of(Instructions instructions, const Section& section) {
    constexpr std::size_t kMostCallers = 3;
    constexpr double kLeastPart = 0.05;
    Callers callers;
    Sum known;
    const auto in_order = [](const Site* a, const Site* b) { return comes_before(*a, *b); };
    std::map<const Site*, Sum, decltype(in_order)> by_call;
    for (const SampledInstruction& one : instructions) {
        const auto calls = section.callers.find(one.site);
        if (calls == section.callers.end())
            continue;
        for (const auto& [call, cycles] : calls->second) {
            callers.samples += cycles.samples;
            if (call) {
                by_call[call] += cycles;
                known += cycles;
            }
        }
    }
    callers.known = known.samples;
    for (const auto& [call, cycles] : by_call)
        if (const Interval part = share_interval(cycles, known - cycles); part.low >= kLeastPart)
            callers.largest.push_back({call, part, cycles.samples});
    std::ranges::stable_sort(callers.largest, std::greater(),
                             [](const Caller& caller) { return caller.part.value; });
    callers.largest.resize(std::min(callers.largest.size(), kMostCallers));
    return callers;
}

}  // namespace perfx::profileme
