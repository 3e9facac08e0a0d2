// SPDX-License-Identifier: GPL-2.0
// The timeline as one SVG file: lays out the sections, each with its heading and the time axis.
#include <utility>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/timeline/svg/plots.hpp"
#include "perfx/timeline/svg/states.hpp"
#include "perfx/timeline/svg/tasks.hpp"

namespace perfx::timeline {
namespace {

constexpr int kTitleHeight = 36;
constexpr int kLineHeight = 18;
constexpr int kAxisHeight = 26;
constexpr int kSwatch = 12;
constexpr int kMinTickSpacing = 110;

struct Tick {
    std::uint64_t time;
    std::string label;
};

// The ticks are the least of 1, 2, 5, 10, 20... ns apart that leaves room for their labels.
std::vector<Tick> choose_ticks(const Frame& frame) {
    const Range window = frame.window;
    unsigned places = 9;
    for (std::uint64_t unit = 1; unit <= UINT64_MAX / 10;
         unit *= 10, places -= places > 0 ? 1 : 0) {
        const auto label = [&](std::uint64_t time) {
            return text::decimal(time / std::min(unit, kNsPerSecond), places);
        };
        const double room = std::max<double>(
            kMinTickSpacing,
            1.2 * kCharacterWidth * static_cast<double>(label(window.end).size() + 2));
        for (const std::uint64_t step : {unit, 2 * unit, 5 * unit}) {
            if (frame.column_at(window.begin + step) < std::min(room, frame.columns / 2.5))
                continue;
            std::vector<Tick> ticks;
            const std::uint64_t first = window.begin / step + (window.begin % step != 0 ? 1 : 0);
            for (std::uint64_t count = first; count <= window.end / step; count++)
                ticks.push_back({count * step, label(count * step)});
            return ticks;
        }
    }
    return {};
}

class Picture final : public Canvas {
public:
    explicit Picture(const CanvasSetup& setup)
        : frame_(setup), svg_(frame_, setup.out), states_(frame_, setup), tasks_(frame_, setup) {}

    void draw(const StateSlice& slice) override { states_.add(slice); }
    void draw(const TaskSlice& slice) override { tasks_.add(slice); }
    void draw(const Step& step) override { counters_.add(step); }
    void draw(const Instant& instant) override {
        tasks_.add(instant);
        events_.add(instant);
    }

    std::string finish() override {
        const std::vector<Block> blocks = lay_out();
        const std::string title = blocks.size() == 1
                                      ? blocks[0].heading.title
                                      : "Timeline of " + text::duration(frame_.window.length());
        svg_.write(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' "
            "viewBox='0 0 {0} {1}' font-family='sans-serif' font-size='{2}' fill='#222'>\n"
            "<title>{3}</title>\n<rect width='{0}' height='{1}' fill='#fff'/>\n",
            frame_.width, blocks.at(blocks.size() - 1).bottom, kFontSize, title);
        const std::vector<Tick> ticks = choose_ticks(frame_);
        for (const Block& block : blocks) {
            write_heading(block);
            write_axis(block, ticks);
            block.section->write(svg_, block.rows_top);
        }
        svg_.write("</svg>\n");
        svg_.flush();
        return "";
    }

private:
    struct Place {
        int x, y;
    };

    // A section with what stands above and below it.
    struct Block {
        const Section* section;
        Heading heading;
        int top;
        std::vector<Place> legend{};
        int rows_top = 0, rows_bottom = 0, bottom = 0;
    };

    std::vector<Block> lay_out() {
        std::vector<Block> blocks;
        for (Section* section :
             std::initializer_list<Section*>{&states_, &tasks_, &events_, &counters_})
            if (std::optional<Heading> heading = section->finish())
                blocks.push_back({section, std::move(*heading), 0});
        std::string& remark = blocks.at(blocks.size() - 1).heading.remark;
        remark = "Seconds, as in perf script. " + remark;

        int top = 0;
        for (Block& block : blocks) {
            block.top = top;
            block.legend = place_legend(block.heading.legend, top + kTitleHeight + kFontSize);
            block.rows_top =
                block.legend.empty() ? top + kTitleHeight : block.legend.back().y + kLineHeight + 8;
            block.rows_bottom = block.rows_top + block.section->height();
            block.bottom = top =
                block.rows_bottom + kAxisHeight + (block.heading.remark.empty() ? 0 : kLineHeight);
        }
        return blocks;
    }

    std::vector<Place> place_legend(const std::vector<Key>& legend, int y) const {
        std::vector<Place> places;
        int x = frame_.left;
        for (const Key& key : legend) {
            const auto characters = text::display_width(text::printable(key.name));
            const int size =
                static_cast<int>(kCharacterWidth * static_cast<double>(characters)) + 3 * kSwatch;
            if (x + size > frame_.width && x != frame_.left) {
                x = frame_.left;
                y += kLineHeight;
            }
            places.push_back({std::exchange(x, x + size), y});
        }
        return places;
    }

    void write_heading(const Block& block) {
        const Heading& heading = block.heading;
        svg_.write("<text x='{}' y='{}' font-size='16' font-weight='bold'>{}</text>\n", frame_.left,
                   block.top + 24, heading.title);
        if (!heading.caption.empty()) {
            svg_.write("<text x='{}' y='{}' fill='#555'>{}</text>\n", frame_.right() + 10,
                       block.rows_top - 8, heading.caption);
        }
        for (std::size_t i = 0; i < heading.legend.size(); i++) {
            const Key& key = heading.legend[i];
            const auto [x, y] = block.legend[i];
            svg_.write("<text x='{}' y='{}'>{}</text>", x + kSwatch + 5, y, Svg::escape(key.name));
            if (key.colour.empty()) {
                svg_.write_marker(x + kSwatch / 2.0, y, key.name);
            } else {
                svg_.write(
                    "<rect x='{0}' y='{1}' width='{2}' height='{2}' fill='{3}' "
                    "stroke='#999'/>\n",
                    x, y - kSwatch + 2, kSwatch, key.colour);
            }
        }
    }

    void write_axis(const Block& block, const std::vector<Tick>& ticks) {
        for (const Tick& tick : ticks) {
            svg_.write(
                "<path d='M{0:.1f} {1}v5' stroke='#555'/>"
                "<text x='{0:.1f}' y='{2}' text-anchor='middle'>{3}</text>\n",
                frame_.left + frame_.column_at(tick.time), block.rows_bottom + 1,
                block.rows_bottom + 19, tick.label);
        }
        if (!block.heading.remark.empty()) {
            svg_.write("<text x='{}' y='{}' text-anchor='middle' fill='#555'>{}</text>\n",
                       frame_.left + frame_.columns / 2, block.rows_bottom + 36,
                       block.heading.remark);
        }
    }

    Frame frame_;
    Svg svg_;
    StateSection states_;
    TaskSection tasks_;
    EventSection events_{frame_};
    CounterSection counters_{frame_};
};

}  // namespace

std::unique_ptr<Canvas> make_svg_canvas(const CanvasSetup& setup) {
    return std::make_unique<Picture>(setup);
}

}  // namespace perfx::timeline
