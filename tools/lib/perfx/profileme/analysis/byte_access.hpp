// SPDX-License-Identifier: GPL-2.0
// Code that was built for Alphas before the EV56, which could not load or store a byte or a word.
#pragma once

#include <string>
#include <vector>

#include "perfx/profileme/analysis/costs.hpp"

namespace perfx::profileme {

struct Suggestion {
    // Its name in JSON.
    std::string_view key;
    std::string image;
    std::string text;
};

// One for each program or library in which the sequences that stand in for such accesses cost time.
std::vector<Suggestion> byte_access_suggestions(const Costs& costs, const SymbolFilter& filter);

}  // namespace perfx::profileme
