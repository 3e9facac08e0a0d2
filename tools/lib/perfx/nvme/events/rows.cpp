// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/rows.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

constexpr size_t kMaxDrivesInHelp = 16;

// The name that a drive keeps from one boot to the next.
std::string serial_name(const Controller& drive) {
    return "nvme_" + (drive.serial.empty() ? drive.name() : sanitize_name(drive.serial));
}

bool is_wildcard(const std::string& name) {
    return name.empty() || equal_ignoring_case(name, "nvme") ||
           name.find_first_of("*?[") != name.npos;
}

bool matches(const std::string& pattern, const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool has_serial(const Controller& controller, const std::string& serial) {
    // perf's parser reads a serial of digits as a number, and drops its leading zeros.
    const auto number = decimal(controller.serial);
    return !controller.serial.empty() &&
           (equal_ignoring_case(sanitize_name(controller.serial), sanitize_name(serial)) ||
            (number && number == decimal(serial)));
}

template <typename Predicate>
std::vector<Controller> filtered(std::vector<Controller> controllers, Predicate wanted) {
    std::erase_if(controllers, [&](const Controller& controller) { return !wanted(controller); });
    return controllers;
}

ParseError no_such_drive(const std::string& which, const std::vector<Controller>& controllers) {
    if (controllers.empty())
        return ParseError{"no NVMe drive found", "/sys/class/nvme lists no controller"};
    std::string help = "The drives are:";
    for (size_t i = 0; i < std::min(controllers.size(), kMaxDrivesInHelp); i++)
        help += "\n  " + describe_drive(controllers[i]);
    if (controllers.size() > kMaxDrivesInHelp)
        help += "\n  and " + std::to_string(controllers.size() - kMaxDrivesInHelp) + " more";
    return ParseError{"no NVMe drive " + which, help};
}

std::optional<std::string> label(const Request& request, const Controller& drive, size_t rows) {
    if (request.name)
        return rows == 1 ? *request.name : *request.name + " [" + drive.name() + "]";
    if (rows == 1 && request.serial)
        return serial_name(drive) + "/" + request.canonical_terms() + "/";
    if (rows == 1 && !is_wildcard(request.drives))
        return std::nullopt;
    return drive.name() + "/" + request.canonical_terms() + "/";
}

}  // namespace

std::string describe_drive(const Controller& drive) {
    return fmt::format("{} or {} ({})", drive.name(), serial_name(drive),
                       sanitize_text(drive.model));
}

std::vector<Controller> select_drives(const std::vector<Controller>& controllers,
                                      const std::string& name) {
    const bool many = is_wildcard(name);
    const std::string pattern = name.empty() || equal_ignoring_case(name, "nvme") ? "*" : name;
    // A discovery controller is a directory of drives, and has none of these logs.
    const auto drives = filtered(controllers, [&](const Controller& controller) {
        return !many || controller.cntrltype != "discovery";
    });
    // Controller names are tried first, because a serial can be any text, even "nvme0".
    auto found = filtered(drives, [&](const Controller& drive) {
        return matches(pattern, drive.name()) || matches(pattern, "nvme_" + drive.name());
    });
    if (found.empty()) {
        found = filtered(drives, [&](const Controller& drive) {
            return matches(pattern, serial_name(drive)) || (!many && has_serial(drive, name));
        });
    }
    if (found.empty())
        throw no_such_drive("is named '" + name + "'", drives);
    return found;
}

std::vector<Row> rows_for(const Request& request, const std::vector<Controller>& controllers,
                          Host& host) {
    auto drives = select_drives(controllers, request.drives);
    if (const auto& serial = request.serial) {
        drives =
            filtered(drives, [&](const Controller& drive) { return has_serial(drive, *serial); });
        if (drives.empty()) {
            const std::string among = is_wildcard(request.drives) ? "" : request.drives + " ";
            throw no_such_drive(among + "has the serial number '" + *serial + "'", controllers);
        }
    }
    if (const uint32_t nsid = request.spec.nsid; nsid != 0) {
        const std::string lack = drives.size() == 1 ? drives.front().name() + " has no namespace "
                                                    : "no NVMe drive has a namespace ";
        drives = filtered(drives, [&](const Controller& drive) {
            return std::ranges::count(host.namespaces(drive.number), nsid, &Namespace::nsid) != 0;
        });
        if (drives.empty())
            throw ParseError{lack + std::to_string(nsid)};
    }
    std::vector<Row> rows;
    rows.reserve(drives.size());
    for (const Controller& drive : drives)
        rows.push_back({drive.number, request.spec, label(request, drive, drives.size())});
    return rows;
}

}  // namespace perfx::nvme
