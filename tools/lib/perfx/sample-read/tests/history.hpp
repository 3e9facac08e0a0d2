// SPDX-License-Identifier: GPL-2.0
// Random thread histories: the records that a kernel would write, and the true period of each
// sample. The truth needs no ids, since the simulation holds each thread's counters itself.
#pragma once

#include <array>

#include "perfx/sample-read/tests/records.hpp"

namespace perfx::sample_read::testing {

inline constexpr size_t kCpus = 3;
inline constexpr size_t kMembers = 3;
// There are so few thread ids that they are reused all the time.
inline constexpr u32 kThreadIds = 12;

using Periods = std::array<u64, kMembers>;

struct HistoryOptions {
    u64 seed = 1;
    size_t steps = 300;
    bool stream_ids = true;
    // How many members of the group take samples.
    size_t samplers = 1;
    // Records in each tick of the clock.
    u64 tick = 1;
    // In percent.
    unsigned lost_samples = 0;
    unsigned lost_forks_and_exits = 0;
};

struct Record {
    u32 type;
    size_t cpu;
    Origin origin;
    Words words;
    Periods truth;
};

struct History {
    Event event;
    // In the order in which they happened.
    std::vector<Record> records;
};

constexpr u64 id_of(size_t member, size_t cpu) { return 1 + member * kCpus + cpu; }

History make_history(const HistoryOptions& options);

// Tells a reader or writer of the history's events.
template <typename Target>
void add_events(Target& target, Event event, size_t samplers = 1) {
    for (size_t member = 0; member < kMembers; member++) {
        std::array<u64, kCpus> ids{};
        for (size_t cpu = 0; cpu < kCpus; cpu++)
            ids[cpu] = id_of(member, cpu);
        event.samples = member < samplers;
        target.add_event(event, ids);
    }
}

}  // namespace perfx::sample_read::testing
