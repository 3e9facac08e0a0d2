// SPDX-License-Identifier: GPL-2.0
// The truth about each profiled instruction that software has read: what the chip does not record.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

#include "ev67/pipeline/activity.hpp"

namespace ev67 {

class SampleLog {
public:
    // Every instruction from the pick to the interrupt must be shown to fetched().
    bool awaits_interrupt() const { return open_ && !open_->interrupted_pc; }
    void picked(const Fetched& instruction);
    void fetched(const Fetched& instruction) {
        if (awaits_interrupt()) [[unlikely]]
            follow(instruction);
    }
    // The counters' interrupt comes before the instruction at `pc`, which is about to access
    // `address`; that is 0 if it is no access, or not known.
    void interrupted(uint64_t pc, uint64_t address);
    // Software has read PMPC. Each pick gives one row at most.
    void read(uint64_t pmpc);

    // CSV, in the order of the reads.
    static void write_header(std::ostream& out);
    void write_rows(std::ostream& out, unsigned cpu) const;

private:
    struct Row {
        uint64_t pc = 0;
        uint64_t address = 0;
        uint64_t latest_address = 0;
        uint64_t interrupted_pc = 0;
        uint64_t skid = 0;
        uint64_t pmpc = 0;
    };

    void follow(const Fetched& instruction);

    std::optional<Row> open_;
    std::vector<Row> rows_;
};

}  // namespace ev67
