// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/events/names.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

Listing describe(const Event& event, const Controller& drive, const Reading& reading) {
    const std::string pmu = "nvme_" + drive.name();
    const char* kind = event.kind == Kind::gauge ? "gauge" : "counter";
    const LogInfo& log = info(event.log);
    const std::string source = log.from_kernel
                                   ? fmt::format("in Linux's {} for", log.title)
                                   : fmt::format("in the {} {} of", log.title,
                                                 event.log == Log::identify ? "data" : "log");
    return {
        .event = &event,
        .drive = drive.number,
        .pmu = pmu,
        .long_description =
            fmt::format("{}. A {} {} {}", event.description, kind, source, describe_drive(drive)),
        .scale_unit = *event.unit ? std::to_string(event.scale) + event.unit : "",
        .encoding = fmt::format("{}/config={:#x}/", pmu, event.config()),
        .deprecated = reading.lacks(event),
        .failure = reading.failure,
    };
}

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) != 0;
}

// perf list takes any word but these for a part of an event's name or of its topic.
bool selects(const std::string& word, const char* name) {
    if (is_drive_word(word) || word.find(':') != word.npos ||
        is_one_of(word, {"hw", "hardware", "sw", "software", "cache", "hwcache", "tracepoint",
                         "sdt", "pfm", "pmu", "metric", "metrics", "metricgroup", "metricgroups"}))
        return false;
    return matches_glob("*" + word + "*", name);
}

}  // namespace

bool is_drive_word(const std::string& word) {
    return word.starts_with('/') ||
           (word.find(':') == word.npos &&
            (matches_glob("nvme[0-9-]*", word) || matches_glob("nvme_nvme[0-9]*", word)));
}

Wanted wanted_by(const std::vector<std::string>& words) {
    const auto any_word = [&](auto test) {
        return words.empty() || std::ranges::any_of(words, test);
    };
    Wanted wanted;
    for (const Event& event : events())
        if (any_word([&](const std::string& word) {
                return word == "pmu" || selects(word, event.name) || selects(word, "nvme");
            }))
            wanted.events.push_back(&event);
    wanted.metrics = any_word([](const std::string& word) {
        return is_one_of(word, {"metric", "metrics", "metricgroup", "metricgroups"}) ||
               std::ranges::any_of(metrics(), [&](const Metric& metric) {
                   return selects(word, metric.name) || selects(word, metric.group);
               });
    });
    return wanted;
}

std::vector<Listing> list_events(Session& session, const std::vector<Controller>& drives,
                                 std::vector<const Event*> wanted, PageId scope) {
    const auto page_of = [&](const Event* event) {
        return PageId{event->log, scope.nsid, scope.endgid};
    };
    std::ranges::sort(wanted, {}, [](const Event* event) { return std::string_view(event->name); });
    std::vector<PageRequest> logs;
    for (const Event* event : wanted)
        if (std::ranges::count(logs, page_of(event), &PageRequest::page_id) == 0)
            logs.push_back({page_of(event), Purpose::probe});
    std::map<unsigned, std::vector<PageRequest>> requests;
    for (const Controller& drive : drives)
        requests[drive.number] = logs;
    const auto probes = session.probe(requests);

    std::vector<Listing> listings;
    for (const Controller& drive : drives) {
        for (const Event* event : wanted) {
            const auto reading =
                std::ranges::find(probes.at(drive.number), page_of(event), &Reading::page_id);
            listings.push_back(describe(*event, drive, *reading));
        }
    }
    return listings;
}

}  // namespace perfx::nvme
