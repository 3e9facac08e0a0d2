// SPDX-License-Identifier: GPL-2.0
// The table of a command like top: sorted, fitted to a width, and laid out as plain lines or as a
// screen. It does no I/O; terminal.hpp does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/base/text/table.hpp"

namespace perfx::live {

enum class Order : std::uint8_t {
    by_text,        // In rising order, with "cpu2" before "cpu10".
    largest_first,  // By Cell::number. Cells without one come last, even in reverse.
};

struct Column {
    std::string name;  // For --sort, which takes the heading too.
    std::string heading;
    text::Align align = text::Align::right;
    Order order = Order::largest_first;
    // The width to which its cells may be cut, with a '+' to mark the cut; as a last resort, to
    // that of the heading. 0: they never are.
    std::size_t cut_to = 0;
    bool keeps_end = false;  // The start is cut off, as suits serial numbers.
};

// All text may be any bytes: see printable().
struct Cell {
    std::string text;
    std::optional<double> number{};
};

struct Row {
    std::vector<Cell> cells;  // One for each column.
    bool stands_out = false;
};

struct Frame {
    std::string title;
    std::vector<Row> rows{};
    std::vector<std::string> notes{};  // The most important first.
};

struct Size {
    std::size_t columns;
    std::size_t lines;
};

enum class Key : std::uint8_t { left, right, up, down, page_up, page_down, reverse, quit };

// Columns only grow, so that they stand still from one frame to the next. In too little width they
// are cut, from the right; if that is not enough the last are left out, so no number is ever cut.
class Table {
public:
    explicit Table(std::vector<Column> columns);

    // Throws Error, which lists the names.
    void sort_by(std::string_view name);
    void press(Key key);

    // The indexes of the rows, sorted. Equal rows keep their order.
    [[nodiscard]] std::vector<std::size_t> order(const Frame& frame) const;
    // The title, the headings, every row and the notes, without escape sequences.
    std::string lines(const Frame& frame, std::size_t width);
    // What paints a terminal of this size. Rows scroll if they do not fit.
    std::string screen(const Frame& frame, Size size);

private:
    using Widths = std::vector<std::size_t>;

    Widths fit(const Frame& frame, std::size_t width);
    [[nodiscard]] std::string format(const Row& row, const Widths& widths) const;
    [[nodiscard]] std::string help(std::size_t shown, std::size_t rows) const;

    std::vector<Column> columns_;
    Row headings_;
    Widths widest_;
    std::size_t sorted_ = 0;
    bool reversed_ = false;
    std::size_t first_row_ = 0;
    std::size_t page_ = 1;
};

}  // namespace perfx::live
