// SPDX-License-Identifier: GPL-2.0
// The few instructions that cost most, and why, in plain words.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/profileme/rows.hpp"

namespace perfx::profileme {

struct Cause {
    // One word, for JSON.
    std::string_view key;
    std::string explanation;
};

struct Finding {
    const Site* site = nullptr;
    // With what it made others wait: see Cost. Nothing in a section without time.
    std::optional<double> time_share;
    bool few = false;
    // The weightiest first.
    std::vector<Cause> causes;
};

std::vector<Finding> findings_of(const Section& section, const Profile& profile,
                                 const SymbolFilter& filter);

}  // namespace perfx::profileme
