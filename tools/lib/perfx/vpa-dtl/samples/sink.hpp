// SPDX-License-Identifier: GPL-2.0
// A sink consumes the entries, and makes perf's samples, a summary or a timeline of them.
#pragma once

#include <chrono>
#include <cstdint>

#include "perfx/vpa-dtl/decode/diagnostics.hpp"
#include "perfx/vpa-dtl/samples/resolver.hpp"

namespace perfx::dtl {

// Consecutive entries of one CPU. `cpu_index` is the CPU's index among the selected streams.
struct Run {
    std::size_t cpu_index;
    const std::uint8_t* bytes;
    std::size_t count;
    RunningTask running_task;

    Entry operator[](std::size_t index) const { return Entry(bytes + index * kSlotSize); }
};

// A time in which a CPU's dispatches are, or may be, unrecorded. A sink may get a gap before or
// after the entries around it.
struct Gap {
    enum Cause { wrap, full_poll, damage };

    std::size_t cpu_index;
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
    // A sink that needs no time order gets entries in order only within a CPU, which is much
    // faster.
    virtual bool needs_time_order() const { return false; }
    virtual void take(const Run& run) = 0;
    virtual void take(const Gap& /*gap*/) {}
    virtual void finish(const Diagnostics& /*diagnostics*/) {}

    // Unless this is 0, the CPUs' entries come in turns of about as many ticks, with reach()
    // between.
    virtual std::uint64_t step() const { return 0; }
    // No entry that is still to come has stolen time before `timebase`. In a growing file, a CPU
    // that has been silent for a while is assumed to have none.
    virtual void reach(std::uint64_t /*timebase*/) {}
    // A sink that has a user to serve waits until `fd` can be read, or the time is up, and returns
    // true.
    virtual bool wait(int /*fd*/, std::chrono::milliseconds /*limit*/) { return false; }
};

// The arguments for making a sink. It may keep the references, except the one to `request`. While
// a file grows, `streams` gains the CPUs that are found later, at its end.
struct SinkSetup {
    const Recording& recording;
    const std::vector<const Stream*>& streams;
    Resolver& resolver;
    const perfx_dtl_request& request;

    // Returns the request's intervals in order, or one that covers all time if it has none.
    std::vector<Interval> intervals() const;
};

}  // namespace perfx::dtl
