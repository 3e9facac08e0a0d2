// SPDX-License-Identifier: GPL-2.0
// Tells each ring buffer of the exits seen in the others: a thread leaves state behind on every CPU
// that it ran on, but its EXIT record on only one.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "perfx/sample-read/format/streams.hpp"

namespace perfx::sample_read {

class TidReleaseLog {
public:
    // The log keeps at most this many releases, so an idle buffer may miss older ones.
    static constexpr size_t kCapacity = size_t{1} << 18;

    explicit TidReleaseLog(size_t readers) : positions_(readers) {}

    void append(std::span<const TidRelease> releases);

    // The number of releases so far.
    u64 end() const { return end_; }
    // The number of releases before `end` that this reader has not taken.
    u64 unread(size_t reader, u64 end) const { return end - positions_[reader]; }
    std::vector<TidRelease> take(size_t reader, u64 end);

private:
    void drop_before(u64 position);

    std::mutex mutex_;
    std::deque<TidRelease> log_;
    u64 begin_ = 0;
    std::atomic<u64> end_ = 0;
    std::vector<u64> positions_;
};

}  // namespace perfx::sample_read
