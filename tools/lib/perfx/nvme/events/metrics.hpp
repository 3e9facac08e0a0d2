// SPDX-License-Identifier: GPL-2.0
// The metrics, and their formulas in the language of perf's own metrics. As there, an event stands
// for its count before scaling. duration_time is the time between the drive's two readings.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

// One way to compute a metric.
struct Source {
    const char* event;    // The metric is printed beside this event, which is in the formula.
    const char* formula;  // It gives NaN where the counts are too coarse to tell.
};

struct Metric {
    const char* name;
    const char* group;
    const char* unit;
    const char* format;
    const char* description;
    std::vector<Source> sources;  // The best first.
    const char* why_no_value = "no value";
    // If set, a drive that has none of the sources gets no rows, but a note with this title.
    const char* title_if_omitted = nullptr;
    const char* why_no_source = nullptr;
};

// Row::metric is an index into this plus one, and is recorded: add new metrics at the end.
std::span<const Metric> metrics();

// Whether an item of -M is meant as an NVMe metric, even if it is mistyped.
bool is_nvme_metric(std::string_view item);

// All of a metric's formulas as one expression, for `perf list`.
std::string expression_of(const Metric& metric);

struct Operand {
    std::string id;  // As perf's expression parser looks it up.
    Spec spec;
};

// The events of a formula, each once.
std::vector<Operand> operands_of(const Source& source);

}  // namespace perfx::nvme
