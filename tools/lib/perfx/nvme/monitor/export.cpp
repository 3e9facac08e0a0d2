// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/monitor/export.hpp"

#include <cmath>

#include "perfx/base/text/prometheus.hpp"

namespace perfx::nvme {
namespace {

using text::Labels;
using text::MetricType;
using text::PrometheusWriter;

struct Labelled {
    const DriveReport& report;
    Labels labels;
};

using Drives = std::vector<Labelled>;

void write_states(PrometheusWriter& writer, const Drives& drives) {
    writer.begin("perf_nvme_info", MetricType::gauge, "A drive's identity; always 1");
    for (const auto& [report, labels] : drives) {
        const Controller& drive = report.controller;
        writer.sample(labels.with("firmware", drive.firmware)
                          .with("subsysnqn", drive.subsysnqn)
                          .with("address", drive.address),
                      1);
    }
    writer.begin("perf_nvme_up", MetricType::gauge,
                 "1 if the drive answered; 0 if it is hung, failing or removed");
    for (const auto& [report, labels] : drives)
        if (const auto answered = report.answered())
            writer.sample(labels, *answered);
    writer.begin("perf_nvme_logs_readable", MetricType::gauge,
                 "0 if the export lacks the privilege or the library to read the drive's logs");
    for (const auto& [report, labels] : drives)
        if (report.answered() == true || !report.denial.empty())
            writer.sample(labels, report.denial.empty());
}

void write_events(PrometheusWriter& writer, const Drives& drives) {
    std::string name;
    for (const Exported& exported : exported_events()) {
        const Event& event = named_event(exported.event);
        if (std::string next = std::string("perf_nvme_") + exported.name; next != name) {
            name = std::move(next);
            writer.begin(name, event.kind == Kind::gauge ? MetricType::gauge : MetricType::counter,
                         exported.help ? exported.help : event.description);
        }
        const double divisor = name.ends_with("_ratio") ? 100 : 1;
        for (const auto& [report, labels] : drives) {
            const auto value = report.value(event);
            if (value && exported.label)
                writer.sample(labels.with(exported.label, exported.label_value), *value / divisor);
            else if (value)
                writer.sample(labels, *value / divisor);
        }
    }
}

void write_latencies(PrometheusWriter& writer, const Drives& drives, bool writes) {
    writer.begin(
        writes ? "perf_nvme_ebs_write_latency_seconds" : "perf_nvme_ebs_read_latency_seconds",
        MetricType::histogram, writes ? "Latency of writes" : "Latency of reads");
    const Event& summed = named_event(writes ? "ebs_write_time" : "ebs_read_time");
    for (const auto& [report, labels] : drives) {
        const auto sum = report.value(summed);
        if (!sum)
            continue;
        std::vector<text::Bucket> buckets;
        bool rising = true;
        for (const Bin& bin : ebs_histogram(report.reading(Log::ebs)->page, writes)) {
            const double bound =
                bin.upper_us == UINT64_MAX ? INFINITY : static_cast<double>(bin.upper_us) / 1e6;
            rising = rising && (buckets.empty() || bound > buckets.back().upper_bound);
            buckets.push_back({bound, bin.count});
        }
        // A bound that came twice would make the collector reject the whole file.
        if (rising && !buckets.empty())
            writer.histogram(labels, buckets, *sum);
    }
}

}  // namespace

void write_prometheus(std::string& out, std::span<const DriveReport> reports,
                      std::chrono::system_clock::time_point now) {
    Drives drives;
    for (const DriveReport& report : reports) {
        const Controller& drive = report.controller;
        drives.push_back({report, Labels()
                                      .with("device", drive.name())
                                      .with("serial", drive.serial)
                                      .with("model", drive.model)});
    }
    PrometheusWriter writer(out);
    write_states(writer, drives);
    write_events(writer, drives);
    write_latencies(writer, drives, false);
    write_latencies(writer, drives, true);
    // It is last, so that a reader of standard output can tell where an export ends.
    writer.begin("perf_nvme_export_timestamp_seconds", MetricType::gauge,
                 "When this export was made, in Unix time");
    writer.sample({}, static_cast<double>(std::chrono::system_clock::to_time_t(now)));
}

}  // namespace perfx::nvme
