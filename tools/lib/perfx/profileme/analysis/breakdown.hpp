// SPDX-License-Identifier: GPL-2.0
// All of a section's time, divided by its cause.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "perfx/profileme/analysis/costs.hpp"

namespace perfx::profileme {

struct TimeByCause {
    // The cause's name in JSON, and in text.
    std::string_view key;
    std::string_view name;
    Sum cycles{};
    Interval share{};
    // For a kind of trap, how many there were.
    std::optional<Sum> traps{};
};

// Every cause that the event's filters let it see, in a fixed order. The cycles add up to
// Costs::whole(). Empty for a section without time.
std::vector<TimeByCause> time_by_cause(const Section& section, const Profile& profile);

}  // namespace perfx::profileme
