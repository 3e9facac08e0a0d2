// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace perfx::dtl {

// Counts stolen times, in ticks, for percentiles in constant memory. Values below 128 are exact;
// above that, each doubling has 64 buckets.
template <typename Count>
class Histogram {
public:
    static constexpr double kMaxRelativeError = 1.0 / 128;

    // `ticks` is less than 2^33, being the sum of two 32-bit waits.
    void add(std::uint64_t ticks) {
        const unsigned shift = shift_for(ticks);
        counts_[(shift << kPrecision) + (ticks >> shift)]++;
    }

    template <typename Other>
    void add(const Histogram<Other>& other) {
        for (std::size_t i = 0; i < counts_.size(); i++)
            counts_[i] += other.counts()[i];
    }

    // Returns the middle of the bucket that holds the `rank`th smallest value, counting from 1.
    std::uint64_t value_at(std::uint64_t rank) const {
        std::size_t index = 0;
        for (std::uint64_t seen = counts_[0]; seen < rank && index + 1 < counts_.size();)
            seen += counts_[++index];
        const std::size_t shift = std::max<std::size_t>(index >> kPrecision, 1) - 1;
        return (std::uint64_t{index - (shift << kPrecision)} << shift) + ((1ULL << shift) >> 1);
    }

    const auto& counts() const { return counts_; }

private:
    static constexpr unsigned kPrecision = 6;
    static constexpr unsigned kMaxBits = 33;

    static unsigned shift_for(std::uint64_t ticks) {
        return std::bit_width(ticks | 1U << kPrecision) - 1 - kPrecision;
    }

    std::array<Count, (kMaxBits - kPrecision + 1) << kPrecision> counts_{};
};

}  // namespace perfx::dtl
