// SPDX-License-Identifier: GPL-2.0
// What the summary keeps for each CPU. There may be thousands, so it is small.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "perfx/vpa-dtl/summary/histogram.hpp"
#include "perfx/vpa-dtl/summary/summary.hpp"

namespace perfx::dtl {

// An entry's two reasons as one number.
inline std::uint16_t reasons_of(Entry entry) {
    return entry.dispatch_reason() | entry.preempt_reason() << 8;
}

// Few of the 65536 pairs of reasons occur. The first that do get a row in each CPU's array.
class ReasonRows {
public:
    static constexpr std::uint8_t kNone = 255;

    ReasonRows() { rows_.fill(kNone); }

    std::uint8_t find(std::uint16_t reasons) const { return rows_[reasons]; }
    std::uint8_t find_or_add(std::uint16_t reasons) {
        if (rows_[reasons] == kNone && reasons_.size() < kMaxRows) {
            rows_[reasons] = reasons_.size();
            reasons_.push_back(reasons);
        }
        return rows_[reasons];
    }
    std::uint16_t reasons_in(std::size_t row) const { return reasons_[row]; }

private:
    static constexpr std::size_t kMaxRows = 48;

    std::array<std::uint8_t, 65536> rows_;
    std::vector<std::uint16_t> reasons_;
};

class ProcessorSet {
public:
    bool contains(std::uint16_t id) const {
        return id / 64U < words_.size() && (words_[id / 64] >> id % 64 & 1) != 0;
    }

    [[gnu::noinline]] void add(std::uint16_t id) {
        words_.resize(std::max<std::size_t>(words_.size(), id / 64 + 1));
        words_[id / 64] |= 1ULL << id % 64;
    }

    void add(const ProcessorSet& other) {
        words_.resize(std::max(words_.size(), other.words_.size()));
        for (std::size_t i = 0; i < other.words_.size(); i++)
            words_[i] |= other.words_[i];
    }

    std::vector<std::uint32_t> ids() const {
        std::vector<std::uint32_t> result;
        for (std::uint32_t id = 0; id < 64 * words_.size(); id++)
            if (contains(id))
                result.push_back(id);
        return result;
    }

private:
    std::vector<std::uint64_t> words_;
};

struct CpuTotals {
    std::vector<Waits> by_row;
    // The pairs of reasons that got no row.
    std::map<std::uint16_t, Waits> by_reasons;
    ProcessorSet processors;
    std::uint64_t moves = 0;
    std::uint64_t core_moves = 0;
    // The processor of the latest dispatch, selected or not.
    std::optional<std::uint16_t> processor;
    // The timebases of the first and last selected dispatches, or 0 if there was none.
    std::uint64_t first = 0, last = 0;
    Loss wraps, full_polls;
    Histogram<std::uint32_t> histogram;
};

// Adds CPUs up to a row of the summary: one CPU, those of a core, or all.
class FiguresBuilder {
public:
    FiguresBuilder(const ReasonRows& rows, unsigned threads_per_core)
        : rows_(rows), threads_per_core_(threads_per_core) {}

    void add(const CpuTotals& totals);
    Summary::Figures finish();

private:
    const ReasonRows& rows_;
    unsigned threads_per_core_;
    Summary::Figures figures_;
    Histogram<std::uint64_t> histogram_;
    ProcessorSet processors_;
};

// Estimates the entries lost in gaps of this total length. Each gap ends with a dispatch that was
// recorded, which is subtracted.
inline double entries_in(std::uint64_t ticks, double rate, std::uint64_t gaps) {
    return std::max(0.0, rate * static_cast<double>(ticks) - static_cast<double>(gaps));
}

}  // namespace perfx::dtl
