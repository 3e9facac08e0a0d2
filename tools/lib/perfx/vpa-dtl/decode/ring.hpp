// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <span>

#include "perfx/vpa-dtl/decode/clock.hpp"
#include "perfx/vpa-dtl/decode/entry.hpp"
#include "perfx/vpa-dtl/decode/stream.hpp"

namespace perfx::dtl {

// Where the slots of a stream are. The AUX ring's size is a power of two, and so no multiple of a
// slot's: the driver ends each lap with a pad of 32 or 64 bytes, and starts the next one afresh.
struct Ring {
    static constexpr std::uint64_t kMinSize = 4096;
    // This size stands for a ring that never wraps.
    static constexpr std::uint64_t kEndless = 1ULL << 60;

    std::uint64_t size = kEndless;

    std::uint64_t lap_begin(std::uint64_t offset) const { return offset & ~(size - 1); }
    std::uint64_t lap_end(std::uint64_t offset) const { return lap_begin(offset) + size; }
    std::uint64_t pad_begin(std::uint64_t offset) const {
        return lap_begin(offset) + (size - 32) / kSlotSize * kSlotSize;
    }
    // The first slot that begins at `offset` or after it.
    std::uint64_t slot_from(std::uint64_t offset) const {
        const std::uint64_t slot =
            offset + (kSlotSize - (offset - lap_begin(offset)) % kSlotSize) % kSlotSize;
        return slot < pad_begin(offset) ? slot : lap_end(offset);
    }
    // The last slot that ends at `offset` or before it. There must be one.
    std::uint64_t last_slot_before(std::uint64_t offset) const {
        if (offset - lap_begin(offset) < kSlotSize)
            return pad_begin(lap_begin(offset) - 1) - kSlotSize;
        const std::uint64_t whole = offset - (offset - lap_begin(offset)) % kSlotSize;
        return std::min(whole, pad_begin(offset)) - kSlotSize;
    }
};

// The file does not hold the ring's size. This finds the size that puts the most timebases in order
// around the possible wraps, so neither a damaged pad nor other zeros mislead it.
Ring infer_ring(std::span<const Stream> streams, const Clock& clock);

// Whether the stream has, from `offset` on, a hole or zeros where some ring's first pad would be.
bool shows_first_wrap(const Stream& stream, std::uint64_t offset);

}  // namespace perfx::dtl
