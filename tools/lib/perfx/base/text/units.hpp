// SPDX-License-Identifier: GPL-2.0
// Numbers for people. None depends on the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfx::text {

// Three significant digits in ns, us, ms or s: "850 ns", "1.20 ms", "4021 s".
std::string duration(std::uint64_t ns);

// `value` / 10^`places`, exactly: decimal(1500, 3) is "1.500".
std::string decimal(std::uint64_t value, unsigned places);

// "12.3%"; "-" if `whole` is zero.
std::string percent(double part, double whole, int places = 1);

// A number that is not negative, in four columns: "0", "0.08", "12.5", "4021", "120k", "1.2M".
// Only zero is "0": what is too small to show is "<.01".
std::string compact(double value);

// "1 entry", "2 entries".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

}  // namespace perfx::text
