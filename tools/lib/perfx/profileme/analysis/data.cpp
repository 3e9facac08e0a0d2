// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/data.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace perfx::profileme {
namespace {

// The least log-likelihood ratio at which a range of pages is split. Samples that are spread evenly
// reach it at a given page once in 4 million, and so in one of a few thousand ranges.
constexpr double kSplitEvidence = 14;
// A region is named for a cause if the lower limit of its part is at least this.
constexpr double kLeastPart = 0.1;

using Page = std::pair<std::uint64_t, AccessTally>;

double costly_samples(const Page& page) {
    return static_cast<double>(page.second.dtb_misses.samples + page.second.long_waits.samples);
}

// Where the samples for each page change most, if the change is no chance. 0 if there is none.
std::size_t best_split(std::span<const Page> pages) {
    const auto fit = [](double samples, std::uint64_t first, std::uint64_t end) {
        return samples > 0 ? samples * std::log(samples / static_cast<double>(end - first)) : 0;
    };
    const std::uint64_t first = pages.front().first, end = pages.back().first + 1;
    double all = 0, left = 0;
    for (const Page& page : pages)
        all += costly_samples(page);
    double best = fit(all, first, end) + kSplitEvidence;
    std::size_t split = 0;
    for (std::size_t i = 1; i < pages.size(); i++) {
        left += costly_samples(pages[i - 1]);
        // The pages between two sampled ones may belong to either side, or to neither.
        const double apart =
            fit(left, first, pages[i - 1].first + 1) + fit(all - left, pages[i].first, end);
        if (apart > best) {
            best = apart;
            split = i;
        }
    }
    return split;
}

// Divides the sampled pages of a region into ranges, in each of which the cost is spread evenly.
std::vector<AccessTally> ranges_of(const std::vector<Page>& pages) {
    std::vector<AccessTally> ranges;
    for (std::vector<std::span<const Page>> todo{pages}; !todo.empty();) {
        const auto range = todo.back();
        todo.pop_back();
        if (const std::size_t split = best_split(range)) {
            todo.insert(todo.end(), {range.subspan(split), range.first(split)});
            continue;
        }
        AccessTally& sum = ranges.emplace_back();
        for (const Page& page : range)
            sum += page.second;
    }
    return ranges;
}

DataRow row_of(const DataRegion& region, const AccessTally& tally, const Section& section,
               const Costs& costs) {
    DataRow row{region, tally, {}};
    if (!has_time(section) || costs.whole().total <= 0)
        return row;
    // A handler's time is divided by the samples of its traps, so it is only as sure as they are.
    Sum cycles = tally.caused;
    for (const auto& [traps, handler] : {std::pair(tally.dtb_misses, costs.dtb_handler()),
                                         {tally.unaligned, costs.unaligned_handler()}}) {
        if (handler.traps.total > 0)
            cycles += traps.scaled(handler.cycles.total / handler.traps.total);
    }
    row.time = Figure(cycles.total / costs.whole().total, {},
                      std::min(cycles.effective_samples(), static_cast<double>(tally.samples)));
    return row;
}

void rank(std::vector<DataRow>& rows, std::string_view key, std::size_t top) {
    const auto weight = [key](const DataRow& row) {
        const double time = row.time ? row.time->value : 0, misses = row.tally.dtb_misses.total;
        const auto samples = static_cast<double>(row.tally.samples);
        return std::tuple(key == "dtb"       ? misses
                          : key == "samples" ? samples
                                             : time,
                          time, misses, samples);
    };
    std::ranges::stable_sort(rows, std::greater(), weight);
    if (top && top < rows.size())
        rows.resize(top);
}

Sum AccessTally::* evidence_of(std::string_view cause) {
    return cause == "dtb-miss"                            ? &AccessTally::dtb_misses
           : cause == "unaligned"                         ? &AccessTally::unaligned
           : cause == "slow-load"                         ? &AccessTally::long_waits
           : cause == "replay" || cause == "order-replay" ? &AccessTally::replays
                                                          : nullptr;
}

}  // namespace

DataRegions::DataRegions(const Profile& profile) {
    std::vector<const DataRegion*> seen = profile.data_regions();
    std::ranges::sort(seen, [](const auto* a, const auto* b) { return *a < *b; });
    for (const DataRegion* region : seen) {
        DataRegion* last = joined_.empty() ? nullptr : &joined_.back();
        if (last && region->start < last->end &&
            std::tie(last->kind, last->symbol, last->image, last->pid) ==
                std::tie(region->kind, region->symbol, region->image, region->pid)) {
            last->end = std::max(last->end, region->end);
        } else {
            last = &joined_.emplace_back(*region);
        }
        whole_[region] = last;
    }
}

DataReport data_report(const Section& section, const DataRegions& regions,
                       const SymbolFilter& filter, std::string_view key, std::size_t top) {
    const Costs costs(section);
    DataReport report;
    AccessTally without_address;
    std::map<DataRegion, AccessTally> by_region;
    for (const auto& [site, touched] : section.accesses) {
        if (!filter.matches(*site->function))
            continue;
        for (const auto& [region, tally] : touched) {
            report.all += tally;
            (region ? by_region[regions.whole(region)] : without_address) += tally;
        }
    }
    report.without_address = row_of({}, without_address, section, costs);
    for (const auto& [region, tally] : by_region)
        report.regions.push_back(row_of(region, tally, section, costs));
    report.region_count = report.regions.size();
    rank(report.regions, key, top);

    std::map<DataRegion, std::map<std::uint64_t, AccessTally>> pages;
    for (const auto& [place, tally] : section.pages)
        pages[regions.whole(place.first)][place.second] += tally;
    for (const auto& [region, its_pages] : pages) {
        const auto ranges = ranges_of({its_pages.begin(), its_pages.end()});
        for (const AccessTally& range : ranges) {
            const std::uint64_t size = range.highest - range.lowest + kPageSize;
            const bool says_more = ranges.size() > 1 || size < (region.end - region.start) / 2 ||
                                   region.start == region.end;
            if (says_more && range.dtb_misses.samples + range.long_waits.samples >= kLeastSamples)
                report.ranges.push_back(row_of(region, range, section, costs));
        }
    }
    rank(report.ranges, key, top);
    return report;
}

std::vector<DataUse> data_of(Instructions instructions, std::string_view cause,
                             const Section& section, const DataRegions& regions) {
    const auto evidence = evidence_of(cause);
    if (!evidence)
        return {};
    AccessTally all;
    std::map<DataRegion, AccessTally> by_region;
    for (const SampledInstruction& one : instructions) {
        const auto touched = section.accesses.find(one.site);
        if (touched == section.accesses.end())
            continue;
        for (const auto& [region, tally] : touched->second) {
            all += tally;
            if (region)
                by_region[regions.whole(region)] += tally;
        }
    }
    std::vector<DataUse> uses;
    for (const auto& [region, tally] : by_region) {
        const Sum &part = tally.*evidence, &whole = all.*evidence;
        if (part.samples && share_interval(part, whole - part).low >= kLeastPart)
            uses.push_back({region, tally, part.samples, whole.samples});
    }
    std::ranges::stable_sort(uses, std::greater(), &DataUse::samples);
    return uses;
}

}  // namespace perfx::profileme
