// SPDX-License-Identifier: GPL-2.0
// Says how much of each event's total its periods hold, and what to do if that is little.
#pragma once

#include <string>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

using Coverage = perfx_sample_read_coverage;
using CoverageFacts = perfx_sample_read_coverage_facts;

// "42.1% of cpu-clock, 40.3% of page-faults".
std::string coverage_summary(std::span<const Coverage> events);
// A line for each event, with the two counts.
std::string coverage_details(std::span<const Coverage> events);
// Some lines, or none if each event's periods cover 90% or more.
std::string coverage_advice(std::span<const Coverage> events, const CoverageFacts& facts);

}  // namespace perfx::sample_read
