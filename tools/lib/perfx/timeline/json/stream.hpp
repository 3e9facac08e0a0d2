// SPDX-License-Identifier: GPL-2.0
// Writes JSON piece by piece. A trace has millions of events of a few fixed shapes, for which this
// is several times as fast as text::JsonWriter.
#pragma once

#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "perfx/base/output_file.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::timeline {

class JsonStream {
public:
    explicit JsonStream(std::FILE* out) : out_(out) {}

    // Text that is JSON already.
    JsonStream& raw(std::string_view json) {
        std::memcpy(room_for(json.size()), json.data(), json.size());
        size_ += json.size();
        return *this;
    }

    JsonStream& string(std::string_view bytes) {
        bool is_plain = true;
        for (const unsigned char byte : bytes)
            is_plain &= byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        if (is_plain)
            return raw("\"").raw(bytes).raw("\"");
        std::string escaped;
        text::append_json_string(escaped, bytes);
        return raw(escaped);
    }

    template <std::integral Integer>
    JsonStream& number(Integer value) {
        return digits(value);
    }
    JsonStream& number(double value) { return digits(std::isfinite(value) ? value : 0); }
    JsonStream& hexadecimal(std::uint64_t value) { return raw("\"0x").digits(value, 16).raw("\""); }

    JsonStream& microseconds(std::uint64_t ns) {
        const auto digit = [&](unsigned place) { return static_cast<char>('0' + ns / place % 10); };
        const char fraction[] = {'.', digit(100), digit(10), digit(1)};
        return number(ns / 1000).raw({fraction, sizeof(fraction)});
    }

    void flush() {
        write_text(out_, {buffer_.data(), size_});
        size_ = 0;
    }

private:
    static constexpr std::size_t kMaxDigits = 32;

    char* room_for(std::size_t size) {
        if (size > buffer_.size() - size_) {
            flush();
            buffer_.resize(std::max(buffer_.size(), size));
        }
        return buffer_.data() + size_;
    }

    template <typename... Arguments>
    JsonStream& digits(Arguments... arguments) {
        char* begin = room_for(kMaxDigits);
        size_ += std::to_chars(begin, begin + kMaxDigits, arguments...).ptr - begin;
        return *this;
    }

    std::FILE* out_;
    std::vector<char> buffer_ = std::vector<char>(64 << 10);
    std::size_t size_ = 0;
};

}  // namespace perfx::timeline
