// SPDX-License-Identifier: GPL-2.0
// Reads one drive's pages, each from its source: the drive itself, hwmon or the kernel's counters.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "perfx/nvme/drive/admin_channel.hpp"
#include "perfx/nvme/drive/kernel_counters.hpp"
#include "perfx/nvme/drive/planner.hpp"
#include "perfx/nvme/drive/reading.hpp"

namespace perfx::nvme {

class Drive {
public:
    Drive(std::shared_ptr<Host> host, Controller controller)
        : locator_(std::move(host), std::move(controller)) {}
    Drive(const Drive&) = delete;
    Drive& operator=(const Drive&) = delete;

    // Returns a reading for each request, with one command for each page. It blocks on the drive,
    // unless all the logs are from the kernel: then it does not even open the drive's node.
    std::vector<Reading> read(const std::vector<PageRequest>& requests);

    // Some of the kernel's counters wrap within hours. If any has been read, call refresh() during
    // a longer pause between two readings. It sends no command.
    bool needs_refresh() const { return kernel_.in_use(); }
    void refresh() { kernel_.refresh(); }

private:
    void fill(const PageRequest& page_request, Reading& reading);
    void read_ebs(const PageRequest& page_request, Reading& reading);
    Page read_smart(const PageRequest& page_request);
    Page read_identify(const PageRequest& page_request);
    Page read_signed(const PageRequest& page_request);

    Locator locator_;
    AdminChannel channel_{locator_};
    Planner planner_{locator_, channel_};
    KernelCounters kernel_{locator_};
    // Whether a vendor's log had the signature of the layout that we know, when it was first read.
    std::map<Log, bool> recognized_;
    std::optional<Reading> last_ebs_;
    Page hwmon_limits_;
};

}  // namespace perfx::nvme
