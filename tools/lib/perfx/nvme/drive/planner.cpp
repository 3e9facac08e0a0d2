// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/drive/page.hpp"
#include "perfx/nvme/drive/vendors.hpp"

namespace perfx::nvme {
namespace {

// Identify Controller (NVMe Base Specification 2.1).
constexpr size_t kVer = 80;
constexpr size_t kOaes = 92;
constexpr size_t kCtratt = 96;
constexpr size_t kLpa = 261;
constexpr size_t kElpe = 262;
constexpr size_t kWctemp = 266;
constexpr size_t kCctemp = 268;
constexpr size_t kHctma = 322;
constexpr size_t kEndgidmax = 340;
constexpr uint32_t kVersion13 = 0x10300;
constexpr uint32_t kVersion20 = 0x20000;
constexpr uint32_t kOaesZoneChanges = 1U << 27;
constexpr uint32_t kCtrattEnduranceGroups = 1U << 4;
constexpr uint32_t kCtrattUuidList = 1U << 9;
constexpr uint32_t kCtrattFdp = 1U << 19;
constexpr uint32_t kLpaSmartPerNamespace = 1U << 0;
constexpr uint32_t kLpaSupportedLogPages = 1U << 5;
// Identify Namespace.
constexpr size_t kEndgid = 102;

constexpr uint8_t kCnsNamespace = 0x00;
constexpr uint8_t kCnsController = 0x01;
constexpr uint8_t kCnsUuidList = 0x17;
constexpr uint8_t kLidSupportedLogPages = 0x00;
constexpr uint8_t kFidThermalManagement = 0x10;
constexpr uint8_t kFidFdp = 0x1d;
constexpr uint8_t kCsiZoned = 2;
constexpr uint32_t kIdentifySize = 4096;
constexpr uint32_t kSupportedLogPagesSize = 1024;

// NSID must be 0 here: some drives log an error for any other.
constexpr Command kIdentifyController{Opcode::identify, kCnsController, 0, kIdentifySize};

Failure lacks(Log log) {
    return {Fault::unsupported, std::string("the drive has no ") + info(log).title + " log"};
}

}  // namespace

Command Planner::plan(const PageRequest& page_request) {
    for (const auto& [page_id, command] : plans_)
        if (page_id == page_request.page_id)
            return command;
    // In the order of enum Log.
    static constexpr Command (Planner::* kPlanners[])(Command, const PageRequest&) = {
        &Planner::plan_smart,    &Planner::plan_endurance, &Planner::plan_fdp,
        &Planner::plan_error,    &Planner::plan_zns,       &Planner::plan_ocp,
        &Planner::plan_identify, &Planner::plan_ebs,       &Planner::plan_intel,
    };
    const LogInfo& log = info(page_request.page_id.log);
    const Command whole{Opcode::get_log_page, log.lid, kAllNamespaces, log.size};
    const Command command =
        (this->*kPlanners[static_cast<size_t>(page_request.page_id.log)])(whole, page_request);
    plans_.emplace_back(page_request.page_id, command);
    return command;
}

// RAE stays 0, as in the kernel's own reads: with RAE, some drives return all zeros.
Command Planner::plan_smart(Command command, const PageRequest& page_request) {
    const std::string& type = locator_.controller().cntrltype;
    // The log is mandatory on I/O controllers, so the usual case needs no other command.
    if ((type == "discovery" || type == "admin") && listed(Log::smart) != Listed::yes)
        throw lacks(Log::smart);
    if (page_request.page_id.nsid != 0) {
        require_namespace(page_request.page_id.nsid);
        if (!(identify(kLpa, 1) & kLpaSmartPerNamespace))
            throw Failure{Fault::unsupported, "the drive keeps no SMART log per namespace"};
        command.nsid = page_request.page_id.nsid;
    }
    return command;
}

Command Planner::plan_endurance(Command command, const PageRequest& page_request) {
    require(identify(kCtratt, 4) & kCtrattEnduranceGroups, Log::endurance);
    command.nsid = 0;
    command.endgid = endurance_group(page_request);
    return command;
}

Command Planner::plan_fdp(Command command, const PageRequest& page_request) {
    require(identify(kCtratt, 4) & kCtrattFdp, Log::fdp);
    command.nsid = 0;
    command.endgid = endurance_group(page_request);
    const Command mode{.opcode = Opcode::get_features, .id = kFidFdp, .endgid = command.endgid};
    if (!(channel_.execute_cached(mode).result & 1))
        throw Failure{Fault::unsupported, "Flexible Data Placement is switched off"};
    return command;
}

// Only the newest entry matters, but some drives fail a read of less than the log or a page.
Command Planner::plan_error(Command command, const PageRequest&) {
    require(true, Log::error);
    command.length = std::min<uint32_t>(command.length * (identify(kElpe, 1) + 1), 4096);
    command.rae = identify(kVer, 4) >= kVersion13;
    return command;
}

// Without RAE, reading would empty the list, and take it from the software that manages the zones.
Command Planner::plan_zns(Command command, const PageRequest& page_request) {
    if (!(identify(kOaes, 4) & kOaesZoneChanges))
        throw lacks(Log::zns);
    const uint32_t nsid = page_request.page_id.nsid;
    const auto all = namespaces();
    const auto zoned = std::ranges::find_if(all, [nsid](const Namespace& candidate) {
        return candidate.zoned && (nsid == 0 || candidate.nsid == nsid);
    });
    if (zoned == all.end() && nsid != 0)
        throw Failure{Fault::invalid, "namespace " + std::to_string(nsid) + " is not zoned"};
    require(zoned != all.end(), Log::zns, kCsiZoned);
    command.nsid = zoned->nsid;
    command.csi = kCsiZoned;
    command.rae = true;
    return command;
}

// Only the UUID list or log 00h can advertise this log.
Command Planner::plan_ocp(Command command, const PageRequest& page_request) {
    command.uuid_index = uuid_index(kOcpUuid);
    if (command.uuid_index != 0)
        return command;
    require(true, Log::ocp);
    if (page_request.purpose != Purpose::count && listed(Log::ocp) == Listed::unknown)
        throw Failure{Fault::unsupported, "the drive does not list its logs"};
    return command;
}

Command Planner::plan_identify(Command, const PageRequest&) { return kIdentifyController; }

// Other vendors use the same identifier for other things, and Amazon's drives may not list it.
Command Planner::plan_ebs(Command command, const PageRequest&) {
    const Amazon kind = amazon_drive(locator_);
    if (kind == Amazon::no)
        throw lacks(Log::ebs);
    if (kind == Amazon::ebs)
        command.nsid = 1;
    return command;
}

// Nothing in the page proves its layout, so it is not read from other drives even if it is named.
Command Planner::plan_intel(Command command, const PageRequest&) {
    if (!has_intel_smart_log(locator_))
        throw lacks(Log::intel);
    command.uuid_index = uuid_index(kSolidigmUuid);
    if (command.uuid_index == 0)
        require(true, Log::intel);
    return command;
}

Thresholds Planner::thresholds() {
    const bool critical = identify(kCctemp, 2) != 0;
    Thresholds found{.warning = critical && identify(kWctemp, 2) != 0, .critical = critical};
    if (identify(kHctma, 2) & 1) {
        const Response* limits = unless_rejected({Opcode::get_features, kFidThermalManagement});
        found.light = !limits || limits->result >> 16 != 0;
        found.heavy = !limits || (limits->result & 0xffff) != 0;
    }
    return found;
}

// Returns 0 if the drive does not list the UUID.
uint8_t Planner::uuid_index(const Uuid& uuid) {
    if (!(identify(kCtratt, 4) & kCtrattUuidList))
        return 0;
    const Response* list = unless_rejected({Opcode::identify, kCnsUuidList, 0, kIdentifySize});
    for (uint8_t index = 1; list && index < 128; index++) {
        const Bytes entry = Bytes(list->data).subspan(32 * size_t{index} + 16, uuid.size());
        if (std::ranges::equal(entry, uuid))
            return index;
        if (filled_with(entry, 0))
            break;
    }
    return 0;
}

uint16_t Planner::endurance_group(const PageRequest& page_request) {
    const PageId& page_id = page_request.page_id;
    const uint64_t last = std::max<uint64_t>(identify(kEndgidmax, 2), 1);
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
    for (const Namespace& candidate : namespaces()) {
        if (lowest == 1 || (page_id.nsid != 0 && candidate.nsid != page_id.nsid))
            continue;
        const Command command{Opcode::identify, kCnsNamespace, candidate.nsid, kIdentifySize};
        const auto group =
            static_cast<uint16_t>(load(channel_.execute_cached(command).data, kEndgid, 2));
        if (group != 0 && (lowest == 0 || group < lowest))
            lowest = group;
    }
    if (lowest == 0 && (page_request.purpose != Purpose::count || page_id.nsid != 0))
        throw Failure{Fault::unsupported, "no endurance group is known; name one with endgid="};
    return std::max<uint16_t>(lowest, 1);
}

std::vector<Namespace> Planner::namespaces() {
    return locator_.read([this](unsigned number) { return locator_.host().namespaces(number); });
}

void Planner::require_namespace(uint32_t nsid) {
    if (std::ranges::count(namespaces(), nsid, &Namespace::nsid) == 0)
        throw Failure{Fault::invalid, "there is no namespace " + std::to_string(nsid)};
}

void Planner::require(bool advertised, Log log, uint8_t csi) {
    if (!advertised || listed(log, csi) == Listed::no)
        throw lacks(log);
}

uint64_t Planner::identify(size_t offset, size_t width) {
    return load(channel_.execute_cached(kIdentifyController).data, offset, width);
}

Planner::Listed Planner::listed(Log log, uint8_t csi) {
    if (identify(kVer, 4) < kVersion20 && !(identify(kLpa, 1) & kLpaSupportedLogPages))
        return Listed::unknown;
    const Response* list = unless_rejected({.opcode = Opcode::get_log_page,
                                            .id = kLidSupportedLogPages,
                                            .nsid = kAllNamespaces,
                                            .length = kSupportedLogPagesSize,
                                            .csi = csi});
    if (!list || filled_with(list->data, 0))
        return Listed::unknown;
    return load(list->data, 4 * size_t{info(log).lid}, 4) & 1 ? Listed::yes : Listed::no;
}

const Response* Planner::unless_rejected(const Command& command) {
    try {
        return &channel_.execute_cached(command);
    } catch (const Failure& failure) {
        if (failure.fault != Fault::unsupported)
            throw;
        return nullptr;
    }
}

}  // namespace perfx::nvme
