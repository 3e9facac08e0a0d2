// SPDX-License-Identifier: GPL-2.0
// The timeline as a picture. Each column of pixels in a lane is a stacked bar of the states' shares
// of that column's time, so neither memory nor the file grows with the number of entries.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/vpa-dtl/timeline/timeline.hpp"

namespace perfx::dtl {
namespace {

// These sizes are in pixels.
constexpr int kLeftMargin = 72;
constexpr int kRightMargin = 190;
constexpr int kTopMargin = 92;
constexpr int kBottomMargin = 44;
constexpr int kFontSize = 12;
constexpr int kMinTickSpacing = 110;
constexpr int kHeightForLanes = 1600;
constexpr int kMinLanePitch = 5;
constexpr int kMaxLanePitch = 48;

using Column = std::array<float, kStateCount>;

std::string escape(std::string_view name) { return text::escape_xml(text::printable(name)); }

class SvgTimeline final : public Timeline {
public:
    explicit SvgTimeline(const SinkSetup& setup)
        : Timeline(setup),
          out_(setup.request.out),
          event_config_(setup.request.event_config),
          width_(std::max(static_cast<int>(setup.request.width), kLeftMargin + kRightMargin + 1)),
          columns_(width_ - kLeftMargin - kRightMargin),
          columns_per_tick_(columns_ / static_cast<double>(window_.last - window_.first)),
          lane_count_(static_cast<int>(streams_.size())),
          pitch_(std::clamp(kHeightForLanes / lane_count_, kMinLanePitch, kMaxLanePitch)),
          lane_height_(pitch_ - std::max(1, pitch_ / 6)),
          lanes_(streams_.size(), Lane{std::vector<Column>(columns_)}) {}

    void finish(const Diagnostics& /*diagnostics*/) override {
        write_heading();
        write_axis();
        for (int index = 0; index < lane_count_; index++) {
            write_lane(index);
            write_all(out_, svg_);
            svg_.clear();
        }
        write_all(out_, "</svg>\n");
    }

private:
    struct Worst {
        std::uint64_t stolen = 0;
        std::uint64_t timebase = 0;
        std::string description{};
    };

    struct Lane {
        std::vector<Column> columns;
        std::uint64_t stolen = 0;
        std::map<std::uint32_t, std::uint64_t> stolen_by_task{};
        Worst worst{};
    };

    double column_at(std::uint64_t timebase) const {
        return static_cast<double>(timebase - window_.first) * columns_per_tick_;
    }

    void draw(const Slice& slice, const Entry* cause, const RunningTask& running_task) override {
        Lane& lane = lanes_[slice.lane];
        const double begin = column_at(slice.begin);
        const double end = column_at(slice.end);
        for (int column = static_cast<int>(begin); column < columns_ && column < end; column++) {
            lane.columns[column][static_cast<std::size_t>(slice.state)] += static_cast<float>(
                std::min<double>(end, column + 1) - std::max<double>(begin, column));
        }
        if (cause != nullptr && is_stolen(slice.state))
            add_steal(lane, slice, *cause, resolver_.task_of(*cause, running_task));
    }

    void add_steal(Lane& lane, const Slice& slice, Entry entry, Task task) {
        const std::uint32_t task_index = resolver_.task_index(task);
        lane.stolen += slice.end - slice.begin;
        lane.stolen_by_task[task_index] += slice.end - slice.begin;
        if (entry.stolen() > lane.worst.stolen) {
            lane.worst = {
                entry.stolen(), std::min(entry.timebase(), window_.last),
                fmt::format("{} stolen from {} in {} after {}, until {}", duration(entry.stolen()),
                            resolver_.tasks()[task_index].label(),
                            resolver_.describe(resolver_.locate(task, entry), entry.srr0()),
                            preempt_reason_name(entry.preempt_reason()),
                            text::decimal(clock_.time_of(entry.timebase()) / 1000, 6))};
        }
    }

    template <typename... Arguments>
    void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(svg_), format, std::forward<Arguments>(arguments)...);
    }

