// SPDX-License-Identifier: GPL-2.0
// State by stream id, which names one thread's copy of an event on one CPU. It tells threads apart
// without any other record; EXIT records are needed only to know when to forget one.
#pragma once

#include <algorithm>
#include <compare>
#include <unordered_map>
#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

// A thread's exit, or a process's exec: either ends the use of a thread id.
struct Departure {
    static constexpr u32 kExec = ~u32{0};

    u32 pid;
    u32 tid;  // or kExec
    u64 time;

    auto operator<=>(const Departure&) const = default;
};

// The thread that a stream was last seen with, and when.
struct Owner {
    // For a stream that must never be forgotten.
    static constexpr u64 kForever = ~u64{0};

    u32 pid = 0;
    u32 tid = 0;
    u64 time = kForever;
};

// Whether the `sorted` departures prove that the owner is gone. In doubt it is not: to keep a
// stream costs some bytes, to forget a live one counts it twice. Follows the owner through an exec.
bool has_exited(Owner& owner, std::span<const Departure> sorted);

// Departures are applied in batches of at least this size.
inline constexpr size_t kSweepBatch = 1024;

template <typename State>
class Streams {
public:
    struct Stream {
        Owner owner;
        State state;
    };

    // References stay valid until the next sweep.
    Stream& operator[](u64 stream_id) { return streams_[stream_id]; }

    size_t size() const { return streams_.size(); }
    auto begin() { return streams_.begin(); }
    auto end() { return streams_.end(); }

    // How many departures pay for a pass over the table.
    size_t batch_size() const { return std::max(kSweepBatch, size() / 2); }

    // Forgets the streams of these threads, all of whose samples must have been seen.
    void sweep(std::vector<Departure> departures) {
        if (streams_.empty()) {
            return;
        }
        std::ranges::sort(departures);
        for (auto it = streams_.begin(); it != streams_.end();) {
            it = has_exited(it->second.owner, departures) ? streams_.erase(it) : std::next(it);
        }
    }

private:
    std::unordered_map<u64, Stream> streams_;
};

}  // namespace perfx::sample_read
