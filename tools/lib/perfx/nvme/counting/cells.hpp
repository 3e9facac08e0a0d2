// SPDX-License-Identifier: GPL-2.0
// The metric's cell in a row of perf stat. It needs only the counts of the drive's rows, so a
// recording holds all that it takes to print it again.
#pragma once

#include <optional>
#include <string>

#include "perfx/nvme/nvme.h"

namespace perfx::nvme {

struct MetricCell {
    const char* format;  // For printf() and the value. Null if there is no value.
    std::string title;
    double value = 0;
};

// Returns nothing if the row of `attr` has no metric.
std::optional<MetricCell> metric_cell(const perfx_nvme_attr& attr, const perfx_nvme_evaluator& perf,
                                      perfx_nvme_style style);

}  // namespace perfx::nvme
