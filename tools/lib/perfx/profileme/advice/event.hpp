// SPDX-License-Identifier: GPL-2.0
// What an event's attributes ask of an Alpha's counters.
#pragma once

#include <linux/perf_event.h>
#include <uapi/linux/alpha_profileme.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfx::profileme {

constexpr uint64_t kProfileMe = 1 << ALPHA_PMU_PROFILEME_BIT;
constexpr uint64_t kRandomize = 1 << ALPHA_PMU_RANDOMIZE_BIT;

constexpr uint64_t kRetired = 1 << ALPHA_PMU_RETIRED_BIT;
constexpr uint64_t kMispredict = 1 << ALPHA_PMU_MISPREDICT_BIT;
constexpr uint64_t kTrapped = 1 << ALPHA_PMU_TRAPPED_BIT;

struct Event {
    unsigned code;  // An ALPHA_PMU_EVENT_*.
    bool profileme;
    bool randomize;
    uint64_t filters;  // With the filter that :p implies. 0 keeps every sample.

    // The event's name in sysfs.
    std::string_view name() const;
    // What PCTR1, and so a sample's weight, counts in ProfileMe mode.
    alpha_profileme_input input() const;
};

// Nothing if `attr` is not for the counters, or names none of their events.
std::optional<Event> event_of(const perf_event_attr& attr);

bool is_profileme(const perf_event_attr& attr);

// Makes a ProfileMe event's periods vary. Only the raw type has the bit for that.
void randomize(perf_event_attr& attr);

// The samples per second of perf profileme record without -F or -c.
int default_frequency(int max_sample_rate);

}  // namespace perfx::profileme
