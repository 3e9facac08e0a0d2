// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace perfx::text {

// Appends one JSON document, with a final newline, to a string. The caller may write the string
// out and clear it between any two calls, so a document need not fit in memory.
//
//     json.begin_object().member("cpu", 3).key("tasks").begin_array().value("awk").end().end();
class JsonWriter {
public:
    // The items of the outermost `indented_levels` containers each get a line of their own.
    explicit JsonWriter(std::string& out, std::size_t indented_levels = 2)
        : out_(out), indented_levels_(indented_levels) {}

    JsonWriter& begin_object() { return begin('{', '}'); }
    JsonWriter& begin_array() { return begin('[', ']'); }
    // Closes the innermost open container.
    JsonWriter& end();
    JsonWriter& key(std::string_view name);

    // Any bytes: see append_json_string().
    JsonWriter& value(std::string_view text);
    JsonWriter& value(const char* text) { return text ? value(std::string_view(text)) : null(); }
    JsonWriter& value(bool flag) { return literal(flag ? "true" : "false"); }
    // The shortest digits that read back as `number`; null if it is not finite.
    JsonWriter& value(double number);
    template <std::integral Integer>
    JsonWriter& value(Integer number) {
        return literal(std::to_string(number));
    }
    template <typename Value>
    JsonWriter& value(const std::optional<Value>& maybe) {
        return maybe ? value(*maybe) : null();
    }
    JsonWriter& null() { return literal("null"); }
    // A value that is JSON already, such as an exact decimal fraction.
    JsonWriter& literal(std::string_view json);

    template <typename Value>
    JsonWriter& member(std::string_view name, const Value& content) {
        return key(name).value(content);
    }

private:
    JsonWriter& begin(char opener, char closer);
    void start_item();
    void start_line();

    std::string& out_;
    std::size_t indented_levels_;
    std::string closers_;
    bool container_is_empty_ = true;
    bool after_key_ = false;
};

}  // namespace perfx::text
