// SPDX-License-Identifier: GPL-2.0
// Why some instructions cost what they do, as far as their samples prove it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/profileme/analysis/costs.hpp"
#include "perfx/profileme/analysis/data.hpp"

namespace perfx::profileme {

struct Cause {
    // The cause's name in JSON.
    std::string_view key;
    std::string explanation;
    // The samples that show it, and its part of the finding's cost. Nothing for a cause that is
    // inferred from the code or by elimination.
    std::optional<std::uint64_t> samples = std::nullopt;
    std::optional<Interval> part = std::nullopt;
    // For a cause in memory, the data that its samples touched.
    std::vector<DataUse> data{};
};

// The load that `site` is or waits for, or null.
const Site* awaited_load(const Site& site, const Profile& profile);

// Returns the causes, largest first. One instruction always has a cause, if only "unknown".
std::vector<Cause> causes_of(Instructions instructions, const Cost& cost, const Section& section,
                             const Profile& profile);

// The cause of a trap handler's finding. `kind` is Trap::dtb_miss or Trap::unaligned.
Cause cause_of_handler(Trap kind, const Costs& costs);

// "f+0x10 (3 samples), g+0x8 (1 sample)": the instructions at which most such traps were seen.
std::string where_seen(Trap kind, const Costs& costs);

}  // namespace perfx::profileme
