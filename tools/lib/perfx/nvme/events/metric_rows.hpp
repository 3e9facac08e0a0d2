// SPDX-License-Identifier: GPL-2.0
// Expands the items of -M into rows: for each drive, the events of the best source that it has.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "perfx/nvme/counting/session.hpp"
#include "perfx/nvme/events/rows.hpp"

namespace perfx::nvme {

// An item is METRIC[:DRIVE] or GROUP[:DRIVE]. `ocp_named` holds the drives on which the user named
// an OCP event. Throws ParseError.
std::vector<Row> metric_rows(Session& session, const std::vector<std::string>& items,
                             const std::set<unsigned>& ocp_named);

}  // namespace perfx::nvme
