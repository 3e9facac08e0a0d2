// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/drive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/drive/page.hpp"

namespace perfx::nvme {
namespace {

// Identify Controller (NVMe Base Specification 2.1).
constexpr size_t kVer = 80;
constexpr size_t kOaes = 92;
constexpr size_t kCtratt = 96;
constexpr size_t kLpa = 261;
constexpr size_t kElpe = 262;
constexpr size_t kEndgidmax = 340;
constexpr uint32_t kVersion13 = 0x10300;
constexpr uint32_t kVersion20 = 0x20000;
constexpr uint32_t kOaesZoneChanges = 1U << 27;
constexpr uint32_t kCtrattEnduranceGroups = 1U << 4;
constexpr uint32_t kCtrattFdp = 1U << 19;
constexpr uint32_t kLpaSmartPerNamespace = 1U << 0;
constexpr uint32_t kLpaSupportedLogPages = 1U << 5;
// Identify Namespace.
constexpr size_t kEndgid = 102;

constexpr uint8_t kCnsNamespace = 0x00;
constexpr uint8_t kCnsController = 0x01;
constexpr uint8_t kLidSupportedLogPages = 0x00;
constexpr uint8_t kFidFdp = 0x1d;
constexpr uint8_t kCsiZoned = 2;
constexpr uint32_t kIdentifySize = 4096;
constexpr uint32_t kSupportedLogPagesSize = 1024;

Failure lacks(Log log) {
    return {Fault::unsupported, std::string("the drive has no ") + info(log).title + " log"};
}

}  // namespace

std::vector<Reading> Drive::read(const std::vector<PageRequest>& requests) {
    channel_.begin_round();
    std::vector<Reading> readings;
    for (const PageRequest& page_request : requests) {
        Reading& reading = readings.emplace_back(Reading{page_request.page_id, {}, {}});
        try {
            reading.page = read_page(page_request);
        } catch (const Failure& failure) {
            reading.failure = failure;
        }
        if (reading.failure.fault == Fault::denied && page_request.sensors &&
            !page_request.page_id.nsid)
            read_sensors(page_request, reading);
    }
    return readings;
}

std::vector<uint8_t> Drive::read_page(const PageRequest& page_request) {
    const Log log = page_request.page_id.log;
    const Command command = plan(page_request);
    if (page_request.purpose == Purpose::probe && log != Log::smart && log != Log::ocp)
        return {};
    if (log != Log::ocp)
        return channel_.execute(command).data;

    if (!foreign_c0h_) {
        const Response& response = channel_.execute(command);
        seen_ocp_guid_ = seen_ocp_guid_ || has_ocp_guid(response.data);
        foreign_c0h_ = !seen_ocp_guid_;
        if (seen_ocp_guid_)
            return response.data;
    }
    throw Failure{Fault::unsupported, "log 0xc0 is not the OCP SMART log: it lacks the GUID"};
}

void Drive::read_sensors(const PageRequest& page_request, Reading& reading) {
    std::vector<uint8_t> page(info(Log::smart).size);
    // Marks the page as filled in, even if every sensor reads 0.
    page.back() = 1;
    try {
        for (const Event& event : events()) {
            const auto sensor = event.sensor();
            if (!sensor || !(page_request.sensors >> *sensor & 1))
                continue;
            const auto kelvin = channel_.kelvin(*sensor);
            if (!kelvin)
                return;
            page[event.offset] = static_cast<uint8_t>(*kelvin);
            page[event.offset + 1] = static_cast<uint8_t>(*kelvin >> 8);
        }
        reading.page = std::move(page);
    } catch (const Failure& failure) {
        reading.failure = failure;
    }
}

Command Drive::plan(const PageRequest& page_request) {
    for (const auto& [page_id, command] : plans_)
        if (page_id == page_request.page_id)
            return command;
    // In the order of enum Log.
    static constexpr Command (Drive::* kPlanners[])(Command, const PageRequest&) = {
        &Drive::plan_smart, &Drive::plan_endurance, &Drive::plan_fdp,
        &Drive::plan_error, &Drive::plan_zns,       &Drive::plan_ocp,
    };
    const LogInfo& log = info(page_request.page_id.log);
    const Command whole{Opcode::get_log_page, log.lid, kAllNamespaces, log.size};
    const Command command =
        (this->*kPlanners[static_cast<size_t>(page_request.page_id.log)])(whole, page_request);
    plans_.emplace_back(page_request.page_id, command);
    return command;
}

// RAE stays 0, as in the kernel's own reads: with RAE, some drives return all zeros.
Command Drive::plan_smart(Command command, const PageRequest& page_request) {
    const std::string& type = channel_.controller().cntrltype;
    // The log is mandatory on I/O controllers, so the usual case needs no other command.
    if ((type == "discovery" || type == "admin") && listed(Log::smart) != Listed::yes)
        throw lacks(Log::smart);
    if (page_request.page_id.nsid != 0) {
        require_namespace(page_request.page_id.nsid);
        if (!(identity(kLpa, 1) & kLpaSmartPerNamespace))
            throw Failure{Fault::unsupported, "the drive keeps no SMART log per namespace"};
        command.nsid = page_request.page_id.nsid;
    }
    return command;
}

Command Drive::plan_endurance(Command command, const PageRequest& page_request) {
    require(identity(kCtratt, 4) & kCtrattEnduranceGroups, Log::endurance);
    command.nsid = 0;
    command.endgid = endurance_group(page_request);
    return command;
}

Command Drive::plan_fdp(Command command, const PageRequest& page_request) {
    require(identity(kCtratt, 4) & kCtrattFdp, Log::fdp);
    command.nsid = 0;
    command.endgid = endurance_group(page_request);
    const Command mode{.opcode = Opcode::get_features, .id = kFidFdp, .endgid = command.endgid};
    if (!(channel_.execute_cached(mode).result & 1))
        throw Failure{Fault::unsupported, "Flexible Data Placement is switched off"};
    return command;
}

// Only the newest entry matters, but some drives fail a read of less than the log or a page.
Command Drive::plan_error(Command command, const PageRequest&) {
    require(true, Log::error);
    command.length = std::min<uint32_t>(command.length * (identity(kElpe, 1) + 1), 4096);
    command.rae = identity(kVer, 4) >= kVersion13;
    return command;
}

// Without RAE, reading would empty the list, and take it from the software that manages the zones.
Command Drive::plan_zns(Command command, const PageRequest& page_request) {
    if (!(identity(kOaes, 4) & kOaesZoneChanges))
        throw lacks(Log::zns);
    const uint32_t nsid = page_request.page_id.nsid;
    const auto namespaces = channel_.namespaces();
    const auto zoned = std::ranges::find_if(namespaces, [nsid](const Namespace& candidate) {
        return candidate.zoned && (nsid == 0 || candidate.nsid == nsid);
    });
    if (zoned == namespaces.end() && nsid != 0)
        throw Failure{Fault::invalid, "namespace " + std::to_string(nsid) + " is not zoned"};
    require(zoned != namespaces.end(), Log::zns, kCsiZoned);
    command.nsid = zoned->nsid;
    command.csi = kCsiZoned;
    command.rae = true;
    return command;
}

// Nothing in Identify advertises this log.
Command Drive::plan_ocp(Command command, const PageRequest& page_request) {
    require(true, Log::ocp);
    if (page_request.purpose == Purpose::probe && listed(Log::ocp) == Listed::unknown)
        throw Failure{Fault::unsupported, "the drive does not list its logs"};
    return command;
}

uint16_t Drive::endurance_group(const PageRequest& page_request) {
    const PageId& page_id = page_request.page_id;
    const uint64_t last = std::max<uint64_t>(identity(kEndgidmax, 2), 1);
    if (page_id.endgid > last) {
        throw Failure{
            Fault::invalid,
            fmt::format("there is no endurance group {}; the highest is {}", page_id.endgid, last)};
    }
    if (page_id.nsid != 0)
        require_namespace(page_id.nsid);
    if (page_id.endgid != 0 || last == 1)
        return std::max<uint16_t>(page_id.endgid, 1);

    // The default is the lowest group that a namespace uses, or else group 1.
    uint16_t lowest = 0;
    for (const Namespace& candidate : channel_.namespaces()) {
        if (lowest == 1 || (page_id.nsid != 0 && candidate.nsid != page_id.nsid))
            continue;
        const Command identify{Opcode::identify, kCnsNamespace, candidate.nsid, kIdentifySize};
        const auto group =
            static_cast<uint16_t>(load(channel_.execute_cached(identify).data, kEndgid, 2));
        if (group != 0 && (lowest == 0 || group < lowest))
            lowest = group;
    }
    if (lowest == 0 && (page_request.purpose == Purpose::probe || page_id.nsid != 0))
        throw Failure{Fault::unsupported, "no endurance group is known; name one with endgid="};
    return std::max<uint16_t>(lowest, 1);
}

void Drive::require_namespace(uint32_t nsid) {
    if (std::ranges::count(channel_.namespaces(), nsid, &Namespace::nsid) == 0)
        throw Failure{Fault::invalid, "there is no namespace " + std::to_string(nsid)};
}

void Drive::require(bool advertised, Log log, uint8_t csi) {
    if (!advertised || listed(log, csi) == Listed::no)
        throw lacks(log);
}

// NSID must be 0 here: some drives log an error for any other.
uint64_t Drive::identity(size_t offset, size_t width) {
    const Command identify{Opcode::identify, kCnsController, 0, kIdentifySize};
    return load(channel_.execute_cached(identify).data, offset, width);
}

Drive::Listed Drive::listed(Log log, uint8_t csi) {
    if (identity(kVer, 4) < kVersion20 && !(identity(kLpa, 1) & kLpaSupportedLogPages))
        return Listed::unknown;
    try {
        const Command list{.opcode = Opcode::get_log_page,
                           .id = kLidSupportedLogPages,
                           .nsid = kAllNamespaces,
                           .length = kSupportedLogPagesSize,
                           .csi = csi};
        const Bytes page = channel_.execute_cached(list).data;
        if (std::ranges::count(page, 0) == std::ssize(page))
            return Listed::unknown;
        return load(page, 4 * size_t{info(log).lid}, 4) & 1 ? Listed::yes : Listed::no;
    } catch (const Failure& failure) {
        if (failure.fault != Fault::unsupported)
            throw;
        return Listed::unknown;
    }
}

}  // namespace perfx::nvme
