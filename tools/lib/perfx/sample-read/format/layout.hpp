// SPDX-License-Identifier: GPL-2.0
// The positions of the fields in records, as perf_event_open(2) lays them out.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <span>

#include "perfx/base/error.hpp"
#include "perfx/sample-read/sample-read.h"

namespace perfx::sample_read {

using u32 = __u32;
using u64 = __u64;
using Event = perfx_sample_read_event;
using Origin = perfx_sample_read_origin;
using Count = perfx_sample_read_count;

// Positions are in 8-byte words. No field is at 0, so that stands for an absent one.
inline constexpr size_t kAbsent = 0;

// A read block. `enabled` and `running` count from its start; `id` and `lost` from a value.
struct BlockLayout {
    explicit BlockLayout(u64 read_format);

    size_t entries(const u64* block) const { return group ? block[0] : 1; }
    size_t value(size_t entry) const { return first + entry * stride; }
    size_t words(size_t entries) const { return value(entries); }

    bool group;
    size_t enabled = kAbsent;
    size_t running = kAbsent;
    size_t id = kAbsent;
    size_t lost = kAbsent;
    size_t first = 0;
    size_t stride = 0;
};

// An event's records. Positions count from the record's header, unless they say otherwise.
struct Layout {
    explicit Layout(const Event& event);

    BlockLayout block;
    size_t id = kAbsent;
    size_t tid = kAbsent;
    size_t time = kAbsent;
    size_t stream_id = kAbsent;
    size_t read = kAbsent;
    // Whether the read block is the last thing in a sample.
    bool ends_with_read = false;
    // The sample_id that ends all other records, and how far from the end its time is.
    size_t trailer = 0;
    size_t trailer_time = kAbsent;
};

inline const perf_event_header& header_of(const void* record) {
    return *static_cast<const perf_event_header*>(record);
}

// Throws unless this event's read blocks can be parsed and attributed to an event and a thread.
void check_format(const Event& event);

// The read block of a SAMPLE or READ record. Throws unless it fits the record.
std::span<const u64> find_block(const Layout& layout, const void* record);

}  // namespace perfx::sample_read
