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
    static constexpr double max_relative_error = 1.0 / 128;

    // `ticks` is less than 2^33, being the sum of two 32-bit waits.
    void add(std::uint64_t ticks) {
        const unsigned shift = shift_for(ticks);
        counts_[(shift << precision) + (ticks >> shift)]++;
    }

    template <typename Other>
    void add(const Histogram<Other>& other) {
        for (std::size_t i = 0; i < counts_.size(); i++) {
            counts_[i] += other.counts()[i];
        }
    }

    // The `rank`th smallest value, counting from 1: the middle of its bucket.
    std::uint64_t value_at(std::uint64_t rank) const {
        std::size_t index = 0;
        for (std::uint64_t seen = counts_[0]; seen < rank && index + 1 < counts_.size();) {
            seen += counts_[++index];
        }
        const std::size_t shift = std::max<std::size_t>(index >> precision, 1) - 1;
        return (std::uint64_t{index - (shift << precision)} << shift) + ((1ULL << shift) >> 1);
    }

    const auto& counts() const { return counts_; }

private:
    static constexpr unsigned precision = 6;
    static constexpr unsigned max_bits = 33;

    static unsigned shift_for(std::uint64_t ticks) {
        return std::bit_width(ticks | 1U << precision) - 1 - precision;
    }

    std::array<Count, (max_bits - precision + 1) << precision> counts_{};
};

}  // namespace perfx::dtl
