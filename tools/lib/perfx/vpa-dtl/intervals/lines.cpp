// SPDX-License-Identifier: GPL-2.0
// A line for each interval, as text or JSON.
#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "perfx/base/output_file.hpp"
#include "perfx/base/text/json.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/vpa-dtl/intervals/views.hpp"

namespace perfx::dtl {
namespace {

class Lines : public IntervalView {
public:
    explicit Lines(const SinkSetup& setup)
        : recording_(setup.recording),
          clock_(setup.recording.clock()),
          wall_clock_(setup.recording.wall_clock()),
          per_core_(setup.request.view.per_core),
          out_(setup.request.out) {}

protected:
    // Someone is waiting for the lines of an open pipe.
    void write(const std::string& text) {
        write_text(out_, text);
        if (recording_.is_growing() && std::fflush(out_) != 0)
            check_write(errno, "the output");
    }

    const Recording& recording_;
    const Clock& clock_;
    std::optional<WallClock> wall_clock_;
    bool per_core_;

private:
    std::FILE* out_;
};

// The widths are fixed, since a line is printed before the next is known.
class TextLines final : public Lines {
public:
    explicit TextLines(const SinkSetup& setup)
        : Lines(setup), note_(describe_partial_log(setup.request.event_config)) {}

    bool show(const IntervalReport& report) override {
        if (!std::exchange(has_headings_, true)) {
            write(note_.empty() ? "" : "# " + note_ + "\n");
            write("#" + line({"Time", "Time of day", "Length", "Dispatches", "Stolen", "Share",
                              "Entitlement", "Processor", "Max",
                              per_core_ ? "Worst core" : "Worst CPU", "Its share", ""})
                            .substr(1));
        }
        const Activity& total = report.total.activity;
        const auto worst = std::ranges::max_element(
            report.rows, {}, [&](const IntervalReport::Row& row) { return report.share(row); });
        const bool has_worst = total.waits.stolen() != 0 && report.ticks != 0;
        write(
            line({moment(clock_, report.span.first),
                  wall_clock_ ? wall_clock_->time_of_day(clock_.time_of(report.span.first), 3) : "",
                  duration(report.ticks), std::to_string(total.waits.dispatches),
                  duration(total.waits.stolen()),
                  text::percent(static_cast<double>(total.waits.stolen()),
                                report.cpu_time(report.total)),
                  duration(total.waits.entitlement), duration(total.waits.processor),
                  duration(total.waits.max_stolen), has_worst ? std::to_string(worst->number) : "-",
                  has_worst ? text::percent(report.share(*worst), 1) : "-",
                  describe_doubts(clock_, total)}));
        return true;
    }

    void finish() override {
        if (!has_headings_)
            write("No dispatches.\n");
    }

private:
    std::string duration(std::uint64_t ticks) const { return text::duration(clock_.to_ns(ticks)); }

    std::string line(const std::array<std::string, 12>& cells) const {
        constexpr int kWidths[] = {15, 14, 9, 12, 9, 8, 13, 11, 9, 12, 11};
        std::string text;
        for (std::size_t i = 0; i < std::size(kWidths); i++)
            if (i != 1 || wall_clock_)
                text += fmt::format(" {:>{}}", cells[i], kWidths[i] - 1);
        return text + (cells.back().empty() ? "" : "  ") + cells.back() + "\n";
    }

    std::string note_;
    bool has_headings_ = false;
};

// The members have the names that they have in the summary.
class JsonLines final : public Lines {
public:
    using Lines::Lines;

    bool show(const IntervalReport& report) override {
        std::string out;
        text::JsonWriter json(out, 0);
        const std::uint64_t start = clock_.time_of(report.span.first);
        json.begin_object()
            .member("start_ns", start)
            .member("end_ns", clock_.time_of(report.span.last))
            .member("span_ns", clock_.to_ns(report.ticks))
            .member("span_ticks", report.ticks)
            .member("start_unix_ns",
                    wall_clock_ ? std::optional(wall_clock_->wall_time_of(start)) : std::nullopt);
        write_row(json.key("total").begin_object(), report, report.total);
        json.key(per_core_ ? "cores" : "cpus").begin_array();
        for (const IntervalReport::Row& row : report.rows)
            write_row(json.begin_object().member(per_core_ ? "core" : "cpu", row.number), report,
                      row);
        json.end().end();
        write(out);
        return true;
    }

private:
    void write_row(text::JsonWriter& json, const IntervalReport& report,
                   const IntervalReport::Row& row) const {
        const Activity& activity = row.activity;
        const Waits& waits = activity.waits;
        json.member("dispatches", waits.dispatches).member("preemptions", activity.preemptions);
        for (const auto& [name, ticks] :
             {std::pair<std::string, std::uint64_t>{"steal", waits.stolen()},
              {"entitlement", waits.entitlement},
              {"processor", waits.processor},
              {"max_steal", waits.max_stolen},
              {"late_steal", activity.late}}) {
            json.member(name + "_ns", clock_.to_ns(ticks)).member(name + "_ticks", ticks);
        }
        json.member("steal_share", report.share(row))
            .member(per_core_ ? "core_moves" : "moves", activity.moves)
            .member("may_lack_entries", activity.has_loss || activity.stopped)
            .end();
    }
};

}  // namespace

std::string describe_doubts(const Clock& clock, const Activity& activity) {
    std::string doubts = activity.stopped    ? "trace stopped"
                         : activity.has_loss ? "entries may be lost"
                                             : "";
    if (activity.late != 0) {
        doubts += fmt::format("{}{} from earlier", doubts.empty() ? "" : ", ",
                              text::duration(clock.to_ns(activity.late)));
    }
    return doubts;
}

std::unique_ptr<IntervalView> make_text_lines(const SinkSetup& setup) {
    return std::make_unique<TextLines>(setup);
}

std::unique_ptr<IntervalView> make_json_lines(const SinkSetup& setup) {
    return std::make_unique<JsonLines>(setup);
}

}  // namespace perfx::dtl
