// SPDX-License-Identifier: GPL-2.0
// The ways to show intervals: perf dtl summary -I, perf dtl top and perf dtl export.
#pragma once

#include <memory>

#include "perfx/vpa-dtl/intervals/intervals.hpp"

namespace perfx::dtl {

std::unique_ptr<IntervalView> make_text_lines(const SinkSetup& setup);
std::unique_ptr<IntervalView> make_json_lines(const SinkSetup& setup);
std::unique_ptr<IntervalView> make_top(const SinkSetup& setup);
std::unique_ptr<IntervalView> make_export(const SinkSetup& setup);

// Throws Error if top has no column to sort by that name.
void check_top(const perfx_dtl_view& view);

// Returns the reasons to doubt these figures, or an empty string.
std::string describe_doubts(const Clock& clock, const Activity& activity);

}  // namespace perfx::dtl
