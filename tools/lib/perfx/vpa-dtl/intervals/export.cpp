// SPDX-License-Identifier: GPL-2.0
// perf dtl export: the totals so far, and the last interval, as Prometheus text.
#include <map>

#include "perfx/base/error.hpp"
#include "perfx/base/live/output.hpp"
#include "perfx/base/text/prometheus.hpp"
#include "perfx/vpa-dtl/intervals/views.hpp"

namespace perfx::dtl {
namespace {

using text::Labels;
using text::MetricType;
using Row = IntervalReport::Row;

class Export final : public IntervalView {
public:
    explicit Export(const SinkSetup& setup)
        : clock_(setup.recording.clock()),
          wall_clock_(setup.recording.wall_clock()),
          row_label_(setup.request.view.per_core ? "core" : "cpu"),
          path_(setup.request.view.export_path != nullptr ? setup.request.view.export_path : "") {
        const PartialLog* log = find_partial_log(setup.request.event_config);
        const char* host = setup.request.view.host;
        identity_ = Labels().with("host", host != nullptr ? host : "");
        identity_ = identity_.with("log", log != nullptr ? log->name : "all");
    }

    bool show(const IntervalReport& report) override {
        for (const Row& row : report.rows) {
            totals_[row.number].activity.add(row.activity);
            totals_[row.number].ticks += report.ticks * row.cpu_count;
        }
        std::string out;
        text::PrometheusWriter writer(out);
        writer.begin("perf_dtl_info", MetricType::gauge,
                     "The partition, and the kinds of dispatch that are logged; always 1");
        writer.sample(identity_, 1);
        write_totals(writer);
        write_interval(writer, report);
        if (path_.empty())
            live::print(out);
        else
            live::replace_file(path_, out);
        return true;
    }

    // An empty export would look like a partition from which nothing is stolen.
    void finish() override {
        if (totals_.empty())
            throw Error("nothing to export: no time was traced on these CPUs then");
    }

private:
    struct Total {
        Activity activity;
        std::uint64_t ticks = 0;
    };

    double seconds(std::uint64_t ticks) const {
        return static_cast<double>(ticks) / static_cast<double>(clock_.frequency);
    }

    Labels labels(std::uint32_t number) const {
        return Labels().with(row_label_, std::to_string(number));
    }

    void write_totals(text::PrometheusWriter& writer) const {
        writer.begin("perf_dtl_steal_seconds_total", MetricType::counter,
                     "Time stolen, waiting for entitlement or for a physical processor");
        for (const auto& [number, total] : totals_) {
            const Waits& waits = total.activity.waits;
            writer.sample(labels(number).with("wait", "entitlement"), seconds(waits.entitlement));
            writer.sample(labels(number).with("wait", "processor"), seconds(waits.processor));
        }
        const auto counter = [&](const char* name, const char* help, auto value_of) {
            writer.begin(name, MetricType::counter, help);
            for (const auto& [number, total] : totals_)
                writer.sample(labels(number), static_cast<double>(value_of(total)));
        };
        counter("perf_dtl_traced_seconds_total", "CPU time of which the stolen time is a share",
                [&](const Total& total) { return seconds(total.ticks); });
        counter("perf_dtl_dispatches_total", "Dispatches by the hypervisor",
                [](const Total& total) { return total.activity.waits.dispatches; });
        counter("perf_dtl_preemptions_total", "Dispatches that did not end an idle period",
                [](const Total& total) { return total.activity.preemptions; });
        counter("perf_dtl_moves_total", "Dispatches in another place than the one before",
                [](const Total& total) { return total.activity.moves; });
        counter("perf_dtl_gaps_total", "Times at which entries were lost, or may have been",
                [](const Total& total) { return total.activity.gaps; });
    }

    void write_interval(text::PrometheusWriter& writer, const IntervalReport& report) const {
        writer.begin("perf_dtl_up", MetricType::gauge,
                     "0 once a full AUX ring has stopped the trace");
        for (const Row& row : report.rows)
            writer.sample(labels(row.number), row.activity.stopped ? 0 : 1);
        writer.begin("perf_dtl_steal_ratio", MetricType::gauge,
                     "The stolen share of the last interval, or of the whole recording");
        for (const Row& row : report.rows)
            if (!row.activity.stopped && report.ticks != 0)
                writer.sample(labels(row.number), report.share(row));
        writer.begin("perf_dtl_max_steal_seconds", MetricType::gauge,
                     "The most that one dispatch waited, in the same time");
        for (const Row& row : report.rows)
            if (!row.activity.stopped)
                writer.sample(labels(row.number), seconds(row.activity.waits.max_stolen));
        writer.begin("perf_dtl_end_timestamp_seconds", MetricType::gauge,
                     "The Unix time up to which these figures reach");
        if (wall_clock_) {
            const std::int64_t end = wall_clock_->wall_time_of(clock_.time_of(report.span.last));
            writer.sample({}, static_cast<double>(end) / Clock::kNsPerSecond);
        }
    }

    const Clock& clock_;
    std::optional<WallClock> wall_clock_;
    const char* row_label_;
    std::string path_;
    Labels identity_;
    std::map<std::uint32_t, Total> totals_;
};

}  // namespace

std::unique_ptr<IntervalView> make_export(const SinkSetup& setup) {
    return std::make_unique<Export>(setup);
}

}  // namespace perfx::dtl
