// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/svg/tasks.hpp"

#include <cmath>
#include <numeric>

#include "perfx/base/text/units.hpp"

namespace perfx::timeline {
namespace {

// None is red or orange, which are for stolen time.
constexpr std::string_view kColours[] = {"#2166ac", "#44aa99", "#ddcc77", "#88ccee",
                                         "#117733", "#aa4499", "#999933", "#332288"};
// The threads that get a row in the picture, and that have one until the busiest are known.
constexpr std::size_t kShownThreads = 32;
constexpr std::size_t kKeptThreads = 512;
constexpr Lane kMinorThreads{true, INT32_MAX};

}  // namespace

TaskSection::TaskSection(const Frame& frame, const CanvasSetup& setup)
    : frame_(frame), switches_(setup.switches), names_{"other tasks", "idle", "records lost"} {}

std::uint32_t TaskSection::number_of(const Task& task) {
    if (task.is_idle())
        return kIdle;
    auto found = numbers_.find(task.name);
    if (found == numbers_.end()) {
        found = numbers_.emplace(task.name, names_.size()).first;
        names_.push_back(found->first);
    }
    return found->second;
}

TaskSection::Row& TaskSection::row_of(Lane lane) {
    if (!lane.is_thread || rows_.contains(lane))
        return rows_[lane];
    if (minor_threads_.contains(lane.id))
        return rows_.at(kMinorThreads);
    if (thread_count_ == kKeptThreads)
        keep_busiest_threads(kKeptThreads / 2);
    thread_count_++;
    return rows_[lane];
}

std::string TaskSection::label_of(Lane lane, const Row& row) const {
    if (lane == kMinorThreads)
        return text::counted(minor_threads_.size(), "other thread", "other threads");
    return fmt::format("{} {}", lane.is_thread ? names_[row.name] : "CPU", lane.id);
}

void TaskSection::add(const TaskSlice& slice) {
    const std::uint32_t name = slice.task ? number_of(*slice.task) : kLost;
    Row& row = row_of(slice.lane);
    row.name = name;
    double weight = 0;
    frame_.spread(slice.time, [&](int column, double share) {
        add_part(row, {column, name, static_cast<float>(share)});
        weight += share;
    });
    if (name >= kFirstName) {
        row.busy += weight;
        row.by_name[name] += weight;
    }
}

void TaskSection::add(const Instant& instant) {
    if (switches_ != PERFX_TIMELINE_SWITCHES_NONE)
        return;
    const std::uint32_t name = number_of(instant.record.task);
    Row& row = row_of(instant.record.lane());
    row.name = name;
    add_part(row, {frame_.column_of(instant.record.time), name, 1});
    if (name >= kFirstName) {
        row.busy++;
        row.by_name[name]++;
    }
}

// A lane's time comes in order, so the parts of its latest column are the last ones.
void TaskSection::add_part(Row& row, Part part) {
    constexpr std::ptrdiff_t kMaxSearch = 32;
    for (auto last = row.parts.rbegin(); last != row.parts.rend() && last->column == part.column &&
                                         last - row.parts.rbegin() < kMaxSearch;
         ++last) {
        if (last->name == part.name) {
            last->weight += part.weight;
            return;
        }
    }
    if (row.parts.size() == row.parts.capacity() &&
        row.parts.size() >= static_cast<std::size_t>(frame_.columns)) {
        compact(row);
        row.parts.reserve(row.parts.size() * 3 / 2);
    }
    row.parts.push_back(part);
}

// Leaves each column one part for each of its heaviest names, and one for all the others.
void TaskSection::compact(Row& row) const {
    const std::size_t kept_names = rows().height > kFontSize ? std::size(kColours) : 2;
    std::vector<Part>& parts = row.parts;
    std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) {
        return std::tie(a.column, a.name) < std::tie(b.column, b.name);
    });
    std::vector<Part> kept, column;
    for (auto next = parts.begin(); next != parts.end(); column.clear()) {
        for (column.push_back({next->column, kOther, 0});
             next != parts.end() && next->column == column[0].column; ++next) {
            if (next->name == column.back().name)
                column.back().weight += next->weight;
            else
                column.push_back(*next);
        }
        const auto named = std::find_if(column.begin(), column.end(),
                                        [](const Part& part) { return part.name >= kFirstName; });
        std::sort(named, column.end(),
                  [](const Part& a, const Part& b) { return a.weight > b.weight; });
        const std::size_t count = named - column.begin() + kept_names;
        for (; column.size() > count; column.pop_back())
            column[0].weight += column.back().weight;
        kept.insert(kept.end(), column.begin() + (column[0].weight == 0 ? 1 : 0), column.end());
    }
    parts = std::move(kept);
}

