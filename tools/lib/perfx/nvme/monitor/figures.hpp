// SPDX-License-Identifier: GPL-2.0
// What perf nvme top shows of a drive: its rates over an interval, its health and its warnings.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/monitor/report.hpp"

namespace perfx::nvme {

struct Warning {
    std::string word;
    std::string sentence;
};

// A figure that is not known has no value.
struct Figures {
    using Figure = std::optional<double>;

    struct Direction {
        Figure iops;
        Figure bytes_per_second;
        Figure latency_seconds;
    };

    Figure seconds;  // What the rates cover.
    bool rates_from_smart = false;
    Direction read;
    Direction write;
    Figure queue_depth;  // The mean, which counts a request only when it completes.
    Figure in_flight;
    Figure busy_ratio;
    bool stalled = false;

    Figure celsius;
    Figure warning_celsius;
    Figure wear_percent;
    std::optional<bool> throttled;
    Figure over_limit_ratio;  // The share of the time over the EBS limit that was exceeded most.

    bool health_known = false;  // If not, there may be more to warn of.
    std::vector<Warning> warnings;
};

// Follows one drive from each report to the next.
class Tracker {
public:
    Figures update(const DriveReport& report);

private:
    struct Change {
        double amount;  // In base units.
        double seconds;
    };

    struct History {
        CounterDelta delta;
        Clock::time_point time;
        std::optional<Change> change{};
    };

    std::optional<Change> change(const DriveReport& report, std::string_view name);
    bool add_block_rates(const DriveReport& report, Figures& figures);
    void add_smart_rates(const DriveReport& report, Figures& figures);
    void add_throttling(const DriveReport& report, Figures& figures);
    void add_errors(const DriveReport& report, Figures& figures);

    std::map<const Event*, History> histories_;
    bool was_waiting_ = false;  // The last report had requests in flight.
    double seconds_stalled_ = 0;
    std::map<std::string_view, double> errors_;  // Since the first report, by event.
};

}  // namespace perfx::nvme
