// SPDX-License-Identifier: GPL-2.0
// Findings: the code that costs most, as far as the samples prove it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfx/profileme/analysis/byte_access.hpp"
#include "perfx/profileme/analysis/callers.hpp"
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
    // The share of the time, with the delays that it caused elsewhere. Without time, of the traps.
    Interval share;
    // Samples of killed instructions do not count.
    std::uint64_t samples = 0;
    // The largest cause comes first.
    std::vector<Cause> causes;
    // For code in a library, if the recording has call chains.
    Callers callers{};
    // For inlined code: the calls of it, innermost first.
    std::vector<SourceLine> inlined_at{};
};

// Each list is in order of the lower limits.
struct Findings {
    // Single instructions. A spin loop, the idle loop and a routine of PALcode each count as one.
    std::vector<Finding> narrow;
    // Loops, functions and trap handlers, where the first list leaves much unexplained.
    std::vector<Finding> wide;
    // Whether the upper limit of every instruction is under 5%.
    bool flat = false;
    // If an instruction without a proven estimate may hold 5%: about how many samples would tell.
    std::optional<std::uint64_t> samples_needed;
    // Sentences for the reader about `flat`, `samples_needed` and time that was not sampled.
    std::vector<std::string> remarks;
    // Advice for a whole program or library.
    std::vector<Suggestion> suggestions;
};

Findings findings_of(const Section& section, const Profile& profile, const SymbolFilter& filter);

// "main+0x1c", "the loop from main+0x10 to main+0x2c", "the function main".
std::string subject_of(const Finding& finding);

}  // namespace perfx::profileme