void TaskSection::keep_busiest_threads(std::size_t count) {
    std::vector<std::pair<double, Lane>> threads;
    for (const auto& [lane, row] : rows_)
        if (lane.is_thread && lane != kMinorThreads)
            threads.emplace_back(row.busy, lane);
    std::sort(threads.begin(), threads.end(), std::greater());
    for (; threads.size() > count; threads.pop_back(), thread_count_--) {
        const Row row = std::move(rows_.extract(threads.back().second).mapped());
        minor_threads_.insert(threads.back().second.id);
        Row& shared = rows_[kMinorThreads];
        shared.busy += row.busy;
        for (const auto& [name, weight] : row.by_name)
            shared.by_name[name] += weight;
        for (const Part& part : row.parts)
            add_part(shared, part);
    }
}

std::optional<Heading> TaskSection::finish() {
    if (rows_.empty())
        return std::nullopt;
    keep_busiest_threads(kShownThreads);

    std::vector<double> weights(names_.size());
    for (const auto& [lane, row] : rows_) {
        for (const Part& part : row.parts)
            weights[part.name] += part.name < kFirstName ? part.weight : 0;
        for (const auto& [name, weight] : row.by_name)
            weights[name] += weight;
    }
    std::vector<std::uint32_t> heaviest(names_.size() - kFirstName);
    std::iota(heaviest.begin(), heaviest.end(), std::uint32_t{kFirstName});
    std::stable_sort(heaviest.begin(), heaviest.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return weights[a] > weights[b]; });
    for (; heaviest.size() > std::size(kColours); heaviest.pop_back())
        weights[kOther] += weights[heaviest.back()];

    std::vector<Key> legend;
    layer_of_.assign(names_.size(), heaviest.size());
    const auto add_layer = [&](std::uint32_t name, const char* category, std::string_view colour) {
        layer_of_[name] = layers_.size();
        layers_.push_back({std::string(names_[name]), category, colour});
        if (weights[name] != 0)
            legend.push_back(layers_.back());
    };
    for (const std::uint32_t name : heaviest)
        add_layer(name, "task", kColours[layers_.size()]);
    add_layer(kOther, "task", "#9aa5ad");
    add_layer(kIdle, "idle", style_of(State::idle).colour);
    add_layer(kLost, "unknown", style_of(State::lost).colour);

    if (switches_ == PERFX_TIMELINE_SWITCHES_NONE) {
        return Heading{"Tasks seen in samples", legend, "Samples; top task",
                       "perf record --switch-events shows when each task ran."};
    }
    return Heading{rows_.begin()->first.is_thread ? "When each thread ran" : "Tasks on each CPU",
                   legend, "Busy; top task"};
}

std::vector<float> TaskSection::shares_of(const Row& row) const {
    std::vector<float> sums(frame_.columns);
    for (const Part& part : row.parts)
        sums[part.column] += part.weight;
    // Samples fill their column. So do threads that share a row and run at the same time.
    std::vector<float> shares(frame_.columns * layers_.size());
    for (const Part& part : row.parts) {
        shares[part.column * layers_.size() + layer_of_[part.name]] +=
            part.weight / std::max(sums[part.column], 1.0F);
    }
    return shares;
}

void TaskSection::write(Svg& svg, int top) const {
    const Rows layout = rows();
    int index = 0;
    for (const auto& [lane, row] : rows_) {
        const auto most = std::max_element(
            row.by_name.begin(), row.by_name.end(), [](const auto& a, const auto& b) {
                return std::tie(a.second, b.first) < std::tie(b.second, a.first);
            });
        const std::string_view task = most != row.by_name.end() ? names_[most->first] : "";
        const std::string label = label_of(lane, row);
        const bool is_time = switches_ != PERFX_TIMELINE_SWITCHES_NONE;
        const std::string figure = is_time          ? text::percent(row.busy, frame_.columns)
                                   : row.busy < 1e6 ? std::to_string(std::llround(row.busy))
                                                    : text::compact(row.busy);

        svg.begin_row(fmt::format("{}: {} {}", label, figure,
                                  is_time ? "busy" : "samples that are not idle"));
        if (layout.has_label(index++)) {
            svg.write_label(top + layout.height / 2, label);
            svg.write_figure(top + layout.height / 2, figure, task);
        }
        svg.write("<path d='M{} {}.5h{}' stroke='#e8ecef'/>", frame_.left, top + layout.height,
                  frame_.columns);
        svg.write_stack(layers_, shares_of(row), top + layout.height, layout.height);
        svg.end_row();
        top += layout.pitch;
    }
}

}  // namespace perfx::timeline
