// SPDX-License-Identifier: GPL-2.0
// The members that the JSON of the report, of its data and of a comparison have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perfx/base/text/json.hpp"
#include "perfx/profileme/analysis/figures.hpp"
#include "perfx/profileme/analysis/interval.hpp"

namespace perfx::profileme {

constexpr int kFormatVersion = 1;

std::optional<std::string> unless_empty(std::string text);
// An address is a string, since many readers keep only 53 bits of a number.
std::string address_text(std::uint64_t address);

void write_strings(text::JsonWriter& json, std::string_view key,
                   const std::vector<std::string>& all);
// "function", "image" and "mode".
void write_function(text::JsonWriter& json, const Function& function);
void write_figure(text::JsonWriter& json, std::string_view key,
                  const std::optional<Figure>& figure);
// A sum, as a figure.
void write_count(text::JsonWriter& json, std::string_view key, const std::optional<Sum>& sum);
void write_interval(text::JsonWriter& json, std::string_view key,
                    const std::optional<Interval>& share);

}  // namespace perfx::profileme
