// SPDX-License-Identifier: GPL-2.0
// A picture is a pile of sections on one time axis. Each keeps sums for the columns of pixels, so
// neither memory nor the file grows with the number of records. Sizes are in pixels.
#pragma once

#include <fmt/format.h>

#include <span>

#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

constexpr int kFontSize = 12;
constexpr int kRightMargin = 190;
// A generous average for a sans-serif font.
constexpr double kCharacterWidth = 0.56 * kFontSize;

// Where the window's time is, from left to right.
class Frame {
public:
    explicit Frame(const CanvasSetup& setup);

    double column_at(std::uint64_t time) const {
        return static_cast<double>(time - window.begin) * columns_per_ns_;
    }
    int column_of(std::uint64_t time) const {
        return std::min(static_cast<int>(column_at(time)), columns - 1);
    }
    int right() const { return left + columns; }

    // Calls `add` with each column that `time` touches, and the share of the column that it takes.
    template <typename Add>
    void spread(Range time, Add add) const {
        const double begin = column_at(time.begin);
        const double end = column_at(time.end);
        for (int column = static_cast<int>(begin); column < columns && column < end; column++)
            add(column, std::min<double>(end, column + 1) - std::max<double>(begin, column));
    }

    const Range window;
    const int width, left, columns;

private:
    const double columns_per_ns_;
};

// Equal rows, which get thinner if there are many.
struct Rows {
    Rows(std::size_t row_count, int max_pitch);

    int total_height() const { return pitch * (count - 1) + height; }
    // Thin rows have no room for a label each.
    bool has_label(int row) const { return row % ((kFontSize + pitch) / pitch) == 0; }

    int count, pitch, height;
};

// An entry of a legend, and a layer of stacked bars. Without a colour it is a marker.
struct Key {
    std::string name;
    std::string_view category, colour;
};

// Writes the parts that sections share. All names and labels are passed unescaped.
class Svg {
public:
    Svg(const Frame& frame, std::FILE* out) : frame_(frame), out_(out) {}

    template <typename... Arguments>
    void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    }
    static std::string escape(std::string_view name);

    // A row is a group with a tooltip. It is written out when it ends.
    void begin_row(std::string_view tooltip);
    void end_row();
    void flush();

    // These put text beside a row, centred on the height `y`, and shorten it to fit.
    void write_label(int y, std::string_view label);
    void write_figure(int y, std::string_view figure, std::string_view name);
    void write_remark(int y, std::string_view remark);

    void write_marker(double x, int y, std::string_view tooltip);
    // One bar for each column, as a single outline.
    void write_bars(const Key& layer, std::span<const int> heights, int bottom);
    // `shares` has, column by column, each layer's share of `height`, from the bottom up.
    void write_stack(std::span<const Key> layers, std::span<const float> shares, int bottom,
                     int height);

private:
    void write_fitted(int x, int y, std::string_view anchor, std::string_view text, int room);

    const Frame& frame_;
    std::FILE* out_;
    std::string text_;
};

struct Heading {
    std::string title;
    std::vector<Key> legend{};
    // It stands above the right margin.
    std::string caption{};
    // It stands below the axis.
    std::string remark{};
};

// The order of the calls is: whatever draws on the section, finish(), then the others.
class Section {
public:
    virtual ~Section() = default;
    // Returns nothing if the section is empty, and is to be left out.
    virtual std::optional<Heading> finish() = 0;
    virtual int height() const = 0;
    virtual void write(Svg& svg, int top) const = 0;
};

}  // namespace perfx::timeline
