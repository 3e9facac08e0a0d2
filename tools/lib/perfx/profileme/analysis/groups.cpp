// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/groups.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <map>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

// Each grouping's own name comes first, in the order of the enum. The others are perf report's.
constexpr std::pair<std::string_view, Grouping> kNames[] = {
    {"function", Grouping::function}, {"instruction", Grouping::instruction},
    {"line", Grouping::line},         {"library", Grouping::library},
    {"thread", Grouping::thread},     {"symbol", Grouping::function},
    {"sym", Grouping::function},      {"pc", Grouping::instruction},
    {"srcline", Grouping::line},      {"source", Grouping::line},
    {"dso", Grouping::library},       {"image", Grouping::library},
    {"tid", Grouping::thread}};

class GroupedRows {
public:
    explicit GroupedRows(const SymbolFilter& filter) : filter_(filter) {}

    template <typename GroupOf>
    void add(const SiteTallies& tallies, const GroupOf& group_of) {
        // In order of address, which addr2line reads fastest.
        std::vector<const Site*> sites;
        for (const auto& [site, tally] : tallies)
            if (filter_.matches(*site->function))
                sites.push_back(site);
        std::ranges::sort(sites, [](const Site* a, const Site* b) { return comes_before(*a, *b); });
        for (const Site* site : sites)
            rows_[group_of(*site)].add(*site, tallies.at(site));
    }

    std::vector<Row> take() {
        std::vector<Row> rows;
        for (auto& [group, row] : rows_)
            rows.emplace_back(std::move(row)).group = std::make_shared<Group>(group);
        return rows;
    }

private:
    const SymbolFilter& filter_;
    std::map<Group, Row> rows_;
};

Group line_of(const Site& site, const SourceFinder& find_source) {
    const auto source = find_source ? find_source(site) : std::nullopt;
    return {source ? file_and_line(*source) : function_name(*site.function) + " (no line)",
            site.function->mode, site.function->image, source};
}

}  // namespace

Grouping grouping_named(std::string_view typed) {
    for (const auto& [name, grouping] : kNames)
        if (strcasecmp(std::string(name).c_str(), std::string(typed).c_str()) == 0)
            return grouping;
    throw Error(fmt::format(
        "Cannot group by '{}'. Choose one of: function, instruction, line, library, thread.",
        text::printable(typed)));
}

std::string_view grouping_key(Grouping grouping) {
    return kNames[static_cast<std::size_t>(grouping)].first;
}

std::vector<Row> rows_by(Grouping grouping, const Section& section, const SymbolFilter& filter,
                         const SourceFinder& find_source) {
    GroupedRows rows(filter);
    switch (grouping) {
        case Grouping::function:
            return function_rows(section, filter);
        case Grouping::instruction:
            return instruction_rows(section, filter);
        case Grouping::line:
            rows.add(section.tallies, [&](const Site& site) { return line_of(site, find_source); });
            break;
        case Grouping::library:
            rows.add(section.tallies, [](const Site& site) {
                return Group{image_name(*site.function), site.function->mode, site.function->image};
            });
            break;
        case Grouping::thread:
            for (const auto& entry : section.threads) {
                const Group thread{.name = entry.second.command, .thread = entry.first};
                rows.add(entry.second.tallies, [&](const Site&) { return thread; });
            }
    }
    return rows.take();
}

}  // namespace perfx::profileme
