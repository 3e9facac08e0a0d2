// SPDX-License-Identifier: GPL-2.0
// Decides which logs a drive has, and builds the command that reads each one safely.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "perfx/nvme/drive/admin_channel.hpp"
#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

enum class Purpose : uint8_t {
    // Finds out whether the drive has the log. It sends nothing that the drive has not advertised,
    // and reads the page only where its content decides which events exist.
    probe,
    // The user named an event of this log.
    count,
};

struct PageRequest {
    PageId page_id;
    Purpose purpose = Purpose::count;
    uint16_t sensors = 0;  // A bit for each sensor to read through hwmon if the log is denied.
};

struct Reading {
    PageId page_id;
    Failure failure;
    // The page is empty after a failure, except that Fault::denied may leave hwmon's temperatures.
    std::vector<uint8_t> page;
};

class Drive {
public:
    Drive(std::shared_ptr<Host> host, Controller controller)
        : channel_(std::move(host), std::move(controller)) {}

    // Returns a reading for each request, with one command for each page. It blocks on the drive.
    std::vector<Reading> read(const std::vector<PageRequest>& requests);

private:
    enum class Listed : uint8_t { yes, no, unknown };

    std::vector<uint8_t> read_page(const PageRequest& page_request);
    void read_sensors(const PageRequest& page_request, Reading& reading);

    // These throw Failure if the drive must not be sent the command.
    Command plan(const PageRequest& page_request);
    Command plan_smart(Command command, const PageRequest& page_request);
    Command plan_endurance(Command command, const PageRequest& page_request);
    Command plan_fdp(Command command, const PageRequest& page_request);
    Command plan_error(Command command, const PageRequest& page_request);
    Command plan_zns(Command command, const PageRequest& page_request);
    Command plan_ocp(Command command, const PageRequest& page_request);
    uint16_t endurance_group(const PageRequest& page_request);
    void require_namespace(uint32_t nsid);
    void require(bool advertised, Log log, uint8_t csi = 0);

    uint64_t identity(size_t offset, size_t width);
    Listed listed(Log log, uint8_t csi = 0);

    AdminChannel channel_;
    std::vector<std::pair<PageId, Command>> plans_;
    bool seen_ocp_guid_ = false;
    bool foreign_c0h_ = false;
};

}  // namespace perfx::nvme
