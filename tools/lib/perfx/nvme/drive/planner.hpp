// SPDX-License-Identifier: GPL-2.0
// Decides which logs a drive has, and builds the command that reads each one safely.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "perfx/nvme/drive/admin_channel.hpp"
#include "perfx/nvme/drive/reading.hpp"
#include "perfx/nvme/drive/vendors.hpp"

namespace perfx::nvme {

class Planner {
public:
    Planner(Locator& locator, AdminChannel& channel) : locator_(locator), channel_(channel) {}

    // For any log that is not from the kernel. Throws Failure if the drive must not be asked.
    Command plan(const PageRequest& page_request);
    // Throws Failure.
    Thresholds thresholds();

private:
    enum class Listed : uint8_t { yes, no, unknown };

    Command plan_smart(Command command, const PageRequest& page_request);
    Command plan_endurance(Command command, const PageRequest& page_request);
    Command plan_fdp(Command command, const PageRequest& page_request);
    Command plan_error(Command command, const PageRequest& page_request);
    Command plan_zns(Command command, const PageRequest& page_request);
    Command plan_ocp(Command command, const PageRequest& page_request);
    Command plan_identify(Command command, const PageRequest& page_request);
    Command plan_ebs(Command command, const PageRequest& page_request);
    Command plan_intel(Command command, const PageRequest& page_request);
    uint8_t uuid_index(const Uuid& uuid);
    uint16_t endurance_group(const PageRequest& page_request);
    std::vector<Namespace> namespaces();
    void require_namespace(uint32_t nsid);
    void require(bool advertised, Log log, uint8_t csi = 0);

    // A field of Identify Controller.
    uint64_t identify(size_t offset, size_t width);
    Listed listed(Log log, uint8_t csi = 0);
    // The response to a command whose data never changes, or null if the drive rejects it.
    const Response* unless_rejected(const Command& command);

    Locator& locator_;
    AdminChannel& channel_;
    std::vector<std::pair<PageId, Command>> plans_;
};

}  // namespace perfx::nvme
