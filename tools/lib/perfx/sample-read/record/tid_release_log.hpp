// SPDX-License-Identifier: GPL-2.0
// Tells each ring buffer of the exits seen in the others: a thread leaves state behind on every CPU
// that it ran on, but its EXIT record on only one.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "perfx/sample-read/format/streams.hpp"

namespace perfx::sample_read {

class DepartureLog {
public:
    // An idle buffer misses what is older than this, rather than make the log grow.
    static constexpr size_t kCapacity = size_t{1} << 18;

    explicit DepartureLog(size_t readers) : positions_(readers) {}

    void append(std::span<const Departure> departures);

    // The number of departures so far.
    u64 end() const { return end_; }
    // How many before `end` this reader has not taken.
    u64 unread(size_t reader, u64 end) const { return end - positions_[reader]; }
    std::vector<Departure> take(size_t reader, u64 end);

private:
    void drop_before(u64 position);

    std::mutex mutex_;
    std::deque<Departure> log_;
    u64 begin_ = 0;
    std::atomic<u64> end_ = 0;
    std::vector<u64> positions_;
};

}  // namespace perfx::sample_read
