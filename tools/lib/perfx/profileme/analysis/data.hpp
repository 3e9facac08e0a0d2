// SPDX-License-Identifier: GPL-2.0
// Which data costs time: variables, mappings, and ranges of pages in them.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfx/profileme/analysis/costs.hpp"

namespace perfx::profileme {

// A mapping grows, or is joined to its neighbour, while a program runs. This makes one region of
// all the forms in which samples saw it.
class DataRegions {
public:
    explicit DataRegions(const Profile& profile);

    [[nodiscard]] const DataRegion& whole(const DataRegion* seen) const { return *whole_.at(seen); }

private:
    std::deque<DataRegion> joined_;
    std::unordered_map<const DataRegion*, const DataRegion*> whole_;
};

struct DataRow {
    DataRegion region;
    AccessTally tally;
    // Its share of all the time, with its part of the trap handlers. Nothing without time.
    std::optional<Figure> time;
};

struct DataReport {
    // The accesses of the chosen functions, and those of them without an address.
    AccessTally all;
    DataRow without_address;
    // The number of regions before `top` was applied.
    std::size_t region_count = 0;
    std::vector<DataRow> regions;
    // The ranges of pages, where they say more than the region does. A range runs from the page of
    // its lowest address to that of its highest.
    std::vector<DataRow> ranges;
};

// `key` is "time", "dtb" or "samples". `top` is 0 for all rows.
DataReport data_report(const Section& section, const DataRegions& regions,
                       const SymbolFilter& filter, std::string_view key, std::size_t top);

// The data that one cause of a finding was seen to touch.
struct DataUse {
    DataRegion region;
    AccessTally tally;
    // The samples that show the cause in this region, and anywhere, with or without an address.
    std::uint64_t samples = 0;
    std::uint64_t of = 0;
};

// The regions that hold a proven part of a cause's samples, largest first.
std::vector<DataUse> data_of(Instructions instructions, std::string_view cause,
                             const Section& section, const DataRegions& regions);

}  // namespace perfx::profileme
