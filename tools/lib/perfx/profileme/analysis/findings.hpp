// SPDX-License-Identifier: GPL-2.0
// What costs most, as far as the samples prove it, and what they leave open.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfx/profileme/analysis/causes.hpp"

namespace perfx::profileme {

enum class Scope : std::uint8_t { instruction, loop, function, handler };

// Whether the truth is at least half of the estimate. If not, only the limits are shown.
bool is_proven(const Interval& share);

struct Finding {
    // The estimate if that is proven, or else the lower limit.
    [[nodiscard]] double claim() const { return is_proven(share) ? share.value : share.low; }

    Scope scope = Scope::instruction;
    // The first and last sampled instructions. Null for a handler.
    const Site* site = nullptr;
    const Site* last = nullptr;
    // Of the time, with what it made others wait; in a section without time, of the traps.
    Interval share;
    // Those of killed instructions do not count.
    std::uint64_t samples = 0;
    // The weightiest first.
    std::vector<Cause> causes;
};

// Each list is in order of the lower limits.
struct Findings {
    // Instructions, and what is as one to its user: a spin loop, the idle loop, a flow of PALcode.
    std::vector<Finding> narrow;
    // Loops, functions and trap handlers, where the first list leaves much unexplained.
    std::vector<Finding> wide;
    // No instruction can hold 5%.
    bool flat = false;
    // If an instruction without a proven estimate may hold 5%: about how many samples would tell.
    std::optional<std::uint64_t> samples_needed;
    // These two and the like, in sentences.
    std::vector<std::string> remarks;
};

Findings findings_of(const Section& section, const Profile& profile, const SymbolFilter& filter);

// "main+0x1c", "the loop from main+0x10 to main+0x2c", "the function main".
std::string subject_of(const Finding& finding);

}  // namespace perfx::profileme
