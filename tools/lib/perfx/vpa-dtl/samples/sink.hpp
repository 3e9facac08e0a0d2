// SPDX-License-Identifier: GPL-2.0
// What consumes the entries: perf's samples, a summary or a timeline.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

#include "perfx/vpa-dtl/decode/findings.hpp"
#include "perfx/vpa-dtl/samples/names.hpp"

namespace perfx::dtl {

// Consecutive entries of one CPU. A lane is the CPU's index among the selected streams.
struct Run {
    std::size_t lane;
    const std::uint8_t* bytes;
    std::size_t count;
    Witness witness;

    Entry operator[](std::size_t index) const { return Entry(bytes + index * slot_size); }
};

// A stretch in which a CPU's dispatches are, or may be, unrecorded. It comes before the entries
// around it or after them.
struct Gap {
    enum Cause { wrap, full_poll, damage };

    std::size_t lane;
    Cause cause;
    // The timebases of the dispatches on either side; equal if one of them is not known.
    std::uint64_t after, before;
    // When the waits of the later dispatch began.
    std::uint64_t until;
    // Dispatches per tick just after the gap, if that is a better guide than the average.
    double rate = 0;
};

class Sink {
public:
    virtual ~Sink() = default;
    // If not, entries are in order only within a CPU, which is much faster.
    virtual bool needs_time_order() const { return false; }
    virtual void take(const Run& run) = 0;
    virtual void take(const Gap& /*gap*/) {}
    virtual void finish(const Findings& /*findings*/) {}
};

// What a sink is made from. It may keep the references, except the one to `request`.
struct SinkSetup {
    const Recording& recording;
    const std::vector<const Stream*>& streams;
    Names& names;
    const vpa_dtl_request& request;

    // The request's intervals, in order. The whole of time if it has none.
    std::vector<Interval> intervals() const;
};

// Throws std::system_error.
void write_all(std::FILE* out, std::string_view text);

}  // namespace perfx::dtl
