// SPDX-License-Identifier: GPL-2.0
// The calls that lead to a finding in code that the reader did not write.
#pragma once

#include <vector>

#include "perfx/profileme/analysis/costs.hpp"

namespace perfx::profileme {

struct Caller {
    // The call instruction.
    const Site* site = nullptr;
    // Its part of the time of the samples whose caller is known.
    Interval part;
    std::uint64_t samples = 0;
    // If its function was inlined: the calls of that, innermost first.
    std::vector<SourceLine> inlined_at{};
};

struct Callers {
    // Those with a proven part, largest first.
    std::vector<Caller> largest;
    // The samples that were not killed, and those of them whose caller is known.
    std::uint64_t samples = 0;
    std::uint64_t known = 0;
};

Callers callers_of(Instructions instructions, const Section& section);

}  // namespace perfx::profileme
