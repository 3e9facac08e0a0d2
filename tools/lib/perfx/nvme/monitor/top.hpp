// SPDX-License-Identifier: GPL-2.0
// The table and the JSON of perf nvme top.
#pragma once

#include <ctime>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "perfx/base/live/table.hpp"
#include "perfx/nvme/monitor/figures.hpp"

namespace perfx::nvme {

class Top {
public:
    static live::Table table();

    // Takes the reports at the end of an interval. The first ones give no rates.
    void update(std::vector<DriveReport> reports, std::chrono::system_clock::time_point now);

    // A row for each report, in their order.
    live::Frame frame() const;
    // One line. `order` holds the indexes of the rows.
    std::string json(std::span<const size_t> order) const;

private:
    struct Entry {
        DriveReport report;
        Figures figures;
    };

    std::string title() const;
    std::vector<std::string> notes() const;

    std::map<unsigned, Tracker> trackers_;  // By DriveReport::id.
    std::vector<Entry> entries_;
    std::chrono::system_clock::time_point time_;
};

}  // namespace perfx::nvme
