// SPDX-License-Identifier: GPL-2.0
// The metrics of the group "nvme". Each is printed beside one row, and needs only that row's count
// and the previous row's, so a recording holds all that it takes to print them again.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/nvme/counting/counter.hpp"
#include "perfx/nvme/counting/session.hpp"
#include "perfx/nvme/events/rows.hpp"

namespace perfx::nvme {

constexpr const char* kMetricGroup = "nvme";

struct Metric {
    enum class Formula : uint8_t { celsius, per_second, megabytes_per_second, amplification };

    const char* name;
    const char* unit;
    Formula formula;
    const char* event;  // Null if it depends on the drive.
    const char* description;
    const char* expression;  // For `perf list`.
};

// Row::metric is an index into this plus one, and is recorded: add new metrics at the end.
std::span<const Metric> metrics();

// Whether an item of -M is meant as an NVMe metric, even if it is mistyped.
bool is_nvme_metric(std::string_view item);

// The rows for items of the form METRIC[:DRIVE] or nvme[:DRIVE]. `ocp_named` holds the drives on
// which the user named an OCP event. Throws ParseError.
std::vector<Row> metric_rows(Session& session, const std::vector<std::string>& items,
                             const std::set<unsigned>& ocp_named);

struct Measure {
    Event event;
    Count count;
};

// Returns nothing if a count is missing or too coarse.
std::optional<double> evaluate(const Metric& metric, const Measure& own,
                               const std::optional<Measure>& previous);

}  // namespace perfx::nvme
