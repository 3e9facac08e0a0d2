// SPDX-License-Identifier: GPL-2.0
// Encodes records as perf_event_open(2) describes them, without using the library's Layout.
#pragma once

#include "perfx/base/perf-data/source.hpp"
#include "perfx/base/tests/recording_writer.hpp"
#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read::testing {

using perfx::testing::Bytes;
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

struct MemorySource : Source {
    explicit MemorySource(std::string_view bytes) : data(bytes) {}
    std::uint64_t size() const override { return data.size(); }
    size_t read(std::uint64_t at, std::span<std::uint8_t> into) const override {
        return data.copy(reinterpret_cast<char*>(into.data()), into.size(),
                         std::min<u64>(at, size()));
    }

    std::string_view data;
};

// An inherited group as perf record opens it.
Event group_event(bool stream_ids);

Words sample_record(const Event& event, const Origin& origin, const Values& values);
Words read_record(const Event& event, const Origin& origin, const Values& values);
// PERF_RECORD_FORK or PERF_RECORD_EXIT.
Words task_record(const Event& event, const Origin& origin, u32 type);
Words exec_record(const Event& event, const Origin& origin);

inline std::string bytes_of(const Words& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u64)};
}

// Makes the header's size that of the record.
void fit_header(Words& record);

}  // namespace perfx::sample_read::testing
