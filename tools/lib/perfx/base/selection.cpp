// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/selection.hpp"

#include <algorithm>
#include <charconv>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx {
namespace {

// The kernel keeps this many bytes of a task's name.
constexpr std::size_t kCommLength = 15;

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> items;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find_first_of(separators);
        items.push_back(trim(text.substr(0, end)));
    }
    return items;
}

// Returns a negative number unless all of `text` is a decimal number.
std::int32_t parse_number(std::string_view text) {
    std::int32_t number = -1;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

[[noreturn]] void refuse(const std::string& rule, std::string_view list) {
    throw Error(rule + "; not '" + text::printable(list) + "'");
}

// pidof separates its numbers by blanks, and pgrep by newlines.
std::set<std::int32_t> parse_pids(std::string_view list) {
    std::set<std::int32_t> pids;
    for (const std::string_view item : split(list, ", \n"))
        if (!item.empty())
            pids.insert(parse_number(item));
    if (pids.empty() || *pids.begin() < 0)
        refuse("--pid takes process ids, as in 160,161", list);
    return pids;
}

}  // namespace

// perf_cpu_map__new() will not do: it ignores text after a comma, reads 010 as 8, refuses ranges
// that overlap, and takes hours for a mistyped end of a range.
CpuSelection::CpuSelection(const char* list) {
    if (list == nullptr)
        return;
    cpus_.resize(PERFX_MAX_CPUS);
    for (const std::string_view item : split(list, ",")) {
        const std::vector<std::string_view> ends = split(item, "-");
        const std::int32_t first = parse_number(ends.front()), last = parse_number(ends.back());
        if (ends.size() > 2 || first < 0 || last < first || last >= PERFX_MAX_CPUS)
            refuse("--cpu takes CPUs below " + std::to_string(PERFX_MAX_CPUS) + ", as in 0,4-7",
                   list);
        std::fill(cpus_.begin() + first, cpus_.begin() + last + 1, true);
    }
}

TaskSelection::TaskSelection(const char* pids, const char* comms) {
    if (pids != nullptr)
        pids_ = parse_pids(pids);
    if (comms == nullptr)
        return;
    for (const std::string_view item : split(comms, ",")) {
        if (item.empty())
            refuse("--comm takes names of tasks, as in fio,dd, and no empty item", comms);
        comms_.emplace(item);
        comms_.emplace(item.substr(0, kCommLength));
    }
}

}  // namespace perfx

int perfx_select_cpus(const char* list, bool cpus[PERFX_MAX_CPUS]) {
    return perfx::guarded([&] {
        const perfx::CpuSelection selection(list);
        for (std::int32_t cpu = 0; cpu < PERFX_MAX_CPUS; cpu++)
            cpus[cpu] = selection.takes(cpu);
    });
}
