// SPDX-License-Identifier: GPL-2.0
// Expands a parsed event into perf stat's rows: one labelled row for each drive that it names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/events/terms.hpp"

namespace perfx::nvme {

struct Row {
    unsigned drive;
    Spec spec;
    std::optional<std::string> label;  // If unset, the row keeps the name that the user typed.
    unsigned metric = 0;               // See metrics.hpp.
};

// Both names of a drive, and its model: "nvme0 or nvme_SERIAL (MODEL)".
std::string describe_drive(const Controller& drive);

// The drives that a name means: nvmeN, nvme_nvmeN, nvme_SERIAL, SERIAL, or a glob of the first
// three; "nvme" and "" mean all. Throws ParseError if there are none.
std::vector<Controller> select_drives(const std::vector<Controller>& controllers,
                                      const std::string& name);

// Throws ParseError.
std::vector<Row> rows_for(const Request& request, const std::vector<Controller>& controllers,
                          Host& host);

}  // namespace perfx::nvme
