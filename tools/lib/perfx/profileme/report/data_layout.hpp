// SPDX-License-Identifier: GPL-2.0
// Lays out what the report says of data, as text and as JSON.
#pragma once

#include <string>
#include <vector>

#include "perfx/base/text/json.hpp"
#include "perfx/profileme/analysis/data.hpp"

namespace perfx::profileme {

// The tables of --data.
std::string data_text(const DataReport& report, const Section& section);
void write_data(text::JsonWriter& json, const DataReport& report, const Section& section);

// The lines of a finding that name the data of one cause. Empty if there is none.
std::string data_sentence(const std::vector<DataUse>& uses);
void write_data_uses(text::JsonWriter& json, const std::vector<DataUse>& uses);

}  // namespace perfx::profileme
