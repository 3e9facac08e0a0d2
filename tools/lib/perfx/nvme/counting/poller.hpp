// SPDX-License-Identifier: GPL-2.0
// Reads one drive on a thread of its own. A command cannot be cancelled, and a short timeout would
// reset the controller, so this is the only way to stop waiting for a drive.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "perfx/nvme/drive/drive.hpp"

namespace perfx::nvme {

// The block layer's sums of milliseconds have 32 bits. Reading them this often sees every wrap at
// queue depths up to 70,000.
constexpr Clock::duration kRefreshPeriod = std::chrono::seconds(30);

struct Snapshot {
    Clock::time_point asked;
    Clock::time_point answered;
    std::vector<Reading> readings;
};

class Poller {
public:
    // After each `refresh` without a request, the thread calls Drive::refresh().
    Poller(std::shared_ptr<Host> host, Controller controller,
           Clock::duration refresh = kRefreshPeriod);
    Poller(const Poller&) = delete;
    Poller& operator=(const Poller&) = delete;
    // Does not wait for a drive that hangs.
    ~Poller();

    // The drive's thread calls this after each answer.
    void on_answer(std::function<void()> notify);
    // Replaces any request that has not started.
    void request(std::vector<PageRequest> requests);
    bool busy() const;
    // Returns whether every request has been answered.
    bool wait_until(Clock::time_point deadline);
    // The answers not yet taken, oldest first.
    std::vector<Snapshot> take();

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
    std::thread thread_;
};

}  // namespace perfx::nvme
