// SPDX-License-Identifier: GPL-2.0
// How the report names places and writes numbers.
#pragma once

#include <string>

#include "perfx/profileme/analysis/figures.hpp"

namespace perfx::profileme {

// Three significant digits: "812", "1.20k", "34.5M".
std::string short_count(double count);
// Two significant digits, or whole points: "0.42%", "7.5%", "38%".
std::string short_percent(double fraction);

// "512 bytes", "16.0 KB", "1.25 MB".
std::string short_size(std::uint64_t bytes);

// " in user mode" or " in the kernel" if the event has only that.
std::string mode_suffix(const SampleFilters& filters);

// "main.c:12".
std::string file_and_line(const SourceLine& line);
std::string image_name(const Function& function);
std::string function_name(const Function& function);
// "main+0x1c"; without a symbol, "libc.so.6.1+0x3ad58".
std::string location(const Site& site);
// With the name of the function that a call leads to, if that was sampled. Empty without the code.
std::string assembly(const Site& site, const Profile& profile);

// A figure in a table, with its mark if it rests on few samples.
std::string cell(const std::optional<Figure>& figure, Unit unit);
// The sentence that explains those marks.
constexpr std::string_view kAboutMarks = "~ marks a figure from few samples, ? one from too few.\n";

// `paragraph` in lines of at most 100 columns, each indented but for `first_prefix`'s.
std::string wrapped(std::string_view first_prefix, std::string_view paragraph);

}  // namespace perfx::profileme
