// SPDX-License-Identifier: GPL-2.0
// Small helpers for words that users type and strings that drives report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfx::nvme {

// Equal but for ASCII case.
bool same_word(std::string_view a, std::string_view b);

// How many characters must be inserted, deleted or replaced to turn a into b, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b);

// Replaces with '_' all but letters, digits and "._-": what is left can be typed in an event's
// name, and means nothing to CSV, JSON, a shell or a terminal.
std::string plain_word(std::string_view text);

// The same, but keeps spaces.
std::string plain_words(std::string_view text);

// The value of text, if it is all decimal digits and fits.
std::optional<uint64_t> decimal(std::string_view text);

std::string hex(uint64_t value);

}  // namespace perfx::nvme
