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
    std::optional<std::string> metric_id{};
    std::optional<unsigned> cpu{};
    unsigned interval_ms = 0;
};

// nvmeN/TERMS/, which parses again.
std::string label_of(unsigned drive, const Spec& spec);

// Throws ParseError.
std::vector<Row> rows_for(const Request& request, const std::vector<Controller>& controllers,
                          Host& host);

}  // namespace perfx::nvme
