// SPDX-License-Identifier: GPL-2.0
// Expands a glob of events, such as smart_* or nvme0/*_errors,lifetime/.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "perfx/nvme/counting/session.hpp"
#include "perfx/nvme/events/rows.hpp"

namespace perfx::nvme {

// Whether this is meant as a glob of NVMe events. It looks for no drive.
bool has_event_glob(const std::string& head, std::span<const Term> terms);

// A row for each matching event that each drive has: those that `perf list` shows. So no glob makes
// perf ask for a log that the drive has not advertised. Throws ParseError.
std::vector<Row> glob_rows(Session& session, const std::string& head, std::span<const Term> terms);

}  // namespace perfx::nvme
