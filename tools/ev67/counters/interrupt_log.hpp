// SPDX-License-Identifier: GPL-2.0
// What a processor's counter interrupts cost, and how often each awkward timing came about.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>

namespace ev67 {

class InterruptLog {
public:
    enum Circumstance : uint8_t {
        kAtEntry,
        kWhileDisabled,
        kAcrossStop,
        kAcrossReload,
        kAcrossModeSwitch,
        kAcrossTaskSwitch,
        kCircumstances,
    };

    // Records a circumstance of the next interrupt that is taken.
    void note(Circumstance circumstance) { noted_ |= 1U << circumstance; }

    // `retired` is the processor's total so far.
    void taken(uint64_t pc, uint64_t retired);
    void left_palcode(uint64_t pc, uint64_t retired);
    // A call of wrperfmon has waited for the pipeline.
    void drained() { all_drains_++; }
    // What follows is not the handler's work, so this interrupt is not measured.
    void handler_left() { handler_.reset(); }
    bool in_handler() const { return handler_.has_value(); }

    // These write the totals as CSV.
    static void write_header(std::ostream& out);
    void write_row(std::ostream& out, unsigned cpu) const;

private:
    struct Handler {
        uint64_t return_pc;
        uint64_t retired_before;
        uint64_t drains_before;
        bool entered = false;
    };

    std::optional<Handler> handler_;
    unsigned noted_ = 0;
    uint64_t interrupts_ = 0;
    uint64_t measured_ = 0;
    uint64_t instructions_ = 0;
    uint64_t drains_ = 0;
    uint64_t all_drains_ = 0;
    std::array<uint64_t, kCircumstances> circumstances_{};
};

}  // namespace ev67
