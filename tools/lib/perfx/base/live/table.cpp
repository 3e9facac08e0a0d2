// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/live/table.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::live {
namespace {

using std::size_t;
using text::display_width;
using text::printable;

constexpr std::string_view kBoldRed = "\033[1;31m";
constexpr std::string_view kInverse = "\033[7m";

std::string cut(const std::string& shown, size_t width, bool keeps_end = false) {
    if (display_width(shown) <= width)
        return shown;
    return keeps_end ? fmt::format("+{}", text::last_columns(shown, width - 1))
                     : fmt::format("{}+", text::first_columns(shown, width - 1));
}

// Lines break at spaces, and all but the first of a note are indented.
std::vector<std::string> wrap(const std::vector<std::string>& notes, size_t width) {
    std::vector<std::string> lines;
    for (const std::string& note : notes) {
        std::string rest = printable(note);
        while (display_width(rest) > width) {
            const size_t space = text::first_columns(rest, width + 1).rfind(' ');
            if (space == rest.npos || space <= 2)
                break;
            lines.push_back(rest.substr(0, space));
            rest.replace(0, space, " ");
        }
        lines.push_back(cut(rest, width));
    }
    return lines;
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
    for (const Column& column : columns_) {
        headings_.cells.push_back({column.heading});
        widest_.push_back(display_width(column.heading));
    }
}

void Table::sort_by(std::string_view name) {
    const std::string wanted(name);
    std::string names;
    for (size_t i = 0; i < columns_.size(); i++) {
        if (strcasecmp(wanted.c_str(), columns_[i].name.c_str()) == 0 ||
            strcasecmp(wanted.c_str(), columns_[i].heading.c_str()) == 0) {
            sorted_ = i;
            return;
        }
        names += (i == 0 ? "" : ", ") + columns_[i].name;
    }
    throw Error(fmt::format("cannot sort by '{}'; the columns are: {}", printable(name), names));
}

void Table::press(Key key) {
    const size_t step = key == Key::up || key == Key::down ? 1 : page_;
    switch (key) {
        case Key::left:
        case Key::right:
            sorted_ = (sorted_ + (key == Key::right ? 1 : columns_.size() - 1)) % columns_.size();
            reversed_ = false;
            first_row_ = 0;
            break;
        case Key::reverse:
            reversed_ = !reversed_;
            first_row_ = 0;
            break;
        case Key::up:
        case Key::page_up:
            first_row_ -= std::min(first_row_, step);
            break;
        case Key::down:
        case Key::page_down:
            first_row_ += step;
            break;
        case Key::quit:
            break;
    }
}

std::vector<size_t> Table::order(const Frame& frame) const {
    std::vector<size_t> indexes(frame.rows.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    std::ranges::stable_sort(indexes, [&](size_t first, size_t second) {
        const Cell* a = &frame.rows[first].cells.at(sorted_);
        const Cell* b = &frame.rows[second].cells.at(sorted_);
        const bool by_text = columns_[sorted_].order == Order::by_text;
        if (!by_text && !(a->number && b->number))
            return a->number.has_value();
        if (reversed_)
            std::swap(a, b);
        return by_text ? strverscmp(a->text.c_str(), b->text.c_str()) < 0 : a->number > b->number;
    });
    return indexes;
}

Table::Widths Table::fit(const Frame& frame, size_t width) {
    for (const Row& row : frame.rows)
        for (size_t i = 0; i < widest_.size(); i++)
            widest_[i] = std::max(widest_[i], display_width(printable(row.cells.at(i).text)));
    for (size_t count = widest_.size(); count > 0; count--) {
        Widths widths = widest_;
        widths.resize(count);
        size_t total = std::accumulate(widths.begin(), widths.end(), count - 1);
        for (const bool hard : {false, true}) {
            for (size_t i = count; i-- > 0 && total > width;) {
                const size_t least = hard ? display_width(columns_[i].heading) : columns_[i].cut_to;
                if (columns_[i].cut_to == 0 || widths[i] <= least)
                    continue;
                const size_t saved = std::min(total - width, widths[i] - least);
                widths[i] -= saved;
                total -= saved;
            }
        }
        if (total <= width)
            return widths;
    }
    return {};
}

std::string Table::format(const Row& row, const Widths& widths) const {
    std::string line;
    for (size_t i = 0; i < widths.size(); i++) {
        const std::string cell =
            cut(printable(row.cells[i].text), widths[i], columns_[i].keeps_end);
        const size_t slack = widths[i] - display_width(cell);
        const size_t before = columns_[i].align == text::Align::right ? slack : 0;
        line.append(before, ' ').append(cell).append(slack - before + 1, ' ');
    }
    return line.erase(line.find_last_not_of(' ') + 1);
}

std::string Table::lines(const Frame& frame, size_t width) {
    const Widths widths = fit(frame, width);
    std::string out = cut(printable(frame.title), width) + "\n" + format(headings_, widths) + "\n";
    for (const size_t index : order(frame))
        out += format(frame.rows[index], widths) + "\n";
    for (const std::string& line : wrap(frame.notes, width))
        out += line + "\n";
    return out;
}

std::string Table::help(size_t shown, size_t rows) const {
    const std::string scrolling = shown == rows
                                      ? ""
                                      : fmt::format("rows {}-{} of {} (up, down)  ", first_row_ + 1,
                                                    first_row_ + shown, rows);
    return fmt::format("{}by {}{} (< > change, r reverses)  q quits", scrolling,
                       columns_[sorted_].name, reversed_ ? ", reversed" : "");
}

std::string Table::screen(const Frame& frame, Size size) {
    const size_t width = std::max<size_t>(size.columns, 1);
    const Widths widths = fit(frame, width);
    const size_t rows = frame.rows.size();
    // The title, the headings and the help take three lines. Notes get what the rows leave, and
    // up to a sixth of the room in any case. Scrolling past the last row gives them more.
    const size_t room = size.lines - std::min<size_t>(size.lines, 3);
    std::vector<std::string> notes = wrap(frame.notes, width);
    page_ = std::min(rows, room - std::min(notes.size(), room / 6));
    const size_t hidden = rows + notes.size() - std::min(room, rows + notes.size());
    first_row_ = std::min({first_row_, hidden, rows - std::min<size_t>(rows, 1)});
    const size_t shown = std::min(page_, rows - first_row_);
    if (const size_t most = room - shown; notes.size() > most) {
        const size_t more = notes.size() - most + 1;
        notes.resize(most);
        if (most > 1)
            notes.back() = cut(fmt::format("(scroll down for {} more lines)", more), width);
    }

    std::string out;
    size_t painted = 0;
    // Each line is written over the old one and padded, since erasing it first would flicker.
    const auto paint = [&](const std::string& line, std::string_view style = "") {
        if (++painted <= size.lines) {
            out += fmt::format("\033[{}H{}{}{:{}}\033[m", painted, style, line, "",
                               width - display_width(line));
        }
    };
    paint(cut(printable(frame.title), width));
    paint(format(headings_, widths), kInverse);
    const std::vector<size_t> sorted = order(frame);
    for (size_t i = first_row_; i < first_row_ + shown; i++) {
        const Row& row = frame.rows[sorted[i]];
        paint(format(row, widths), row.stands_out ? kBoldRed : "");
    }
    notes.insert(notes.begin(), room - shown - notes.size(), "");
    for (const std::string& line : notes)
        paint(line);
    paint(cut(help(shown, rows), width), kInverse);
    return out;
}

}  // namespace perfx::live
