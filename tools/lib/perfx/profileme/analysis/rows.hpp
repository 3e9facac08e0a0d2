// SPDX-License-Identifier: GPL-2.0
// Which rows a report shows, and in what order.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/profileme/analysis/figures.hpp"

namespace perfx::profileme {

class SymbolFilter {
public:
    // Names or shell patterns, separated by commas. An empty list lets everything through.
    explicit SymbolFilter(std::string_view list = "");

    [[nodiscard]] bool matches(const Function& function) const;
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
    std::vector<std::string> patterns_;
};

class SortOrder {
public:
    // Keys or column headings, separated by commas. Throws an Error that lists the keys.
    explicit SortOrder(std::string_view list = "");

    // Ties, and an empty list, go by time, then by samples.
    void sort(std::vector<Row>& rows, const Section& section, const Tally& whole) const;
    // The keys that the section has no figure for.
    [[nodiscard]] std::vector<std::string> unknown_in(const Section& section) const;
    [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }

private:
    std::vector<std::string> keys_;
};

Tally sum_of(const Section& section);
std::vector<Row> function_rows(const Section& section, const SymbolFilter& filter);
std::vector<Row> instruction_rows(const Section& section, const SymbolFilter& filter);

// Orders by image and address, so that a report does not depend on the order of a hash table.
bool comes_before(const Site& left, const Site& right);

}  // namespace perfx::profileme
