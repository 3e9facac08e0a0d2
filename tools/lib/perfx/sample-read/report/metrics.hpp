// SPDX-License-Identifier: GPL-2.0
// The ratios between the periods that the events of a group have in one sample.
#pragma once

#include <string>
#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

using Member = perfx_sample_read_member;

// At most one line, with no newline, for each member of `group`, whose leader comes first. A ratio
// whose denominator is 0 is left out.
std::vector<std::string> metrics(std::span<const Member> group);

// A ratio with at least three significant digits.
std::string format_ratio(double ratio);

}  // namespace perfx::sample_read
