// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "perfx/vpa-dtl/decode/header.hpp"
#include "perfx/vpa-dtl/decode/ring.hpp"
#include "perfx/vpa-dtl/decode/scan.hpp"

namespace perfx::dtl {

// A range of timebases that includes both of its ends.
struct Interval {
    std::uint64_t first, last;

    bool contains(std::uint64_t timebase) const { return timebase >= first && timebase <= last; }
};

// The streams of a file, and what is needed to decode any of them.
struct Recording {
    // `source` must outlive the recording.
    Recording(const Source& source, const perfx_dtl_file& file);

    const Clock& clock() const { return clock_choice.clock; }
    // Whether an entry's time may be compared with another record's.
    bool shares_clock() const {
        return !other_clock && clock_choice.basis != ClockChoice::Basis::nothing;
    }
    // Returns the streams of `cpus`, which is as in perfx_dtl_request.
    std::vector<const Stream*> select(const bool* cpus) const;

    std::vector<Stream> streams;
    FileStatus file_status;
    perfx_dtl_recovery recovery;
    ClockChoice clock_choice;
    Ring ring;
    bool swapped;
    bool other_clock;
};

struct Span {
    Interval dispatches;
    // When the earliest stolen time began.
    std::uint64_t first_steal;
};

// Reads these streams to their ends. Returns nothing if they have no entry.
std::optional<Span> measure_span(const Recording& recording,
                                 std::span<const Stream* const> streams);

}  // namespace perfx::dtl
