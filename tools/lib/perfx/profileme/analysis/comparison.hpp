// SPDX-License-Identifier: GPL-2.0
// The difference between two recordings, in cycles and executions rather than in shares.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perfx/profileme/analysis/rows.hpp"

namespace perfx::profileme {

// The chance that two recordings of the same work differ anywhere in their comparison.
constexpr double kRiskOfComparison = 0.01;

struct Change {
    [[nodiscard]] bool is_noise() const { return low <= 1 && high >= 1; }

    Sum before;
    Sum after;
    // The limits of `after` over `before`. `high` may be infinite.
    double low = 0;
    double high = 0;
};

struct ComparedRow {
    // A cause's name in JSON; empty for a function.
    std::string_view key;
    std::string name;
    // A function, as the newer recording has it if both do.
    const Function* function = nullptr;
    Change cycles;
    // A function's executions, or a cause's traps.
    std::optional<Change> count;
};

struct Comparison {
    // Whether any change, of any row before `top` was applied, is more than noise.
    bool differs = false;
    ComparedRow whole;
    std::vector<ComparedRow> causes;
    // Those that differ come first, by the change in their cycles.
    std::vector<ComparedRow> functions;
    std::size_t function_count = 0;
};

struct ComparedSide {
    const Profile& profile;
    const Section& section;
};

// Both sections must have time, and the same filters. `top` is 0 for all functions.
Comparison compare(const ComparedSide& before, const ComparedSide& after,
                   const SymbolFilter& filter, std::size_t top);

}  // namespace perfx::profileme
