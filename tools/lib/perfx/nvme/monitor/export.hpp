// SPDX-License-Identifier: GPL-2.0
// The Prometheus text of perf nvme export.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "perfx/nvme/monitor/report.hpp"

namespace perfx::nvme {

// An event as a metric. Its type is the event's kind, and its value is in base units.
struct Exported {
    const char* event;
    // After "perf_nvme_". If it ends in "_ratio", the event is a percentage.
    const char* name;
    const char* help = nullptr;  // By default, the event's description.
    // Neighbours with one name are one metric, and differ in this label.
    const char* label = nullptr;
    const char* label_value = nullptr;
};

std::span<const Exported> exported_events();

// Appends to `out`. What a drive does not report is left out, and is never 0.
void write_prometheus(std::string& out, std::span<const DriveReport> reports,
                      std::chrono::system_clock::time_point now);

}  // namespace perfx::nvme
