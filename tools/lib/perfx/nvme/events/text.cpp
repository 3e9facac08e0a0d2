// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/text.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>
#include <vector>

namespace perfx::nvme {
namespace {

// Not <cctype>: perf sets the user's locale.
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

bool same_word(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower, lower);
}

size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); j++) {
            const size_t replaced = diagonal + (lower(c) == lower(b[j - 1]) ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

std::string plain_word(std::string_view text) { return keep_only(text, ".-"); }

std::string plain_words(std::string_view text) { return keep_only(text, ".- "); }

std::optional<uint64_t> decimal(std::string_view text) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::string hex(uint64_t value) {
    char digits[16];
    return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

}  // namespace perfx::nvme
