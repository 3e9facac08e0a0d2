// SPDX-License-Identifier: GPL-2.0
// Two summaries side by side. They may differ in length and in CPUs, so only shares, rates and
// percentiles are compared.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "perfx/vpa-dtl/summary/summary.hpp"

// The old one comes first. The summaries must list all their tasks and symbols.
struct perfx_dtl_diff {
    std::array<std::string, 2> names;
    std::vector<perfx::dtl::Summary> summaries;
};

namespace perfx::dtl {

// These throw Error if either summary covers no time.
std::string diff_as_text(const perfx_dtl_diff& diff, std::size_t top);
std::string diff_as_json(const perfx_dtl_diff& diff, std::size_t top);

}  // namespace perfx::dtl
