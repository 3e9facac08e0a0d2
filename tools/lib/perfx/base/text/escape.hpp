// SPDX-License-Identifier: GPL-2.0
// Task names, symbols and source lines are any bytes at all. These keep them text. Each replaces
// a byte that is no part of valid UTF-8 with U+FFFD, unless it says otherwise.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace perfx::text {

// Appends `bytes` as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view bytes);

// For XML content or a quoted attribute. What XML 1.0 forbids becomes U+FFFD too.
std::string escape_xml(std::string_view bytes);

// For a label's value in Prometheus text, without its quotes. The format has no escape for control
// characters other than a newline, so they become U+FFFD too.
std::string escape_prometheus(std::string_view bytes);

// For one line of a terminal: control characters and invalid bytes become \xNN.
std::string printable(std::string_view bytes);

// The terminal columns that printable text takes: none for a combining mark, two for East Asian
// wide characters and emoji.
std::size_t display_width(std::string_view text);

// The longest start, and the longest end, of printable text that take at most `width` columns.
std::string_view first_columns(std::string_view text, std::size_t width);
std::string_view last_columns(std::string_view text, std::size_t width);

}  // namespace perfx::text
