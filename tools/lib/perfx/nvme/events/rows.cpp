// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/rows.hpp"

#include <algorithm>

#include "perfx/nvme/events/names.hpp"

namespace perfx::nvme {
namespace {

template <typename Predicate>
std::vector<Controller> filtered(std::vector<Controller> controllers, Predicate wanted) {
    std::erase_if(controllers, [&](const Controller& controller) { return !wanted(controller); });
    return controllers;
}

std::optional<std::string> label(const Request& request, const Controller& drive, size_t rows) {
    if (request.name)
        return rows == 1 ? *request.name : *request.name + " [" + drive.name() + "]";
    if (rows == 1 && request.serial)
        return serial_name(drive) + "/" + request.canonical_terms() + "/";
    // A disk's name is not kept, because the count is that of the whole drive.
    if (rows == 1 && !is_wildcard(request.drives) && !is_disk_name(request.drives))
        return std::nullopt;
    return label_of(drive.number, request.spec);
}

}  // namespace

std::string label_of(unsigned drive, const Spec& spec) {
    Request request;
    request.spec = spec;
    return "nvme" + std::to_string(drive) + "/" + request.canonical_terms() + "/";
}

std::vector<Row> rows_for(const Request& request, const std::vector<Controller>& controllers,
                          Host& host) {
    auto drives = select_drives(controllers, request.drives, host);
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
    for (const Controller& drive : drives) {
        rows.push_back({drive.number, request.spec, label(request, drive, drives.size()), 0,
                        request.metric_id, request.cpu, request.interval_ms});
    }
    return rows;
}

}  // namespace perfx::nvme
