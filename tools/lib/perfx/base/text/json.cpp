// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/json.hpp"

#include <charconv>
#include <cmath>

#include "perfx/base/text/escape.hpp"

namespace perfx::text {

JsonWriter& JsonWriter::begin(char opener, char closer) {
    start_item();
    out_ += opener;
    closers_ += closer;
    container_is_empty_ = true;
    return *this;
}

JsonWriter& JsonWriter::end() {
    const char closer = closers_.at(closers_.size() - 1);
    closers_.pop_back();
    if (!container_is_empty_ && closers_.size() < indented_levels_)
        start_line();
    out_ += closer;
    container_is_empty_ = false;
    if (closers_.empty())
        out_ += '\n';
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    out_ += ": ";
    after_key_ = true;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    start_item();
    append_json_string(out_, text);
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    if (!std::isfinite(number))
        return null();
    char digits[32];
    return literal({digits, std::to_chars(digits, digits + sizeof(digits), number).ptr});
}

JsonWriter& JsonWriter::literal(std::string_view json) {
    start_item();
    out_ += json;
    return *this;
}

void JsonWriter::start_item() {
    if (after_key_ || closers_.empty()) {
        after_key_ = false;
        return;
    }
    if (!container_is_empty_)
        out_ += ',';
    if (closers_.size() <= indented_levels_)
        start_line();
    else if (!container_is_empty_)
        out_ += ' ';
    container_is_empty_ = false;
}

void JsonWriter::start_line() {
    out_ += '\n';
    out_.append(2 * closers_.size(), ' ');
}

}  // namespace perfx::text
