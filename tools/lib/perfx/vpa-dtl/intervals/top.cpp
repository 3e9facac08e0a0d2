// SPDX-License-Identifier: GPL-2.0
// perf dtl top: a table of the CPUs for each interval.
#include <fmt/format.h>

#include "perfx/base/live/output.hpp"
#include "perfx/base/live/terminal.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/vpa-dtl/intervals/views.hpp"

namespace perfx::dtl {
namespace {

using live::Cell;
using text::Align;

// A row stands out from this stolen share on.
constexpr double kHighShare = 0.1;

live::Table make_table(const perfx_dtl_view& view) {
    live::Table table({{view.per_core ? "core" : "cpu", view.per_core ? "CORE" : "CPU",
                        Align::right, live::Order::by_text},
                       {"stolen", "STOLEN%"},
                       {"entitlement", "ENTITL%"},
                       {"processor", "PROC%"},
                       {"max", "     MAX"},
                       {"dispatches", "DISP/s"},
                       {"preemptions", "PREEMPT/s"},
                       {"moves", "MOVES/s"},
                       {"on", "ON"},
                       {"note", "NOTE", Align::left, live::Order::by_text, 8}});
    if (view.sort != nullptr)
        table.sort_by(view.sort);
    if (view.reverse)
        table.press(live::Key::reverse);
    return table;
}

class Top final : public IntervalView {
public:
    explicit Top(const SinkSetup& setup)
        : clock_(setup.recording.clock()),
          wall_clock_(setup.recording.wall_clock()),
          host_(setup.request.view.host != nullptr ? setup.request.view.host : ""),
          partial_log_(describe_partial_log(setup.request.event_config)),
          core_size_(setup.request.view.per_core ? setup.request.view.threads_per_core : 1),
          pause_(setup.recording.is_growing() ? 0 : setup.request.view.interval_ms),
          table_(make_table(setup.request.view)) {
        if (!setup.request.view.stdio && live::Terminal::available()) {
            terminal_ = std::make_unique<live::Terminal>(table_);
            terminal_->show({"Waiting for the first interval"});
        }
    }

    // At a terminal, a file is played back at the speed at which it was recorded.
    bool show(const IntervalReport& report) override {
        has_shown_ = true;
        if (!terminal_) {
            live::print(table_.lines(frame_of(report), SIZE_MAX) + "\n");
            return true;
        }
        terminal_->show(frame_of(report));
        return wait(-1, pause_);
    }

    bool is_interactive() const override { return terminal_ != nullptr; }
    bool wait(int fd, std::chrono::milliseconds limit) override {
        return terminal_->wait_until(live::Clock::now() + limit, fd);
    }

    void finish() override {
        terminal_.reset();
        if (!has_shown_)
            live::print("No dispatches.\n");
    }

private:
    std::string duration(std::uint64_t ticks) const { return text::duration(clock_.to_ns(ticks)); }

    live::Frame frame_of(const IntervalReport& report) const {
        const IntervalReport::Row& total = report.total;
        const Waits& waits = total.activity.waits;
        const auto share = [&](std::uint64_t ticks) {
            return text::percent(static_cast<double>(ticks), report.cpu_time(total));
        };
        live::Frame frame{fmt::format(
            "{}{} +{}: {} stolen ({} entitlement, {} processor)", host_.empty() ? "" : host_ + " ",
            wall_clock_ ? wall_clock_->time_of_day(clock_.time_of(report.span.first), 3)
                        : moment(clock_, report.span.first),
            duration(report.ticks), share(waits.stolen()), share(waits.entitlement),
            share(waits.processor))};
        for (const IntervalReport::Row& row : report.rows)
            frame.rows.push_back(row_of(report, row));
        if (total.activity.stopped) {
            frame.notes.emplace_back(
                "A full AUX ring has stopped the trace on some CPUs. Only a new recording can "
                "start it again.");
        }
        if (!partial_log_.empty())
            frame.notes.push_back(partial_log_);
        return frame;
    }

    live::Row row_of(const IntervalReport& report, const IntervalReport::Row& row) const {
        const Activity& activity = row.activity;
        const Waits& waits = activity.waits;
        // What a stopped trace does not show is not 0.
        const bool known = report.ticks != 0 && !(activity.stopped && waits.dispatches == 0);
        const auto cell = [&](std::string text, double number) {
            return known ? Cell{std::move(text), number} : Cell{"-"};
        };
        const auto share = [&](std::uint64_t ticks) {
            return cell(fmt::format("{:.1f}", 100 * report.share(row, ticks)),
                        report.share(row, ticks));
        };
        const auto rate = [&](std::uint64_t count) {
            const double value = static_cast<double>(count * clock_.frequency) /
                                 static_cast<double>(std::max<std::uint64_t>(report.ticks, 1));
            return cell(text::compact(value), value);
        };
        const unsigned place = activity.processor.value_or(0) / core_size_;
        return {{{std::to_string(row.number)},
                 share(waits.stolen()),
                 share(waits.entitlement),
                 share(waits.processor),
                 cell(duration(waits.max_stolen), static_cast<double>(waits.max_stolen)),
                 rate(waits.dispatches),
                 rate(activity.preemptions),
                 rate(activity.moves),
                 activity.processor ? Cell{std::to_string(place), place} : Cell{"-"},
                 {describe_doubts(clock_, activity)}},
                report.share(row) >= kHighShare};
    }

    const Clock& clock_;
    std::optional<WallClock> wall_clock_;
    std::string host_;
    std::string partial_log_;
    unsigned core_size_;
    std::chrono::milliseconds pause_;
    live::Table table_;
    std::unique_ptr<live::Terminal> terminal_;
    bool has_shown_ = false;
};

}  // namespace

void check_top(const perfx_dtl_view& view) { make_table(view); }

std::unique_ptr<IntervalView> make_top(const SinkSetup& setup) {
    return std::make_unique<Top>(setup);
}

}  // namespace perfx::dtl
