// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/escape.hpp"

namespace perfx::text {
namespace {

constexpr char32_t invalid = 0xffffffff;
constexpr std::string_view replacement = "\xef\xbf\xbd";

struct Character {
    char32_t code;  // `invalid` for a stray byte
    std::string_view bytes;
};

// Removes the first character from `text`, which must not be empty. RFC 3629, section 3.
Character take_character(std::string_view& text) {
    constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(text[0]);
    std::size_t length = 1;
    char32_t code = lead;
    if (lead >= 0x80) {
        length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
        bool valid = lead >= 0xc0 && lead < 0xf8 && length <= text.size();
        code = lead & (0x7fU >> length);
        for (std::size_t i = 1; valid && i < length; i++) {
            const auto next = static_cast<unsigned char>(text[i]);
            valid = (next & 0xc0) == 0x80;
            code = code << 6 | (next & 0x3fU);
        }
        const bool surrogate = code >= 0xd800 && code <= 0xdfff;
        if (!valid || surrogate || code < smallest[length] || code > 0x10ffff) {
            length = 1;
            code = invalid;
        }
    }
    const Character character{code, text.substr(0, length)};
    text.remove_prefix(length);
    return character;
}

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

void append_hex(std::string& out, std::string_view prefix, unsigned char byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    out += prefix;
    out += digits[byte >> 4];
    out += digits[byte & 0xf];
}

std::size_t width_of(char32_t code) {
    struct Range {
        char32_t first, last;
        std::size_t width;
    };
    constexpr Range ranges[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},
        {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (const Range& range : ranges)
        if (code <= range.last)
            return code >= range.first ? range.width : 1;
    return 1;
}

}  // namespace

void append_json_string(std::string& out, std::string_view bytes) {
    out += '"';
    while (!bytes.empty()) {
        const Character character = take_character(bytes);
        if (character.code == invalid) {
            out += replacement;
        } else if (is_control(character.code)) {
            append_hex(out, "\\u00", static_cast<unsigned char>(character.code));
        } else {
            if (character.code == '"' || character.code == '\\')
                out += '\\';
            out += character.bytes;
        }
    }
    out += '"';
}

std::string escape_xml(std::string_view bytes) {
    constexpr std::string_view markup = "&<>\"'\t\n\r";
    constexpr std::string_view entities[] = {"&amp;", "&lt;", "&gt;",  "&quot;",
                                             "&#39;", "&#9;", "&#10;", "&#13;"};
    std::string out;
    while (!bytes.empty()) {
        const auto [code, encoded] = take_character(bytes);
        if (const std::size_t index = markup.find(encoded[0]); index != std::string_view::npos)
            out += entities[index];
        else if (code == invalid || is_control(code) || code == 0xfffe || code == 0xffff)
            out += replacement;
        else
            out += encoded;
    }
    return out;
}

std::string escape_prometheus(std::string_view bytes) {
    std::string out;
    while (!bytes.empty()) {
        const auto [code, encoded] = take_character(bytes);
        if (code == '"' || code == '\\')
            out += '\\';
        if (code == '\n')
            out += "\\n";
        else
            out += code == invalid || is_control(code) ? replacement : encoded;
    }
    return out;
}

std::string printable(std::string_view bytes) {
    std::string out;
    while (!bytes.empty()) {
        const auto [code, encoded] = take_character(bytes);
        if (code != invalid && !is_control(code)) {
            out += encoded;
            continue;
        }
        for (const char byte : encoded)
            append_hex(out, "\\x", static_cast<unsigned char>(byte));
    }
    return out;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty())
        width += width_of(take_character(text).code);
    return width;
}

std::string_view first_columns(std::string_view text, std::size_t width) {
    std::size_t size = 0;
    for (std::string_view rest = text; !rest.empty(); size = text.size() - rest.size()) {
        const std::size_t next = width_of(take_character(rest).code);
        if (next > width)
            break;
        width -= next;
    }
    return text.substr(0, size);
}

std::string_view last_columns(std::string_view text, std::size_t width) {
    for (std::size_t left = display_width(text); left > width;)
        left -= width_of(take_character(text).code);
    return text;
}

}  // namespace perfx::text
