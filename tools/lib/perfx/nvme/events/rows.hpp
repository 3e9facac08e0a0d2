// SPDX-License-Identifier: GPL-2.0
// From a request to perf stat's rows: one for each drive that it names, each with its label.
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
    std::optional<std::string> label;  // Nothing: as the user typed it.
    unsigned metric = 0;               // See metrics.hpp.
};

// The name that stays with a drive from one boot to the next: nvme_SERIAL.
std::string serial_name(const Controller& controller);

// The drives that a name means: nvmeN, nvme_nvmeN, nvme_SERIAL, SERIAL, or a glob of the first
// three; "nvme" and "" mean all. Throws ParseError if there are none.
std::vector<Controller> select_drives(const std::vector<Controller>& controllers,
                                      const std::string& name);

// Throws ParseError.
std::vector<Row> rows_for(const Request& request, const std::vector<Controller>& controllers,
                          Host& host);

}  // namespace perfx::nvme
