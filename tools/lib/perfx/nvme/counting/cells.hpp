// SPDX-License-Identifier: GPL-2.0
// The cells of a row of perf stat that perf does not fill in by itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "perfx/nvme/nvme.h"

namespace perfx::nvme {

// Quotes a field as RFC 4180 does. An event's name needs that when it has several terms.
std::string csv_field(std::string_view text, std::string_view separator);

struct MetricCell {
    const char* format;  // For printf() and the value. Null leaves the cell out.
    std::string title;
    double value = 0;
};

// Returns nothing if `own` has no metric. Throws if its config is invalid, as it may be in a file.
std::optional<MetricCell> metric_cell(const perfx_nvme_measure& own,
                                      const perfx_nvme_measure* previous, perfx_nvme_style style);

}  // namespace perfx::nvme
