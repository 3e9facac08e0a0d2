// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/report/json_members.hpp"

#include <fmt/format.h>

namespace perfx::profileme {

using text::JsonWriter;

std::string address_text(std::uint64_t address) { return fmt::format("{:#x}", address); }

std::optional<std::string> unless_empty(std::string text) {
    return text.empty() ? std::nullopt : std::optional(std::move(text));
}

void write_strings(JsonWriter& json, std::string_view key, const std::vector<std::string>& all) {
    json.key(key).begin_array();
    for (const std::string& one : all)
        json.value(one);
    json.end();
}

void write_function(JsonWriter& json, const Function& function) {
    constexpr const char* kModes[] = {"user", "kernel", "pal"};
    json.member("function", unless_empty(function.name))
        .member("image", unless_empty(function.image))
        .member("mode", kModes[static_cast<int>(function.mode)]);
}

void write_figure(JsonWriter& json, std::string_view key, const std::optional<Figure>& figure) {
    json.key(key);
    if (figure) {
        json.begin_object()
            .member("value", figure->value)
            .member("error", figure->error)
            .member("few", figure->few)
            .member("unknown", figure->unknown)
            .end();
    } else {
        json.null();
    }
}

void write_count(JsonWriter& json, std::string_view key, const std::optional<Sum>& sum) {
    write_figure(json, key, sum ? std::optional(count_of(*sum)) : std::nullopt);
}

void write_interval(JsonWriter& json, std::string_view key, const std::optional<Interval>& share) {
    json.key(key);
    if (share) {
        json.begin_object()
            .member("value", share->value)
            .member("low", share->low)
            .member("high", share->high)
            .end();
    } else {
        json.null();
    }
}

}  // namespace perfx::profileme
