// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/drive/page.hpp"
#include "perfx/nvme/events/names.hpp"

namespace perfx::nvme {
namespace {

Listing describe(const Event& event, const Controller& drive, const Reading& reading) {
    const std::string pmu = "nvme_" + drive.name();
    const char* kind = event.kind == Kind::gauge ? "gauge" : "counter";
    return {
        .event = &event,
        .pmu = pmu,
        .long_description = fmt::format("{}. A {} in the {} log of {}", event.description, kind,
                                        info(event.log).title, describe_drive(drive)),
        .scale_unit = *event.unit ? std::to_string(event.scale) + event.unit : "",
        .encoding = fmt::format("{}/config={:#x}/", pmu, event.config()),
        .deprecated = reading.failure.fault == Fault::unsupported ||
                      (!reading.page.empty() && !has_field(event, reading.page)),
    };
}

}  // namespace

std::vector<Listing> list_events(Session& session, const std::vector<Controller>& drives,
                                 std::vector<const Event*> wanted) {
    std::ranges::sort(wanted, {}, [](const Event* event) { return std::string_view(event->name); });
    std::vector<PageRequest> logs;
    for (const Event* event : wanted)
        if (std::ranges::count(logs, PageId{event->log}, &PageRequest::page_id) == 0)
            logs.push_back({{event->log}, Purpose::probe});
    std::map<unsigned, std::vector<PageRequest>> requests;
    for (const Controller& drive : drives)
        requests[drive.number] = logs;
    const auto probes = session.probe(requests);

    std::vector<Listing> listings;
    for (const Controller& drive : drives) {
        for (const Event* event : wanted) {
            const auto reading =
                std::ranges::find(probes.at(drive.number), PageId{event->log}, &Reading::page_id);
            listings.push_back(describe(*event, drive, *reading));
        }
    }
    return listings;
}

}  // namespace perfx::nvme
