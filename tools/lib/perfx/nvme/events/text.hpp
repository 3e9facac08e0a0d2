// SPDX-License-Identifier: GPL-2.0
// Small helpers for words that users type and strings that drives report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfx::nvme {

std::string lower_case(std::string_view text);

// Only ASCII letters have a case here.
bool equal_ignoring_case(std::string_view a, std::string_view b);

// Whether the text holds any of "*?[".
bool is_glob(std::string_view text);

// Matches as a shell does, but in any case.
bool matches_glob(const std::string& pattern, const std::string& text);

// Replaces with '_' all but letters, digits and "._-": what is left can be typed in an event's
// name, and means nothing to CSV, JSON, a shell or a terminal.
std::string sanitize_name(std::string_view text);

// Like sanitize_name(), but keeps spaces.
std::string sanitize_text(std::string_view text);

// The value of text, if it is all decimal digits and fits.
std::optional<uint64_t> decimal(std::string_view text);

}  // namespace perfx::nvme
