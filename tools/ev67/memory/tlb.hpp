// SPDX-License-Identifier: GPL-2.0
// A translation buffer: 128 entries, fully associative, filled round-robin (HRM 2.1.1.3, 5.3.1).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "ev67/pipeline/activity.hpp"

namespace ev67 {

constexpr unsigned kPageShift = 13;

// The kernel's superpage maps memory directly, with no TB entry.
inline bool in_superpage(uint64_t address) { return address >> 41 == 0x7ffffe; }

inline bool in_kernel(uint64_t address) { return address >> 63; }
// The model's own TB miss flows are at physical addresses.
inline bool in_emulators_palcode(uint64_t pc) { return (pc & kPalMode) && in_superpage(pc); }

class Tlb {
public:
    Tlb() { flush(); }

    bool translates(uint64_t address) {
        const uint64_t page = address >> kPageShift;
        uint8_t& hint = hints_[page % hints_.size()];
        if (pages_[hint] == page || in_superpage(address))
            return true;
        const auto* found = std::find(pages_.begin(), pages_.end(), page);
        if (found == pages_.end())
            return false;
        hint = found - pages_.begin();
        return true;
    }

    void fill(uint64_t address) {
        const uint64_t page = address >> kPageShift;
        pages_[next_] = page;
        hints_[page % hints_.size()] = next_;
        next_ = (next_ + 1) % pages_.size();
    }

    void invalidate(uint64_t address) {
        std::replace(pages_.begin(), pages_.end(), address >> kPageShift, kEmpty);
    }
    void flush() { pages_.fill(kEmpty); }

private:
    static constexpr uint64_t kEmpty = ~uint64_t{0};

    std::array<uint64_t, 128> pages_{};
    std::array<uint8_t, 4096> hints_{};  // Where a page was last seen; only saves the search.
    uint8_t next_ = 0;
};

}  // namespace ev67
