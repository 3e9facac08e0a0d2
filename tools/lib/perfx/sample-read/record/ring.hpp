// SPDX-License-Identifier: GPL-2.0
// Copies records out of a ring buffer, which the kernel maps read-only, so that they can be
// changed.
#pragma once

#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

using Ring = perfx_sample_read_ring;

class RingCursor {
public:
    explicit RingCursor(const Ring& ring);

    bool done() const { return ring_.backward ? starts_.empty() : ring_.start == ring_.end; }

    // Fills `out`, which must hold the largest record, with the oldest ones that are left. The last
    // may be incomplete. Returns the number of words.
    size_t peek(std::span<u64> out) const;
    // Moves past that many words, which must be whole records.
    void consume(size_t words);
    // Discards what is left, and counts it as garbled.
    void abandon();

    // The number of bytes that were not valid records.
    u64 garbled() const { return garbled_; }

private:
    void copy(u64 position, size_t size, void* out) const;

    // For a backward ring, `end` comes down as records are consumed.
    Ring ring_;
    // Backward only: where the records start, the oldest last.
    std::vector<u64> starts_;
    u64 garbled_ = 0;
};

// The record's size in words, or 0 if the size is invalid.
inline size_t words_of(const perf_event_header& header) {
    return header.size % sizeof(u64) == 0 ? header.size / sizeof(u64) : 0;
}

}  // namespace perfx::sample_read
