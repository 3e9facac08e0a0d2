// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/listing.hpp"

#include <algorithm>

#include "perfx/nvme/drive/page.hpp"
#include "perfx/nvme/events/rows.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

Listing describe(const Event& event, const Controller& drive, const Reading& reading) {
    const std::string pmu = "nvme_" + drive.name();
    const char* kind = event.kind == Kind::gauge ? "gauge" : "counter";
    return {
        .event = &event,
        .pmu = pmu,
        .long_description = std::string(event.description) + ". A " + kind + " in the " +
                            info(event.log).title + " log of " + drive.name() + " or " +
                            serial_name(drive) + " (" + plain_words(drive.model) + ")",
        .scale_unit = *event.unit ? std::to_string(event.scale) + event.unit : "",
        .encoding = pmu + "/config=" + hex(event.config()) + "/",
        .deprecated = reading.failure.fault == Fault::unsupported ||
                      (!reading.page.empty() && !has_field(event, reading.page)),
    };
}

}  // namespace

std::vector<Listing> list_events(Session& session, const std::vector<Controller>& drives,
                                 std::vector<const Event*> wanted) {
    std::ranges::sort(wanted, {}, [](const Event* event) { return std::string_view(event->name); });
    std::vector<Want> logs;
    for (const Event* event : wanted) {
        if (std::ranges::count(logs, Source{event->log}, &Want::source) == 0)
            logs.push_back({{event->log}, Purpose::survey});
    }
    std::map<unsigned, std::vector<Want>> wants;
    for (const Controller& drive : drives)
        wants[drive.number] = logs;
    const auto surveys = session.survey(wants);

    std::vector<Listing> listings;
    for (const Controller& drive : drives) {
        for (const Event* event : wanted) {
            const auto reading =
                std::ranges::find(surveys.at(drive.number), Source{event->log}, &Reading::source);
            listings.push_back(describe(*event, drive, *reading));
        }
    }
    return listings;
}

}  // namespace perfx::nvme
