// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/units.hpp"

#include <charconv>
#include <cmath>

namespace perfx::text {

std::string duration(std::uint64_t ns) {
    constexpr const char* units[] = {" ns", " us", " ms", " s"};
    constexpr unsigned second_exponent = 9;
    unsigned exponent = 0;
    std::uint64_t digits = ns;
    for (std::uint64_t scale = 10; digits >= 1000 && exponent < second_exponent; scale *= 10) {
        digits = ns / scale + (ns % scale >= scale / 2 ? 1 : 0);
        exponent++;
    }
    const unsigned unit = (exponent + 2) / 3;
    return decimal(digits, 3 * unit - exponent) + units[unit];
}

std::string decimal(std::uint64_t value, unsigned places) {
    std::string digits = std::to_string(value);
    if (places == 0)
        return digits;
    if (digits.size() <= places)
        digits.insert(0, places + 1 - digits.size(), '0');
    return digits.insert(digits.size() - places, 1, '.');
}

std::string percent(double part, double whole, int places) {
    char digits[64];
    if (whole == 0)
        return "-";
    const auto [end, error] = std::to_chars(digits, digits + sizeof(digits), 100 * part / whole,
                                            std::chars_format::fixed, places);
    return error == std::errc() ? std::string(digits, end) + "%" : "-";
}

std::string compact(double value) {
    constexpr std::size_t width = 4;
    if (value == 0)
        return "0";
    if (value < 0.005)
        return "<.01";
    for (const std::string_view prefix : {"", "k", "M", "G", "T", "P", "E"}) {
        for (int places = 2; places >= 0 && value < 1e4; places--) {
            std::string text = decimal(std::llround(value * std::pow(10, places)), places);
            if (text.append(prefix).size() <= width)
                return text;
        }
        value /= 1000;
    }
    return "-";
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

}  // namespace perfx::text
