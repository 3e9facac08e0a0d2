// SPDX-License-Identifier: GPL-2.0
// What loads and stores touched, and the sums of their samples.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "perfx/profileme/analysis/tally.hpp"

namespace perfx::profileme {

constexpr std::uint64_t kPageSize = 8192;

enum class DataKind : std::uint8_t { symbol, file, heap, stack, anonymous, kernel, unmapped };

// A variable, or a mapping as it was when a sample hit it.
struct DataRegion {
    DataKind kind = DataKind::unmapped;
    // Each is empty unless there is one.
    std::string symbol;
    std::string image;
    // 0 for a symbol, which is the same in every process, and for the kernel's memory.
    std::int32_t pid = 0;
    // A symbol's are offsets in its image. Both are 0 where no mapping is known.
    std::uint64_t start = 0;
    std::uint64_t end = 0;

    auto operator<=>(const DataRegion&) const = default;
};

// The sums of samples of accesses that were not killed. Tally explains them.
struct AccessTally {
    AccessTally() = default;
    AccessTally(const Tally& one, std::uint64_t address)
        : samples(1),
          caused(one.caused),
          long_waits(one.long_waits),
          dtb_misses(one.dtb_misses()),
          unaligned(one.trap(Trap::unaligned)),
          replays(one.replays()),
          lowest(address),
          highest(address) {}

    AccessTally& operator+=(const AccessTally& other) {
        samples += other.samples;
        caused += other.caused;
        long_waits += other.long_waits;
        dtb_misses += other.dtb_misses;
        unaligned += other.unaligned;
        replays += other.replays;
        lowest = std::min(lowest, other.lowest);
        highest = std::max(highest, other.highest);
        return *this;
    }

    std::uint64_t samples = 0;
    Sum caused;
    Sum long_waits;
    Sum dtb_misses;
    Sum unaligned;
    Sum replays;
    // The addresses that were seen.
    std::uint64_t lowest = UINT64_MAX;
    std::uint64_t highest = 0;
};

}  // namespace perfx::profileme
