// SPDX-License-Identifier: GPL-2.0
// A table of state by stream id. A stream is one thread's copy of an event on one CPU, so its id
// tells threads apart by itself. EXIT records are needed only to know when to drop an entry.
#pragma once

#include <algorithm>
#include <compare>
#include <unordered_map>
#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

// A thread's exit or a process's exec. Either one releases a thread id for reuse.
struct TidRelease {
    static constexpr u32 kExec = ~u32{0};

    u32 pid;
    u32 tid;  // or kExec
    u64 time;

    auto operator<=>(const TidRelease&) const = default;
};

// The thread that a stream was last seen with, and when.
struct Owner {
    // As `time`, this means that the stream is never pruned.
    static constexpr u64 kNever = ~u64{0};

    u32 pid = 0;
    u32 tid = 0;
    u64 time = kNever;
};

// Whether the `sorted` releases prove that the owner has exited. If in doubt, the answer is no:
// keeping a stream costs a few bytes, but dropping a live one counts its values twice. If the owner
// has called exec, this updates its thread id.
bool has_exited(Owner& owner, std::span<const TidRelease> sorted);

// Releases are applied in batches of at least this size.
inline constexpr size_t kPruneBatch = 1024;

template <typename State>
class Streams {
public:
    struct Stream {
        Owner owner;
        State state;
    };

    // References stay valid until the next prune.
    Stream& operator[](u64 stream_id) { return streams_[stream_id]; }

    size_t size() const { return streams_.size(); }
    auto begin() { return streams_.begin(); }
    auto end() { return streams_.end(); }

    // The number of releases that makes a pass over the table worth its cost.
    size_t batch_size() const { return std::max(kPruneBatch, size() / 2); }

    // Drops the streams of these threads, all of whose samples must have been seen.
    void prune(std::vector<TidRelease> releases) {
        if (streams_.empty())
            return;
        std::ranges::sort(releases);
        for (auto it = streams_.begin(); it != streams_.end();)
            it = has_exited(it->second.owner, releases) ? streams_.erase(it) : std::next(it);
    }

private:
    std::unordered_map<u64, Stream> streams_;
};

}  // namespace perfx::sample_read
