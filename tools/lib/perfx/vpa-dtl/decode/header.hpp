// SPDX-License-Identifier: GPL-2.0
// The header at the start of each stream, which ties the timebase to perf's clock.
#pragma once

#include <span>

#include "perfx/vpa-dtl/decode/clock.hpp"
#include "perfx/vpa-dtl/decode/stream.hpp"

namespace perfx::dtl {

// An entry has its timebase where the header has zeros.
bool is_header(const std::uint8_t* slot);

// Returns the header's fields, valid or not. They are in the recording kernel's byte order, which
// is the file's unless perf inject has rewritten the file on another kind of machine.
Clock parse_header(const std::uint8_t* slot, bool file_is_swapped);

struct ClockChoice {
    enum class Basis { headers, usual_frequency, nothing };

    Clock clock;
    Basis basis = Basis::headers;
    // The number of streams whose header is missing, invalid or different from the majority.
    std::size_t bad_headers = 0;
};

// The timebase is the same on all CPUs, so the most common header is used for every stream.
ClockChoice choose_clock(std::span<const Stream> streams, bool file_is_swapped);

}  // namespace perfx::dtl
