// SPDX-License-Identifier: GPL-2.0
// What a row of the report's table sums.
#pragma once

#include <string_view>
#include <vector>

#include "perfx/profileme/analysis/rows.hpp"

namespace perfx::profileme {

enum class Grouping : std::uint8_t { function, instruction, line, library, thread };

// Reads the value of --group-by. Throws an Error that lists the choices.
Grouping grouping_named(std::string_view typed);
std::string_view grouping_key(Grouping grouping);

std::vector<Row> rows_by(Grouping grouping, const Section& section, const SymbolFilter& filter,
                         const SourceFinder& find_source);

}  // namespace perfx::profileme
