// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/model/selection.hpp"

#include <charconv>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::timeline {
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

std::vector<Selection::Numbers> parse_cpus(std::string_view list) {
    std::vector<Selection::Numbers> cpus;
    for (const std::string_view item : split(list, ",")) {
        const std::vector<std::string_view> ends = split(item, "-");
        const Selection::Numbers range{parse_number(ends.front()), parse_number(ends.back())};
        if (ends.size() > 2 || range.first < 0 || range.last < range.first ||
            range.last >= PERFX_TIMELINE_MAX_CPUS) {
            refuse("--cpu takes CPUs below " + std::to_string(PERFX_TIMELINE_MAX_CPUS) +
                       ", as in 0,4-7",
                   list);
        }
        cpus.push_back(range);
    }
    return cpus;
}

// pidof separates its numbers by blanks, and pgrep by newlines.
std::vector<Selection::Numbers> parse_pids(std::string_view list) {
    std::vector<Selection::Numbers> pids;
    for (const std::string_view item : split(list, ", \n"))
        if (!item.empty())
            pids.push_back({parse_number(item), parse_number(item)});
    if (pids.empty() ||
        std::any_of(pids.begin(), pids.end(), [](const auto& pid) { return pid.first < 0; }))
        refuse("--pid takes process ids, as in 160,161", list);
    return pids;
}

std::vector<std::string> parse_comms(std::string_view list) {
    std::vector<std::string> comms;
    for (const std::string_view item : split(list, ",")) {
        if (item.empty())
            refuse("--comm takes names of tasks, as in fio,dd", list);
        comms.emplace_back(item);
        if (item.size() > kCommLength)
            comms.emplace_back(item.substr(0, kCommLength));
    }
    return comms;
}

}  // namespace

Selection::Selection(const perfx_timeline_request& request) {
    const auto given = [&](const char* option, const char* list) {
        if (list != nullptr)
            options_ += (options_.empty() ? "" : " ") + (option + text::printable(list));
        return list != nullptr;
    };
    if (given("--cpu ", request.cpus))
        cpus_ = parse_cpus(request.cpus);
    if (given("--pid ", request.pids))
        pids_ = parse_pids(request.pids);
    if (given("--comm ", request.comms))
        comms_ = parse_comms(request.comms);
}

bool Selection::admits(const std::vector<Numbers>& list, std::int32_t number) {
    return list.empty() || std::any_of(list.begin(), list.end(), [&](const Numbers& range) {
               return number >= range.first && number <= range.last;
           });
}

bool Selection::has_task(const Task& task) const {
    return admits(pids_, task.pid) &&
           (comms_.empty() || std::find(comms_.begin(), comms_.end(), task.name) != comms_.end());
}

}  // namespace perfx::timeline
