// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace perfx::text {

enum class Align { left, right };

struct Column {
    std::string heading;
    Align align = Align::right;
};

// Columns as wide as their widest cell, two spaces apart, under a line of headings.
class Table {
public:
    explicit Table(const std::vector<Column>& columns);

    // Cells may hold any bytes: see printable(). Missing ones are blank; a surplus one throws.
    void add_row(std::vector<std::string> cells);
    [[nodiscard]] bool empty() const { return rows_.size() == 1; }
    // Every line is indented, and ends in a newline with no space before it.
    [[nodiscard]] std::string render(std::size_t indent = 0) const;

private:
    std::vector<Align> aligns_;
    std::vector<std::size_t> widths_;
    std::vector<std::vector<std::string>> rows_;
};

}  // namespace perfx::text
