// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/table.hpp"

#include <algorithm>

#include "perfx/base/text/escape.hpp"

namespace perfx::text {

Table::Table(const std::vector<Column>& columns) : widths_(columns.size()) {
    std::vector<std::string> headings;
    for (const Column& column : columns) {
        aligns_.push_back(column.align);
        headings.push_back(column.heading);
    }
    add_row(std::move(headings));
}

void Table::add_row(std::vector<std::string> cells) {
    for (std::size_t i = 0; i < cells.size(); i++) {
        cells[i] = printable(cells[i]);
        widths_.at(i) = std::max(widths_.at(i), display_width(cells[i]));
    }
    rows_.push_back(std::move(cells));
}

std::string Table::render(std::size_t indent) const {
    constexpr std::size_t gutter = 2;
    std::string out;
    for (const auto& row : rows_) {
        std::string line(indent, ' ');
        for (std::size_t i = 0; i < row.size(); i++) {
            const std::size_t slack = widths_[i] - display_width(row[i]);
            const std::size_t before = aligns_[i] == Align::right ? slack : 0;
            line.append(before, ' ').append(row[i]).append(slack - before + gutter, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        out.append(line).append("\n");
    }
    return out;
}

}  // namespace perfx::text