    std::string duration(std::uint64_t ticks) const { return text::duration(clock_.to_ns(ticks)); }

    std::string share(std::uint64_t ticks, int lanes) const {
        return text::percent(static_cast<double>(ticks),
                             static_cast<double>(window_.last - window_.first) * lanes);
    }

    int lanes_bottom() const { return kTopMargin + pitch_ * (lane_count_ - 1) + lane_height_; }

    void write_heading() {
        std::uint64_t stolen = 0;
        for (const Lane& lane : lanes_)
            stolen += lane.stolen;
        const std::string title =
            fmt::format("{} stolen from {} in {} ({})", duration(stolen),
                        text::counted(lanes_.size(), "virtual CPU", "virtual CPUs"),
                        duration(window_.last - window_.first), share(stolen, lane_count_));
        write(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} "
            "{1}' "
            "font-family='sans-serif' font-size='{2}' fill='#222'>\n"
            "<title>{3}</title>\n<rect width='{0}' height='{1}' fill='#fff'/>\n"
            "<text x='{4}' y='24' font-size='16' font-weight='bold'>{3}</text>\n"
            "<text x='{5}' y='{6}' fill='#555'>Stolen, and most from</text>\n",
            width_, lanes_bottom() + kBottomMargin, kFontSize, title, kLeftMargin,
            kLeftMargin + columns_ + 10, kTopMargin - 8);
        write_legend();
    }

    void write_legend() {
        constexpr double kEmPerCharacter = 0.56;
        constexpr int kSwatch = 12;
        int x = kLeftMargin;
        int y = 48;
        const auto place = [&](std::string_view name) {
            const int size =
                static_cast<int>(kEmPerCharacter * kFontSize * static_cast<double>(name.size())) +
                3 * kSwatch;
            if (x + size > width_) {
                x = kLeftMargin;
                y += 18;
            }
            write("<text x='{}' y='{}'>{}</text>", x + kSwatch + 5, y, name);
            return std::exchange(x, x + size);
        };
        for (const State state : {State::running, State::idle, State::processor, State::entitlement,
                                  State::blocked, State::unknown}) {
            const int left = place(style_of(state).name);
            write("<rect x='{}' y='{}' width='{}' height='{}' fill='{}' stroke='#999'/>\n", left,
                  y - kSwatch + 2, kSwatch, kSwatch, style_of(state).colour);
        }
        const int left = place("worst dispatch");
        write("<path d='M{} {}l-4-7h8z'/>\n", left + kSwatch / 2, y);
    }

    void write_axis() {
        const std::uint64_t first = clock_.time_of(window_.first);
        const std::uint64_t last = clock_.time_of(window_.last);
        // The smallest of 1, 2, 5, 10, 20... ns that leaves room for the labels.
        const std::uint64_t least = (last - first) / std::max(1, columns_ / kMinTickSpacing);
        std::uint64_t unit = 1;
        unsigned symbols = 9;
        for (; unit * 5 < least; unit *= 10)
            symbols -= symbols > 0 ? 1 : 0;
        const std::uint64_t step = unit * (unit >= least ? 1 : unit * 2 >= least ? 2 : 5);
        for (std::uint64_t time = (first + step - 1) / step * step; time <= last; time += step) {
            const std::uint64_t timebase =
                std::clamp(clock_.first_timebase_at(time), window_.first, window_.last);
            write(
                "<path d='M{0:.1f} {1}v5' stroke='#555'/>"
                "<text x='{0:.1f}' y='{2}' text-anchor='middle'>{3}</text>\n",
                kLeftMargin + column_at(timebase), lanes_bottom() + 1, lanes_bottom() + 19,
                text::decimal(time / std::min(unit, Clock::kNsPerSecond), symbols));
        }
        write(
            "<text x='{}' y='{}' text-anchor='middle' fill='#555'>Seconds, as in perf script. "
            "{}</text>\n",
            kLeftMargin + columns_ / 2, lanes_bottom() + 36, describe_partial_log(event_config_));
    }

    void write_lane(int index) {
        const Lane& lane = lanes_[index];
        const int top = kTopMargin + pitch_ * index;
        const std::uint32_t cpu = streams_[index]->cpu;
        const auto most_stolen_from =
            std::max_element(lane.stolen_by_task.begin(), lane.stolen_by_task.end(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
        const std::string task = most_stolen_from != lane.stolen_by_task.end()
                                     ? escape(resolver_.tasks()[most_stolen_from->first].label())
                                     : "";

        write("<g><title>CPU {}: {} stolen{}{}</title>\n", cpu, duration(lane.stolen),
              task.empty() ? "" : ", most from ", task);
        // Narrow lanes have no room for a label each.
        if (index % ((kFontSize + pitch_) / pitch_) == 0) {
            write(
                "<text x='{1}' y='{0}' text-anchor='end'>CPU {2}</text>"
                "<text x='{3}' y='{0}' text-anchor='end'>{4}</text><text x='{5}' "
                "y='{0}'>{6}</text>\n",
                top + lane_height_ / 2 + kFontSize / 3, kLeftMargin - 8, cpu,
                kLeftMargin + columns_ + 52, share(lane.stolen, 1), kLeftMargin + columns_ + 60,
                task);
        }
        write_bars(lane, top + lane_height_);
        if (lane.worst.stolen != 0 && pitch_ > kFontSize) {
            write("<path d='M{:.1f} {}l-4-7h8z'><title>{}</title></path>\n",
                  kLeftMargin + column_at(lane.worst.timebase), top + 1,
                  escape(lane.worst.description));
        }
        write("</g>\n");
    }

    // Where each state's part of a column ends, in pixels from the bottom.
    std::array<int, kStateCount> stack(Column shares) const {
        float sum = 0;
        for (const float part : shares)
            sum += part;
        // A gap that was reported late overlaps running time, which is reduced to make room.
        float& running = shares[static_cast<std::size_t>(State::running)];
        running -= std::clamp(sum - 1, 0.0F, running);
        std::array<int, kStateCount> tops{};
        sum = 0;
        for (std::size_t state = 0; state < kStateCount; state++) {
            sum += shares[state];
            tops[state] = static_cast<int>(
                std::lround(std::min(sum, 1.0F) * static_cast<float>(lane_height_)));
        }
        return tops;
    }

    // Draws one outline for each state, from the top of the stack down, each over the last.
    void write_bars(const Lane& lane, int bottom) {
        std::vector<std::array<int, kStateCount>> stacks;
        stacks.reserve(lane.columns.size());
        for (const Column& column : lane.columns)
            stacks.push_back(stack(column));
        for (std::size_t state = kStateCount; state-- > 0;) {
            const bool shows = std::any_of(stacks.begin(), stacks.end(), [&](const auto& tops) {
                return tops[state] > (state > 0 ? tops[state - 1] : 0);
            });
            if (!shows)
                continue;
            write("<path class='{}' fill='{}' shape-rendering='crispEdges' d='M{} {}",
                  kStateStyles[state].category, kStateStyles[state].colour, kLeftMargin, bottom);
            int height = 0;
            for (std::size_t begin = 0, end = 0; begin < stacks.size(); begin = end) {
                while (end < stacks.size() && stacks[end][state] == stacks[begin][state])
                    end++;
                write("v{}h{}", height - stacks[begin][state], end - begin);
                height = stacks[begin][state];
            }
            write("v{}z'/>\n", height);
        }
    }

    std::FILE* out_;
    std::uint64_t event_config_;
    int width_;
    int columns_;
    double columns_per_tick_;
    int lane_count_;
    int pitch_;
    int lane_height_;
    std::vector<Lane> lanes_;
    std::string svg_;
};

}  // namespace

std::unique_ptr<Sink> make_svg_timeline(const SinkSetup& setup) {
    return std::make_unique<SvgTimeline>(setup);
}

}  // namespace perfx::dtl
