// SPDX-License-Identifier: GPL-2.0
// Which 64-byte lines a cache holds. It stores no data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ev67 {

constexpr unsigned kLineShift = 6;
constexpr uint64_t kLineSize = 1 << kLineShift;

template <size_t Bytes, size_t Ways>
class Cache {
public:
    bool holds(uint64_t address) const {
        bool found = false;
        for (const uint64_t way : sets_[index(address)])
            found |= way == tag(address);
        return found;
    }

    // Returns whether the line was cached. A miss replaces the set's oldest line with it.
    bool access(uint64_t address) {
        if (holds(address))
            return true;
        auto& set = sets_[index(address)];
        for (size_t way = Ways - 1; way > 0; way--)
            set[way] = set[way - 1];
        set[0] = tag(address);
        return false;
    }

private:
    static constexpr size_t kSets = Bytes / kLineSize / Ways;
    static size_t index(uint64_t address) { return (address >> kLineShift) % kSets; }
    static uint64_t tag(uint64_t address) { return address | (kLineSize - 1); }  // Never 0.

    std::array<std::array<uint64_t, Ways>, kSets> sets_{};
};

using PrimaryCache = Cache<size_t{64} << 10, 2>;  // HRM 2.1.5
using Bcache = Cache<size_t{4} << 20, 1>;         // As on the first ES40.

}  // namespace ev67
