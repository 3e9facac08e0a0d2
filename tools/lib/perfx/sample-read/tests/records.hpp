// SPDX-License-Identifier: GPL-2.0
// Encodes records as perf_event_open(2) describes them, without the library's own idea of layout.
#pragma once

#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read::testing {

using Words = std::vector<u64>;

inline constexpr u64 kBothTimes = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

struct Value {
    u64 id;
    u64 value;
};

struct Values {
    std::vector<Value> values;
    u64 enabled = 0;
    u64 running = 0;
};

// An inherited group as perf record opens it.
Event group_event(bool stream_ids);

Words sample_record(const Event& event, const Origin& origin, const Values& values);
Words read_record(const Event& event, const Origin& origin, const Values& values);
// PERF_RECORD_FORK or PERF_RECORD_EXIT.
Words task_record(const Event& event, const Origin& origin, u32 type);
Words exec_record(const Event& event, const Origin& origin);

// Makes the header's size that of the record.
void fit_header(Words& record);

}  // namespace perfx::sample_read::testing
