// SPDX-License-Identifier: GPL-2.0
// One drive's logs: whether it has each, and the command that reads it safely.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "perfx/nvme/drive/link.hpp"
#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

enum class Purpose : uint8_t {
    // Is the log there? Sends nothing that the drive has not advertised, and reads the page only
    // where its content decides which events exist.
    survey,
    // The user named an event of this log.
    count,
};

struct Want {
    Source source;
    Purpose purpose = Purpose::count;
    uint16_t thermometers = 0;  // A bit for each one that hwmon should supply if we are denied.
};

struct Reading {
    Source source;
    Failure failure;
    // Empty after a failure. If that is Fault::denied, it may hold the thermometers alone.
    std::vector<uint8_t> page;
};

class Drive {
public:
    Drive(std::shared_ptr<Host> host, Controller controller)
        : link_(std::move(host), std::move(controller)) {}

    // One reading for each want, from one command for each page. Blocks while the drive does.
    std::vector<Reading> read(const std::vector<Want>& wants);

private:
    enum class Listed : uint8_t { yes, no, unknown };

    std::vector<uint8_t> read_page(const Want& want);
    void read_thermometers(const Want& want, Reading& reading);

    // These throw Failure if the drive should not be asked.
    Command plan(const Want& want);
    Command plan_smart(Command command, const Want& want);
    Command plan_endurance(Command command, const Want& want);
    Command plan_fdp(Command command, const Want& want);
    Command plan_error(Command command, const Want& want);
    Command plan_zns(Command command, const Want& want);
    Command plan_ocp(Command command, const Want& want);
    uint16_t endurance_group(const Want& want);
    void require_namespace(uint32_t nsid);
    void require(bool advertised, Log log, uint8_t csi = 0);

    uint64_t identity(size_t offset, size_t width);
    Listed listed(Log log, uint8_t csi = 0);

    Link link_;
    std::vector<std::pair<Source, Command>> plans_;
    bool seen_ocp_guid_ = false;
    bool foreign_c0h_ = false;
};

}  // namespace perfx::nvme
