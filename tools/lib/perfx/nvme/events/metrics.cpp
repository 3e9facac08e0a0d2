// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "perfx/nvme/events/names.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

using enum Metric::Formula;

constexpr Metric kMetrics[] = {
    {"nvme_temperature_celsius", "C", celsius, "smart_temperature",
     "Composite temperature of each drive", "smart_temperature - 273.15"},
    {"nvme_read_iops", "IOPS", per_second, "smart_host_read_commands",
     "Read commands that each drive completes per second",
     "smart_host_read_commands / duration_time"},
    {"nvme_write_iops", "IOPS", per_second, "smart_host_write_commands",
     "Write commands that each drive completes per second",
     "smart_host_write_commands / duration_time"},
    {"nvme_read_bandwidth", "MB/s", megabytes_per_second, "smart_data_units_read",
     "Data read from each drive per second", "smart_data_units_read / 1e6 / duration_time"},
    {"nvme_write_bandwidth", "MB/s", megabytes_per_second, "smart_data_units_written",
     "Data written to each drive per second", "smart_data_units_written / 1e6 / duration_time"},
    {"nvme_write_amplification", "x", amplification, nullptr,
     "Bytes written to the media for each byte that hosts write. From the best log that each "
     "drive has: FDP or else OCP or else Endurance Group",
     "fdp_mbmw / fdp_hbmw or ocp_physical_media_units_written / smart_data_units_written or "
     "endurance_media_units_written / endurance_data_units_written"},
};

// The logs that give write amplification, the most precise first.
constexpr struct Amplification {
    Log log;
    const char* host;
    const char* media;
} kAmplifications[] = {
    {Log::fdp, "fdp_hbmw", "fdp_mbmw"},
    {Log::ocp, "smart_data_units_written", "ocp_physical_media_units_written"},
    {Log::endurance, "endurance_data_units_written", "endurance_media_units_written"},
};

// The change in a rounded count can be off by one unit, which is at most a tenth of this many.
constexpr uint64_t kMinUnits = 10;

using Chosen = std::map<unsigned, std::set<const Metric*>>;

Chosen choose(Session& session, const std::vector<std::string>& items) {
    Chosen chosen;
    for (const std::string& item : items) {
        const size_t colon = item.find(':');
        const std::string name = item.substr(0, colon);
        std::set<const Metric*> named;
        std::string help = std::string("The group '") + kMetricGroup + "' has:";
        for (const Metric& metric : kMetrics) {
            if (equal_ignoring_case(name, metric.name) || equal_ignoring_case(name, kMetricGroup))
                named.insert(&metric);
            help += std::string("\n  ") + metric.name;
        }
        if (named.empty())
            throw ParseError{"Cannot find metric or group `" + name + "'", help};
        const std::string drives = colon == item.npos ? "" : item.substr(colon + 1);
        for (const Controller& drive : select_drives(session.controllers(), drives, session.host()))
            chosen[drive.number].insert(named.begin(), named.end());
    }
    return chosen;
}

// For each drive, a reading for each of kAmplifications up to the first that it does not lack.
std::map<unsigned, std::vector<Reading>> probe_amplifications(Session& session,
                                                              const Chosen& chosen,
                                                              const std::set<unsigned>& ocp_named) {
    std::map<unsigned, std::vector<Reading>> probes;
    for (const Amplification& candidate : kAmplifications) {
        std::map<unsigned, std::vector<PageRequest>> requests;
        for (const auto& [drive, of_drive] : chosen) {
            const auto& so_far = probes[drive];
            if (std::ranges::count(of_drive, amplification, &Metric::formula) == 0 ||
                (!so_far.empty() && so_far.back().failure.fault != Fault::unsupported))
                continue;
            const bool named = candidate.log == Log::ocp && ocp_named.contains(drive);
            requests[drive].push_back({{candidate.log}, named ? Purpose::count : Purpose::probe});
        }
        for (auto& [drive, readings] : session.probe(requests))
            probes[drive].push_back(std::move(readings.front()));
    }
    return probes;
}

void add_row(std::vector<Row>& rows, unsigned drive, const char* event, const Metric* metric) {
    const std::string label = "nvme" + std::to_string(drive) + "/" + event + "/";
    if (!metric && !rows.empty() && rows.back().label == label)
        return;
    const auto number = static_cast<unsigned>(metric ? metric - kMetrics + 1 : 0);
    rows.push_back({drive, Spec{*find_event(event)}, label, number});
}

// Returns an empty string, or the reason why the drive has no write amplification.
std::string add_amplification(std::vector<Row>& rows, unsigned drive, const Metric& metric,
                              const std::vector<Reading>& probe) {
    for (size_t i = 0; i < probe.size(); i++) {
        const Failure& failure = probe[i].failure;
        if (failure.fault == Fault::none) {
            add_row(rows, drive, kAmplifications[i].host, nullptr);
            add_row(rows, drive, kAmplifications[i].media, &metric);
            return {};
        }
        if (failure.fault != Fault::unsupported)
            return failure.reason;
    }
    return "the drive advertises no FDP, OCP or Endurance Group log";
}

double scaled(const Measure& measure) {
    return static_cast<double>(measure.count.value) * measure.event.scale;
}

bool has_enough_resolution(const Measure& measure) {
    return measure.count.value >= (measure.event.scale == 1 ? 1 : kMinUnits);
}

}  // namespace

std::span<const Metric> metrics() { return kMetrics; }

bool is_nvme_metric(std::string_view item) {
    return equal_ignoring_case(item.substr(0, 4), kMetricGroup);
}

std::vector<Row> metric_rows(Session& session, const std::vector<std::string>& items,
                             const std::set<unsigned>& ocp_named) {
    const Chosen chosen = choose(session, items);
    const auto probes = probe_amplifications(session, chosen, ocp_named);
    std::vector<Row> rows;
    std::vector<std::string> omissions;
    for (const auto& [drive, of_drive] : chosen) {
        for (const Metric* metric : of_drive) {
            if (metric->event) {
                add_row(rows, drive, metric->event, metric);
                continue;
            }
            const std::string why = add_amplification(rows, drive, *metric, probes.at(drive));
            if (!why.empty())
                omissions.push_back(fmt::format("nvme{}: no write amplification: {}", drive, why));
        }
    }
    if (rows.empty() && !omissions.empty())
        throw ParseError{omissions.front()};
    for (const std::string& omission : omissions)
        session.print_once(Level::note, omission);
    return rows;
}

std::optional<double> evaluate(const Metric& metric, const Measure& own,
                               const std::optional<Measure>& previous) {
    if (own.count.nanoseconds == 0)
        return std::nullopt;
    // Rates use the count's own time, because after missed readings it covers several intervals.
    const double seconds = static_cast<double>(own.count.nanoseconds) / 1e9;
    switch (metric.formula) {
        case celsius:
            return scaled(own) - 273.15;
        case per_second:
            return scaled(own) / seconds;
        case megabytes_per_second:
            return scaled(own) / 1e6 / seconds;
        case amplification:
            break;
    }
    // Both counts must span the same two snapshots. Media bytes that stand still while hosts write
    // are stale or still cached, so they must not give a ratio of 0.
    if (!previous || previous->count.nanoseconds != own.count.nanoseconds ||
        !has_enough_resolution(own) || !has_enough_resolution(*previous))
        return std::nullopt;
    return scaled(own) / scaled(*previous);
}

}  // namespace perfx::nvme
