// SPDX-License-Identifier: GPL-2.0
// Exact totals for each PC: what sampled estimates are checked against.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>

#include "ev67/pipeline/activity.hpp"
#include "ev67/pipeline/pc_map.hpp"

namespace ev67 {

class Truth {
public:
    // Instructions come in the order of their fetch. `retired` is where this one has left the
    // retire pointer.
    void add(const Fetched& instruction, Cycle retired);
    // The counters' interrupt is delivered before `pc`. Its handler is charged to no instruction.
    void counter_interrupt(uint64_t pc) { interrupted_pc_ = pc; }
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
        kSquaredRetireDelay,
        kChargedCycles,
        kHandlerCycles,
        kRefetchCycles,
        kDcacheMissCycles,
        kBcacheMissCycles,
        kColumns,
    };
    using Row = std::array<uint64_t, kColumns>;
    // The instruction that the cycles from now on are charged to.
    struct Trapped {
        uint64_t pc;
        uint64_t resume_pc;
    };
    struct Mispredicted {
        uint64_t pc;
        Cycle refetch;
    };

    static Column trap_column(Trap trap);
    void charge(const Fetched& instruction, Cycle retired, Row& row);
    void charge_to(uint64_t pc, Column column, Cycle cycles);

    PcMap<Row> rows_;
    std::optional<uint64_t> interrupted_pc_;
    std::optional<Trapped> trapped_;
    std::optional<Mispredicted> mispredicted_;
};

}  // namespace ev67
