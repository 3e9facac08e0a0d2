// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/rows.hpp"

#include <fnmatch.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::profileme {
namespace {

struct CountKey {
    std::string_view key;
    Sum (*of)(const Tally& tally);
};

constexpr CountKey kCountKeys[] = {
    {"traps", [](const Tally& tally) { return tally.all_traps(); }},
    {"replays", [](const Tally& tally) { return tally.replays(); }},
    {"unaligned", [](const Tally& tally) { return tally.trap(Trap::unaligned); }},
};
constexpr std::string_view kPlainKeys[] = {"samples", "address", "symbol"};
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"pc", "address"},  {"sym", "symbol"},     {"function", "symbol"},
    {"name", "symbol"}, {"replay", "replays"}, {"overhead", "time"}};

std::vector<std::string> split(std::string_view list) {
    std::vector<std::string> items;
    while (!list.empty()) {
        std::string_view item = list.substr(0, list.find(','));
        list.remove_prefix(std::min(item.size() + 1, list.size()));
        item.remove_prefix(std::min(item.find_first_not_of(' '), item.size()));
        item.remove_suffix(item.size() - (item.find_last_not_of(' ') + 1));
        if (!item.empty())
            items.emplace_back(item);
    }
    return items;
}

std::string key_for(const std::string& typed) {
    std::vector<std::pair<std::string_view, std::string_view>> names(std::begin(kSynonyms),
                                                                     std::end(kSynonyms));
    std::string choices;
    const auto offer = [&](std::string_view key) {
        names.emplace_back(key, key);
        choices.append(choices.empty() ? "" : ", ").append(key);
    };
    for (const Metric& metric : all_metrics()) {
        offer(metric.key);
        names.emplace_back(metric.heading, metric.key);
    }
    for (const CountKey& count : kCountKeys)
        offer(count.key);
    std::for_each(std::begin(kPlainKeys), std::end(kPlainKeys), offer);

    for (const auto& [name, key] : names)
        if (strcasecmp(std::string(name).c_str(), typed.c_str()) == 0)
            return std::string(key);
    throw Error("Unknown sort key '" + text::printable(typed) + "'. The keys are: " + choices +
                ". For a row for each line, library or thread, use --group-by.");
}

const Metric* metric_for(std::string_view key) {
    for (const Metric& metric : all_metrics())
        if (metric.key == key)
            return &metric;
    return nullptr;
}

// Rows are sorted in descending order of this.
using Rank = std::pair<int, double>;

// Estimates from few samples rank lower, so that one long delay or one trap cannot head the table.
Rank rank_of(const Metric& metric, const std::optional<Figure>& figure, double time_samples) {
    if (!figure)
        return {0, 0};
    if (metric.key == "time") {
        const double doubt = figure->few ? 1 / std::sqrt(std::max(time_samples, 1.0)) : 0;
        return {1, figure->value * (1 - doubt)};
    }
    const bool is_total = metric.unit == Unit::count || metric.key == "share";
    return {figure->value > 0 && (is_total || !figure->few) ? 2 : 1, figure->value};
}

Rank rank_of(std::string_view key, const Row& row, const Section& section, const Tally& whole) {
    if (const Metric* metric = metric_for(key)) {
        return metric->known_in(section)
                   ? rank_of(*metric, metric->of(row, whole), row.tally.counter.effective_samples())
                   : Rank();
    }
    for (const CountKey& count : kCountKeys)
        if (count.key == key)
            return {0, count.of(row.tally).samples};
    return {0, row.tally.fetched.samples};
}

auto position(const Row& row) {
    return std::tuple(row.function->mode, std::string_view(row.function->image),
                      row.site ? row.site->address : row.function->start,
                      std::string_view(row.function->name));
}

auto name_of(const Row& row) {
    if (row.group && row.group->source)
        return std::pair(std::string_view(row.group->source->path), row.group->source->number);
    return std::pair(std::string_view(row.group ? row.group->name : row.function->name), 0U);
}

// A stable sort by one key.
void sort_by(std::string_view key, std::vector<std::size_t>& order, const std::vector<Row>& rows,
             const Section& section, const Tally& whole) {
    const auto by = [&order](const auto& less) {
        std::stable_sort(order.begin(), order.end(), less);
    };
    if (key == "address") {
        by([&](std::size_t a, std::size_t b) { return position(rows[a]) < position(rows[b]); });
    } else if (key == "symbol") {
        by([&](std::size_t a, std::size_t b) { return name_of(rows[a]) < name_of(rows[b]); });
    } else {
        std::vector<Rank> ranks;
        ranks.reserve(rows.size());
        for (const Row& row : rows)
            ranks.push_back(rank_of(key, row, section, whole));
        by([&](std::size_t a, std::size_t b) { return ranks[a] > ranks[b]; });
    }
}

}  // namespace

SymbolFilter::SymbolFilter(std::string_view list) : text_(list), patterns_(split(list)) {}

bool SymbolFilter::matches(const Function& function) const {
    // A C++ name may hold commas and stars of its own, and a library's may end in "@@VERSION".
    const std::string bare = function.name.substr(0, function.name.find('@'));
    return patterns_.empty() || function.name == text_ ||
           std::any_of(patterns_.begin(), patterns_.end(), [&](const std::string& pattern) {
               return pattern == function.name || fnmatch(pattern.c_str(), bare.c_str(), 0) == 0;
           });
}

SortOrder::SortOrder(std::string_view list) {
    for (const std::string& typed : split(list))
        keys_.push_back(key_for(typed));
}

void SortOrder::sort(std::vector<Row>& rows, const Section& section, const Tally& whole) const {
    std::vector<std::string> keys = keys_;
    keys.insert(keys.end(), {"time", "samples", "address"});
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::for_each(keys.rbegin(), keys.rend(),
                  [&](const std::string& key) { sort_by(key, order, rows, section, whole); });

    // The rows are reordered in place, because they are as large as the profile itself.
    for (std::size_t first = 0; first < order.size(); first++) {
        std::size_t hole = first;
        while (order[hole] != first) {
            std::swap(rows[hole], rows[order[hole]]);
            hole = std::exchange(order[hole], hole);
        }
        order[hole] = hole;
    }
}

std::vector<std::string> SortOrder::unknown_in(const Section& section) const {
    std::vector<std::string> unknown;
    for (const std::string& key : keys_)
        if (const Metric* metric = metric_for(key); metric && !metric->known_in(section))
            unknown.push_back(key);
    return unknown;
}

Tally sum_of(const Section& section) {
    Tally whole;
    for (const auto& [site, tally] : section.tallies)
        whole += tally;
    return whole;
}

std::vector<Row> function_rows(const Section& section, const SymbolFilter& filter) {
    std::unordered_map<const Function*, Row> by_function;
    for (const auto& [site, tally] : section.tallies)
        by_function[site->function].add(*site, tally);
    std::vector<Row> rows;
    for (auto& [function, row] : by_function)
        if (filter.matches(*function))
            rows.push_back(std::move(row));
    return rows;
}

std::vector<Row> instruction_rows(const Section& section, const SymbolFilter& filter) {
    std::vector<Row> rows;
    rows.reserve(section.tallies.size());
    for (const auto& [site, tally] : section.tallies) {
        if (filter.matches(*site->function)) {
            Row& row = rows.emplace_back();
            row.site = site;
            row.add(*site, tally);
        }
    }
    return rows;
}

bool comes_before(const Site& left, const Site& right) {
    return std::tie(*left.function, left.address) < std::tie(*right.function, right.address);
}

}  // namespace perfx::profileme
