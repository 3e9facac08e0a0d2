// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/ring.hpp"

#include <algorithm>
#include <cstring>

namespace perfx::sample_read {

RingCursor::RingCursor(const Ring& ring) : ring_(ring) {
    if (!ring.backward)
        return;
    u64 position = ring.start;
    while (ring.end - position >= sizeof(perf_event_header)) {
        perf_event_header header;
        copy(position, sizeof(header), &header);
        if (words_of(header) == 0 || header.size > ring.end - position)
            break;
        starts_.push_back(position);
        position += header.size;
    }
    garbled_ = ring.end - position;
    ring_.end = position;
}

size_t RingCursor::peek(std::span<u64> out) const {
    if (!ring_.backward) {
        const size_t size = std::min<u64>(ring_.end - ring_.start, out.size_bytes());
        copy(ring_.start, size, out.data());
        return size / sizeof(u64);
    }
    size_t filled = 0;
    u64 end = ring_.end;
    for (auto start = starts_.rbegin(); start != starts_.rend(); end = *start++) {
        const size_t words = (end - *start) / sizeof(u64);
        if (words > out.size() - filled)
            break;
        copy(*start, end - *start, &out[filled]);
        filled += words;
    }
    return filled;
}

void RingCursor::consume(size_t words) {
    if (!ring_.backward) {
        ring_.start += words * sizeof(u64);
        return;
    }
    const u64 end = ring_.end - words * sizeof(u64);
    while (ring_.end != end) {
        ring_.end = starts_.back();
        starts_.pop_back();
    }
}

void RingCursor::abandon() {
    garbled_ += ring_.end - ring_.start;
    ring_.start = ring_.end;
    starts_.clear();
}

void RingCursor::copy(u64 position, size_t size, void* out) const {
    const auto* data = static_cast<const char*>(ring_.data);
    const size_t offset = position & (ring_.size - 1);
    const size_t first = std::min<u64>(size, ring_.size - offset);
    std::memcpy(out, data + offset, first);
    std::memcpy(static_cast<char*>(out) + first, data, size - first);
}

}  // namespace perfx::sample_read
