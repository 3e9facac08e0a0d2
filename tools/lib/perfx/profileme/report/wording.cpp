// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/report/wording.hpp"

#include <fmt/format.h>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/decode/disassembler.hpp"

namespace perfx::profileme {

std::string short_count(double count) {
    constexpr std::string_view kPrefixes = "kMGTPE";
    if (count < 999.5)
        return fmt::format("{:.0f}", count);
    std::size_t prefix = 0;
    for (count /= 1000; count >= 999.5 && prefix + 1 < kPrefixes.size(); count /= 1000)
        prefix++;
    return fmt::format("{:.{}f}{}", count, (count < 9.995) + (count < 99.95), kPrefixes[prefix]);
}

std::string short_percent(double fraction) {
    const double percent = 100 * fraction;
    return fmt::format("{:.{}f}%", percent, (percent < 0.995) + (percent < 9.95));
}

std::string short_size(std::uint64_t bytes) {
    constexpr std::string_view kPrefixes = "KMGTPE";
    if (bytes < 1024)
        return text::counted(bytes, "byte", "bytes");
    double size = static_cast<double>(bytes) / 1024;
    std::size_t prefix = 0;
    for (; size >= 1024; size /= 1024)
        prefix++;
    return fmt::format("{:.{}f} {}B", size, (size < 9.995) + (size < 99.95), kPrefixes[prefix]);
}

std::string mode_suffix(const SampleFilters& filters) {
    return filters.exclude_kernel ? " in user mode" : filters.exclude_user ? " in the kernel" : "";
}

std::string file_and_line(const SourceLine& line) {
    return fmt::format("{}:{}", line.path.substr(line.path.rfind('/') + 1), line.number);
}

std::string image_name(const Function& function) {
    if (!function.image.empty())
        return function.image.substr(function.image.rfind('/') + 1);
    return function.mode == Mode::kernel ? "[kernel]" : "[unknown]";
}

std::string function_name(const Function& function) {
    return function.name.empty() ? "[unknown]" : function.name;
}

std::string location(const Site& site) {
    const Function& function = *site.function;
    return function.name.empty() ? fmt::format("{}+{:#x}", image_name(function), site.address)
                                 : fmt::format("{}+{:#x}", function.name, site.symbol_offset);
}

std::string assembly(const Site& site, const Profile& profile) {
    if (!site.instruction)
        return "";
    std::string text = disassemble(*site.instruction, site.address);
    if (site.instruction->is_branch()) {
        const Site* target = profile.near(site, site.instruction->branch_target(site.address));
        if (target && target->function != site.function && !target->function->name.empty())
            text += " <" + target->function->name + ">";
    }
    return text;
}

std::string cell(const std::optional<Figure>& figure, Unit unit) {
    if (!figure)
        return "-";
    if (figure->unknown)
        return "?";
    const std::string mark(figure->few ? "~" : "");
    switch (unit) {
        case Unit::count:
            return mark + short_count(figure->value);
        case Unit::fraction:
            return mark + text::percent(figure->value, 1);
        default:
            return fmt::format("{}{:.2f}", mark, figure->value);
    }
}

std::string wrapped(std::string_view first_prefix, std::string_view paragraph) {
    constexpr std::size_t kWidth = 100;
    const std::string safe = text::printable(paragraph);
    std::string out(first_prefix);
    std::string_view rest = safe;
    for (const std::size_t room = kWidth - first_prefix.size(); rest.size() > room;) {
        const std::size_t before = rest.rfind(' ', room);
        const std::size_t space = before == std::string_view::npos ? rest.find(' ') : before;
        if (space == std::string_view::npos)
            break;
        out.append(rest.substr(0, space)).append("\n").append(first_prefix.size(), ' ');
        rest.remove_prefix(space + 1);
    }
    return out.append(rest).append("\n");
}

}  // namespace perfx::profileme
