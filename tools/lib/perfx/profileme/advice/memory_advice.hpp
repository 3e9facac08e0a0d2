// SPDX-License-Identifier: GPL-2.0
// What perf report needs to make a memory profile of hardware that knows no cache level.
#pragma once

#include <linux/perf_event.h>

#include <string>
#include <string_view>
#include <vector>

#include "perfx/profileme/addresses.h"
#include "perfx/profileme/profileme.h"

namespace perfx::profileme {

// Whether Overhead is the share of this ProfileMe event's weights, rather than of its samples. An
// event that keeps only traps would show its DTB misses as 0%.
bool is_weighted(const perf_event_attr& attr);

// Whether this --sort or --fields list names a key that exists in memory mode only.
bool names_memory_key(std::string_view keys);

// `keys`, with those of "op" and "tlb" that it lacks after its "mem", if it has one.
std::string with_operation_and_tlb(std::string_view keys);

// What the reader of a memory profile of this event of an Alpha must know, a sentence a line.
std::vector<std::string> memory_notes(const perf_event_attr& attr,
                                      const perfx_profileme_memory_costs& costs);

// What share of its accesses has a data address, and why. Empty for other events.
std::vector<std::string> address_notes(const perf_event_attr& attr,
                                       const perfx_profileme_address_counts& counts);

// For a recording without data sources.
std::string_view how_to_record_data_sources(bool alpha);

constexpr std::string_view kWhyNoC2c =
    "perf c2c needs to know which cache each load was served from, and an Alpha's ProfileMe does\n"
    "not record that. 'perf mem record' and 'perf mem report' show which loads and stores are "
    "slow.";

}  // namespace perfx::profileme
