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
    static constexpr std::uint64_t min_size = 4096;
    // For streams that never wrap.
    static constexpr std::uint64_t endless = 1ULL << 60;

    std::uint64_t size = endless;

    std::uint64_t lap_begin(std::uint64_t offset) const { return offset & ~(size - 1); }
    std::uint64_t lap_end(std::uint64_t offset) const { return lap_begin(offset) + size; }
    std::uint64_t pad_begin(std::uint64_t offset) const {
        return lap_begin(offset) + (size - 32) / slot_size * slot_size;
    }
    // The first slot that begins at `offset` or after it.
    std::uint64_t slot_from(std::uint64_t offset) const {
        const std::uint64_t slot =
            offset + (slot_size - (offset - lap_begin(offset)) % slot_size) % slot_size;
        return slot < pad_begin(offset) ? slot : lap_end(offset);
    }
};

// The file does not hold the ring's size. This finds the one that puts the most timebases in order
// at a few telling places, so a damaged pad or zeros that look like one do not mislead it.
Ring infer_ring(std::span<const Stream> streams, const Clock& clock);

}  // namespace perfx::dtl
