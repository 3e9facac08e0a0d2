// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/svg/section.hpp"

#include <cmath>

#include "perfx/base/output_file.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::timeline {
namespace {

// The left margin holds a CPU's number, or else an event's name.
constexpr int kNarrowMargin = 72;
constexpr int kWideMargin = 236;
constexpr int kHeightForRows = 1600;
constexpr int kMinPitch = 5;

}  // namespace

Frame::Frame(const CanvasSetup& setup)
    : window(setup.window),
      width(setup.width),
      left(setup.dispatches_only ? kNarrowMargin : kWideMargin),
      columns(width - left - kRightMargin),
      columns_per_ns_(columns / static_cast<double>(std::max<std::uint64_t>(window.length(), 1))) {}

Rows::Rows(std::size_t row_count, int max_pitch)
    : count(static_cast<int>(row_count)),
      pitch(std::clamp(kHeightForRows / std::max(count, 1), kMinPitch, max_pitch)),
      height(pitch - std::max(1, pitch / 6)) {}

std::string Svg::escape(std::string_view name) { return text::escape_xml(text::printable(name)); }

void Svg::begin_row(std::string_view tooltip) { write("<g><title>{}</title>\n", escape(tooltip)); }

void Svg::end_row() {
    write("</g>\n");
    flush();
}

void Svg::flush() {
    write_text(out_, text_);
    text_.clear();
}

void Svg::write_fitted(int x, int y, std::string_view anchor, std::string_view text, int room) {
    const auto characters = static_cast<std::size_t>(room / kCharacterWidth);
    std::string shown = text::printable(text);
    // Names of events and threads may differ at either end.
    if (text::display_width(shown) > characters) {
        shown = fmt::format("{}\u2026{}", text::first_columns(shown, characters / 2),
                            text::last_columns(shown, (characters - 1) / 2));
    }
    write("<text x='{}' y='{}' text-anchor='{}'>{}</text>", x, y + kFontSize / 3, anchor,
          text::escape_xml(shown));
}

void Svg::write_label(int y, std::string_view label) {
    // Digits and underscores are wider than the average letter.
    write_fitted(frame_.left - 8, y, "end", label, (frame_.left - 8) * 93 / 100);
}

void Svg::write_figure(int y, std::string_view figure, std::string_view name) {
    constexpr int kFigureWidth = 52;
    write_fitted(frame_.right() + kFigureWidth, y, "end", figure, kFigureWidth);
    write_fitted(frame_.right() + kFigureWidth + 8, y, "start", name,
                 kRightMargin - kFigureWidth - 8);
}

void Svg::write_remark(int y, std::string_view remark) {
    write_fitted(frame_.right() + 10, y, "start", remark, kRightMargin - 10);
}

void Svg::write_marker(double x, int y, std::string_view tooltip) {
    write("<path d='M{:.1f} {}l-4-7h8z'><title>{}</title></path>\n", x, y, escape(tooltip));
}

void Svg::write_bars(const Key& layer, std::span<const int> heights, int bottom) {
    write("<path class='{}' fill='{}' shape-rendering='crispEdges' d='M{} {}", layer.category,
          layer.colour, frame_.left, bottom);
    int height = 0;
    for (std::size_t begin = 0, end = 0; begin < heights.size(); begin = end) {
        while (end < heights.size() && heights[end] == heights[begin])
            end++;
        write("v{}h{}", height - heights[begin], end - begin);
        height = heights[begin];
    }
    write("v{}z'/>\n", height);
}

// Draws one outline for each layer, from the top of the stack down, each over the last.
void Svg::write_stack(std::span<const Key> layers, std::span<const float> shares, int bottom,
                      int height) {
    std::vector<std::vector<int>> tops(layers.size() + 1, std::vector<int>(frame_.columns));
    for (int column = 0; column < frame_.columns; column++) {
        float sum = 0;
        for (std::size_t layer = 0; layer < layers.size(); layer++) {
            sum += shares[column * layers.size() + layer];
            tops[layer + 1][column] =
                static_cast<int>(std::lround(std::min(sum, 1.0F) * static_cast<float>(height)));
        }
    }
    for (std::size_t layer = layers.size(); layer-- > 0;)
        if (tops[layer + 1] != tops[layer])
            write_bars(layers[layer], tops[layer + 1], bottom);
}

}  // namespace perfx::timeline
