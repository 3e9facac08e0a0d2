// SPDX-License-Identifier: GPL-2.0
// Exact totals for each PC: what sampled estimates are checked against.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <unordered_map>

#include "activity.hpp"

namespace ev67 {

class Truth {
public:
    void add(const Fetched& instruction);
    void merge(const Truth& other);
    // CSV with a header line, in order of PC.
    void write(std::ostream& out) const;

private:
    enum Column : uint8_t {
        kFetched,
        kExecutions,
        kEarlyKills,
        kLateKills,
        kTaken,
        kMispredicts,
        kDtbMisses,
        kReplays,
        kUnaligned,
        kOtherTraps,
        kMapStalls,
        kIcacheFills,
        kRetireDelay,
        kCycles,
        kColumns,
    };
    static Column trap_column(Trap trap);

    std::unordered_map<uint64_t, std::array<uint64_t, kColumns>> rows_;
};

}  // namespace ev67
