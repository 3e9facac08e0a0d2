// SPDX-License-Identifier: GPL-2.0
// Reads all that each drive offers, round after round, and follows drives that come and go.
// A round is ask(), wait_until() if there is time, and collect().
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/counting/poller.hpp"
#include "perfx/nvme/monitor/report.hpp"

namespace perfx::nvme {

class Monitor {
public:
    struct Settings {
        std::vector<Controller> drives{};  // If empty, all that there are at any time.
        bool ocp = false;                  // Ask for the OCP log where it is not listed.
        Clock::duration timeout{};         // A drive that takes longer is not answering.
    };

    // A removed drive is reported for this long: enough for an alert, but not for ever, since
    // volumes come and go by design.
    static constexpr Clock::duration kKeepRemoved = std::chrono::hours(1);

    Monitor(std::shared_ptr<Host> host, Settings settings);

    bool empty() const { return watches_.empty(); }
    // Looks for drives, and asks each one that has answered its last request. Returns the time.
    Clock::time_point ask();
    // Waits for the drives that were asked in this round.
    void wait_until(Clock::time_point deadline);
    // Never waits for a drive. The reports are in the order of the controllers' numbers.
    std::vector<DriveReport> collect();
    // Call this every kRefreshPeriod of a longer pause, or the kernel's counters may wrap unseen.
    void refresh();
    // The drives whose last request is past its timeout.
    std::vector<std::string> hung_drives() const;

private:
    // The kernel's counters are read on the caller's thread, so they go on while the drive hangs.
    struct Sources {
        Sources(const std::shared_ptr<Host>& host, const Controller& controller,
                std::vector<PageRequest> requests)
            : logs(host, controller), kernel(host, controller), log_requests(std::move(requests)) {}

        Poller logs;
        Drive kernel;
        // A page that the drive turns out to lack is taken off these, and so is Identify once read.
        std::vector<PageRequest> log_requests;
        std::vector<PageRequest> kernel_requests{{{Log::block}}, {{Log::host}}};
        std::optional<Reading> identify;
    };

    struct Watch {
        unsigned id;
        Controller controller;
        std::unique_ptr<Sources> sources;  // Null once the drive is removed.
        Clock::time_point removed{};
        Clock::time_point asked{};
        Snapshot latest{};
    };

    void scan();
    void add(const Controller& controller);
    bool is_overdue(const Watch& watch) const;
    static void narrow_requests(Sources& sources, const std::vector<Reading>& readings);
    DriveReport report_on(Watch& watch);

    std::shared_ptr<Host> host_;
    Settings settings_;
    std::vector<PageRequest> log_requests_;
    std::list<Watch> watches_;
    unsigned next_id_ = 0;
    Clock::time_point asked_{};
};

}  // namespace perfx::nvme
