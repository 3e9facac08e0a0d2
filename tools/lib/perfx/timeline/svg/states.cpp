// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/svg/states.hpp"

#include <numeric>

#include "perfx/base/text/units.hpp"

namespace perfx::timeline {
namespace {

Key key_of(const StateStyle& style) { return {style.name, style.category, style.colour}; }

// A loss that was reported late lies over the time between two dispatches, which makes room.
void remove_overlap(std::span<float> column) {
    const float excess = std::accumulate(column.begin(), column.end(), 0.0F) - 1;
    for (const State state : {State::running, State::unlogged}) {
        float& share = column[static_cast<std::size_t>(state)];
        share -= std::clamp(excess, 0.0F, share);
    }
}

}  // namespace

StateSection::StateSection(const Frame& frame, const CanvasSetup& setup)
    : frame_(frame),
      rows_(setup.dispatch_trace.cpus.size(), setup.dispatches_only ? 48 : 36),
      shows_running_(setup.switches != PERFX_TIMELINE_SWITCHES_OF_CPUS),
      span_(setup.dispatch_trace.span.within(frame.window).length()),
      remark_(setup.dispatch_trace.remark) {
    for (const std::uint32_t number : setup.dispatch_trace.cpus) {
        indexes_.resize(number + 1, cpus_.size());
        cpus_.push_back({number, std::vector<float>(frame.columns * kStateCount)});
    }
}

void StateSection::add(const StateSlice& slice) {
    Cpu& cpu = cpus_[indexes_.at(slice.cpu)];
    const State state =
        slice.state == State::running && !shows_running_ ? State::idle : slice.state;
    frame_.spread(slice.time, [&](int column, double share) {
        cpu.shares[column * kStateCount + static_cast<std::size_t>(state)] +=
            static_cast<float>(share);
    });
    if (slice.cause != nullptr && is_stolen(slice.state))
        add_steal(cpu, slice);
}

void StateSection::add_steal(Cpu& cpu, const StateSlice& slice) {
    const Task task = slice.cause->task();
    auto& by_name = cpu.stolen_by_task[task.tid];
    auto found = by_name.find(task.name);
    if (found == by_name.end())
        found = by_name.emplace(task.name, 0).first;
    found->second += slice.time.length();
    cpu.stolen += slice.time.length();

    if (const std::uint64_t stolen = slice.cause->stolen(); stolen > cpu.worst.stolen) {
        const Dispatch::Details details = slice.cause->details();
        cpu.worst = {stolen, std::min(details.time, frame_.window.end),
                     fmt::format("{} stolen from {} in {} after {}, until {}",
                                 text::duration(stolen), task.name, details.symbol,
                                 details.preempt_reason, text::decimal(details.time / 1000, 6))};
    }
}

// A partial log does not tell how long it was on, so its stolen time is no share of anything.
std::string StateSection::share(std::uint64_t time, std::size_t cpus) const {
    if (!remark_.empty())
        return "-";
    return text::percent(static_cast<double>(time),
                         static_cast<double>(span_) * static_cast<double>(cpus));
}

std::optional<Heading> StateSection::finish() {
    if (span_ == 0)
        return std::nullopt;
    std::uint64_t stolen = 0;
    for (Cpu& cpu : cpus_) {
        stolen += cpu.stolen;
        for (int column = 0; column < frame_.columns; column++)
            remove_overlap(std::span(cpu.shares).subspan(column * kStateCount, kStateCount));
    }

    std::vector<Key> legend;
    if (!remark_.empty() || shows_running_)
        legend.push_back(key_of(style_of(remark_.empty() ? State::running : State::unlogged)));
    legend.push_back(key_of(style_of(State::idle)));
    if (!shows_running_)
        legend.back().name = "running or idle";
    for (const State state : {State::processor, State::entitlement, State::blocked, State::lost})
        legend.push_back(key_of(style_of(state)));
    legend.push_back({"worst dispatch", "", ""});
    return Heading{fmt::format("{} stolen from {} in {}{}", text::duration(stolen),
                               text::counted(cpus_.size(), "virtual CPU", "virtual CPUs"),
                               text::duration(span_),
                               remark_.empty() ? " (" + share(stolen, cpus_.size()) + ")" : ""),
                   legend, "Stolen; top task", remark_};
}

void StateSection::write(Svg& svg, int top) const {
    for (int row = 0; row < rows_.count; row++)
        write_row(svg, row, top + rows_.pitch * row);
}

void StateSection::write_row(Svg& svg, int row, int top) const {
    const Cpu& cpu = cpus_[row];
    std::string_view task;
    std::uint64_t most = 0;
    for (const auto& [tid, by_name] : cpu.stolen_by_task)
        for (const auto& [name, stolen] : by_name)
            if (stolen > most)
                std::tie(task, most) = std::tie(name, stolen);

    svg.begin_row(fmt::format("CPU {}: {} stolen{}{}", cpu.number, text::duration(cpu.stolen),
                              task.empty() ? "" : ", most from ", task));
    if (rows_.has_label(row)) {
        svg.write_label(top + rows_.height / 2, fmt::format("CPU {}", cpu.number));
        svg.write_figure(top + rows_.height / 2, share(cpu.stolen, 1), task);
    }
    std::vector<Key> layers;
    for (const StateStyle& style : kStateStyles)
        layers.push_back(key_of(style));
    svg.write_stack(layers, cpu.shares, top + rows_.height, rows_.height);
    if (cpu.worst.stolen != 0 && rows_.pitch > kFontSize)
        svg.write_marker(frame_.left + frame_.column_at(cpu.worst.time), top + 1,
                         cpu.worst.description);
    svg.end_row();
}

}  // namespace perfx::timeline
