// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/svg/plots.hpp"

#include <cmath>

#include "perfx/base/text/units.hpp"

namespace perfx::timeline {
namespace {

constexpr int kEventHeight = 16;
constexpr int kCounterHeight = 42;
constexpr int kGap = 6;

template <typename Row>
Row& row_of(std::vector<Row>& rows, const Event& event) {
    rows.resize(std::max(rows.size(), event.index + 1));
    rows[event.index].event = &event;
    return rows[event.index];
}

template <typename Row>
void sort_by_name(std::vector<Row>& rows) {
    std::erase_if(rows, [](const Row& row) { return row.event == nullptr; });
    std::sort(rows.begin(), rows.end(),
              [](const Row& a, const Row& b) { return a.event->name < b.event->name; });
}

double highest(const std::vector<double>& values) {
    return std::max(0.0, *std::max_element(values.begin(), values.end()));
}

// The highest value fills the row, and any value above 0 gets at least a pixel.
void write_plot(Svg& svg, const Frame& frame, const Key& key, const std::vector<double>& values,
                int top, int height) {
    const double full = highest(values);
    std::vector<int> heights;
    heights.reserve(values.size());
    for (const double value : values) {
        heights.push_back(value > 0 && std::isfinite(full)
                              ? std::max(1, static_cast<int>(std::lround(value / full * height)))
                              : 0);
    }
    svg.write("<rect x='{}' y='{}' width='{}' height='{}' fill='#f4f6f7'/>", frame.left, top,
              frame.columns, height);
    svg.write_bars(key, heights, top + height);
}

// A whole number is exact, unless it is too long to read.
std::string exact(double value) {
    return value == std::floor(value) && value < 1e12 ? fmt::format("{:.0f}", value)
                                                      : text::compact(value);
}

// "529k", "2550 msec", "110 MB".
std::string amount(double value, const std::string& unit) {
    std::string number = text::compact(value);
    if (!unit.empty())
        number.insert(number.size() - (unit == "B" && number.back() > '9' ? 1 : 0), " ");
    return number + unit;
}

std::string levels(double low, double high, const std::string& unit) {
    return (low != high ? exact(low) + " to " : "") + exact(high) + unit;
}

// The interval of a drive's readings would crowd out the event's name.
std::string short_name(std::string name) {
    if (const std::size_t term = name.find(",interval="); term != std::string::npos)
        name.erase(term, name.find_first_of(",/", term + 1) - term);
    return name;
}

}  // namespace

void EventSection::add(const Instant& instant) {
    Row& row = row_of(rows_, instant.event);
    row.counts.resize(frame_.columns);
    row.counts[frame_.column_of(instant.record.time)]++;
    row.total++;
}

std::optional<Heading> EventSection::finish() {
    sort_by_name(rows_);
    if (rows_.empty())
        return std::nullopt;
    return Heading{"Samples and tracepoints", {}, "Total; peak in a pixel"};
}

int EventSection::height() const {
    return static_cast<int>(rows_.size()) * (kEventHeight + kGap) - kGap;
}

void EventSection::write(Svg& svg, int top) const {
    for (const Row& row : rows_) {
        svg.begin_row(
            fmt::format("{}: {}", row.event->name, text::counted(row.total, "sample", "samples")));
        svg.write_label(top + kEventHeight / 2, row.event->name);
        svg.write_remark(top + kEventHeight / 2,
                         fmt::format("{}, up to {}", row.total, exact(highest(row.counts))));
        write_plot(svg, frame_, {"", "event", "#4a5a66"}, row.counts, top, kEventHeight);
        svg.end_row();
        top += kEventHeight + kGap;
    }
}

void CounterSection::add(const Step& step) {
    Row& row = row_of(rows_, *step.counter.event);
    row.values.resize(frame_.columns);
    if (!row.event->is_gauge) {
        row.total += step.change;
        row.is_estimate |= step.was_cut;
        frame_.spread(step.time,
                      [&](int column, double share) { row.values[column] += step.value * share; });
        return;
    }
    row.lowest_level = std::min(row.lowest_level.value_or(step.value), step.value);
    for (int column = frame_.column_of(step.time.begin); column <= frame_.column_of(step.time.end);
         column++)
        row.values[column] = std::max(row.values[column], step.value);
}

std::optional<Heading> CounterSection::finish() {
    sort_by_name(rows_);
    if (rows_.empty())
        return std::nullopt;
    return Heading{"Counters"};
}

int CounterSection::height() const {
    return static_cast<int>(rows_.size()) * (kCounterHeight + kGap) - kGap;
}

void CounterSection::write(Svg& svg, int top) const {
    for (const Row& row : rows_) {
        const Event& event = *row.event;
        const std::string unit = event.unit.empty() ? "" : " " + event.unit;
        const char* about = row.is_estimate ? "about " : "";
        const int middle = top + kCounterHeight / 2;
        std::vector<double> values = row.values;
        const double peak = highest(values);
        if (event.is_gauge) {
            const double low = *row.lowest_level;
            svg.begin_row(event.name + ": " + levels(low, peak, unit));
            svg.write_remark(middle, event.unit == "K" ? levels(low - 273, peak - 273, " \u00b0C")
                                                       : levels(low, peak, unit));
            // A temperature in kelvins changes by a small part of itself, so the row shows the
            // range from a little below the lowest level.
            const double base = std::max(0.0, low - (peak - low) / 4);
            for (double& value : values)
                value -= low != peak ? base : 0;
        } else {
            svg.begin_row(
                fmt::format("{}: {}{:.15g}{} in all", event.name, about, row.total, unit));
            svg.write_remark(middle - 8, "up to " + amount(peak, event.unit) + "/s");
            svg.write_remark(middle + 8, about +
                                             (row.is_estimate || event.unit == "B"
                                                  ? amount(row.total, event.unit)
                                                  : exact(row.total) + unit) +
                                             " in all");
        }
        svg.write_label(middle, short_name(event.name));
        write_plot(svg, frame_,
                   event.is_gauge ? Key{"", "gauge", "#b8a9d4"} : Key{"", "rate", "#3a8f7b"},
                   values, top, kCounterHeight);
        svg.end_row();
        top += kCounterHeight + kGap;
    }
}

}  // namespace perfx::timeline
