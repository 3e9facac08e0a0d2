// SPDX-License-Identifier: GPL-2.0
// Lays out the comparison of two recordings, as text and as JSON.
#pragma once

#include <string>
#include <vector>

#include "perfx/profileme/analysis/comparison.hpp"

namespace perfx::profileme {

struct DiffSide : ComparedSide {
    std::string path;
    std::vector<std::string> notes;
};

std::string diff_text(const Comparison& comparison, const DiffSide& before, const DiffSide& after);
std::string diff_json(const Comparison& comparison, const DiffSide& before, const DiffSide& after);

}  // namespace perfx::profileme
