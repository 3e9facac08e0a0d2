// SPDX-License-Identifier: GPL-2.0
// Cuts stolen time into intervals, and hands each to a view as soon as it is complete.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "perfx/vpa-dtl/samples/selection.hpp"

namespace perfx::dtl {

// What happened on a CPU, a core or all CPUs in one interval. Durations are in ticks.
struct Activity {
    // `not_ready` stays 0: an idle CPU tells of that only when it wakes.
    Waits waits;
    std::uint64_t preemptions = 0;
    // With --per-core, a move within a core is none.
    std::uint64_t moves = 0;
    // The part of the stolen time that belongs to intervals which had been shown already.
    std::uint64_t late = 0;
    // The gaps in the trace that begin in the interval, and whether any reaches into it.
    std::uint32_t gaps = 0;
    bool has_loss = false;
    // A full AUX ring has ended the trace.
    bool stopped = false;
    // That of the last dispatch, if there was one.
    std::optional<std::uint16_t> processor;

    void add(const Activity& other);
};

struct IntervalReport {
    struct Row {
        // The number of the CPU or the core.
        std::uint32_t number = 0;
        std::size_t cpu_count = 0;
        Activity activity;
    };

    // The stolen part of the row's time; 0 if there is no time.
    double share(const Row& row) const { return share(row, row.activity.waits.stolen()); }
    double share(const Row& row, std::uint64_t stolen) const {
        return cpu_time(row) > 0 ? static_cast<double>(stolen) / cpu_time(row) : 0;
    }
    double cpu_time(const Row& row) const {
        return static_cast<double>(ticks) * static_cast<double>(row.cpu_count);
    }

    // The span does not include its end. `ticks` is as much of it as --time selects.
    Interval span;
    std::uint64_t ticks;
    // The rows are in order.
    std::vector<Row> rows;
    Row total;
};

class IntervalView {
public:
    virtual ~IntervalView() = default;
    // This and wait() return false if the user wants no more.
    virtual bool show(const IntervalReport& report) = 0;
    // Whether there is a user at a terminal, whom wait() serves. See Sink::wait().
    virtual bool is_interactive() const { return false; }
    virtual bool wait(int /*fd*/, std::chrono::milliseconds /*limit*/) { return true; }
    virtual void finish() {}
};

// Without an interval in the request, the whole trace is one. Once the view or the request's count
// wants no more, the sink throws an Error with ECANCELED.
std::unique_ptr<Sink> make_interval_sink(const SinkSetup& setup, Remarks& remarks,
                                         std::unique_ptr<IntervalView> view);

}  // namespace perfx::dtl
