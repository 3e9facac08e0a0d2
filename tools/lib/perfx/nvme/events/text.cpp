// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

namespace perfx::nvme {
namespace {

// <cctype> is avoided because perf sets the user's locale.
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::string keep_only(std::string_view text, std::string_view punctuation) {
    std::string plain(text);
    for (char& c : plain) {
        const bool alphanumeric = (lower(c) >= 'a' && lower(c) <= 'z') || (c >= '0' && c <= '9');
        if (!alphanumeric && punctuation.find(c) == std::string_view::npos)
            c = '_';
    }
    return plain;
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    std::ranges::transform(lowered, lowered.begin(), lower);
    return lowered;
}

bool is_glob(std::string_view text) { return text.find_first_of("*?[") != text.npos; }

bool matches_glob(const std::string& pattern, const std::string& text) {
    return fnmatch(lower_case(pattern).c_str(), lower_case(text).c_str(), 0) == 0;
}

std::string sanitize_name(std::string_view text) { return keep_only(text, ".-"); }

std::string sanitize_text(std::string_view text) { return keep_only(text, ".- "); }

std::optional<uint64_t> decimal(std::string_view text) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

}  // namespace perfx::nvme
