// SPDX-License-Identifier: GPL-2.0
// What a report counts, and of what time that is a share. The summary and the intervals both ask
// here, so that they agree to the tick.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "perfx/base/selection.hpp"
#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

struct Waits {
    std::uint64_t dispatches = 0;
    // These two are stolen: the partition's capacity was used up, or no physical processor was
    // free.
    std::uint64_t entitlement = 0;
    std::uint64_t processor = 0;
    // This is not stolen: the CPU had nothing to do, or was waiting for a page or a lock.
    std::uint64_t not_ready = 0;
    // The most that one dispatch waited, even if only a part of that is counted above.
    std::uint64_t max_stolen = 0;

    std::uint64_t stolen() const { return entitlement + processor; }
    void add(const Waits& other) {
        dispatches += other.dispatches;
        entitlement += other.entitlement;
        processor += other.processor;
        not_ready += other.not_ready;
        max_stolen = std::max(max_stolen, other.max_stolen);
    }
};

inline Waits waits_of(Entry entry) {
    return {1, entry.ready_to_enqueue(), entry.enqueue_to_dispatch(), entry.waiting_to_ready(),
            entry.stolen()};
}

// The ranges of --time. A wait is the ticks up to its end, and counts as far as it lies in them.
// A dispatch is a moment, and counts at either end of a range too.
class Windows {
public:
    explicit Windows(const SinkSetup& setup);

    bool cover_all() const { return cover_all_; }
    const std::vector<Interval>& ranges() const { return ranges_; }
    bool contain(std::uint64_t timebase) const;
    // The number of ticks from `begin` to `end` that lie in the ranges.
    std::uint64_t ticks_in(std::uint64_t begin, std::uint64_t end) const;
    // From the first to the last tick of `span` that lies in the ranges, if any does.
    std::optional<Interval> part_of(Interval span) const;
    // The part of an entry that lies in the ranges and from `begin` to just before `end`.
    Waits clip(Entry entry, std::uint64_t begin = 0, std::uint64_t end = UINT64_MAX) const;

private:
    // The ranges are in order, and disjoint.
    std::vector<Interval> ranges_;
    bool cover_all_;
};

// --comm and --pid.
class TaskFilter {
public:
    // Throws Error if a list is malformed.
    explicit TaskFilter(const perfx_dtl_view& view) : tasks_(view.pids, view.comms) {}

    bool takes_all() const { return tasks_.takes_all(); }
    // `stolen` is the part of the entry's stolen time that would count.
    bool takes(Resolver& resolver, Entry entry, const RunningTask& running_task,
               std::uint64_t stolen);
    // These tell of the entries that were left out only because their task is not known.
    std::uint64_t stolen_from_unknown() const { return stolen_from_unknown_; }
    std::string describe_unknown() const;

private:
    TaskSelection tasks_;
    std::uint64_t unknown_ = 0;
    std::uint64_t stolen_from_unknown_ = 0;
};

// The time for which the trace was on, as the recording best tells.
class TraceSpan {
public:
    explicit TraceSpan(const Recording& recording) : recording_(recording) {}

    void note(const Run& run) {
        if (run.cpu_index >= seen_.size() || !seen_[run.cpu_index]) [[unlikely]]
            note_first(run);
        last_dispatch_ = std::max(last_dispatch_, run[run.count - 1].timebase());
    }
    // It holds every dispatch and every stolen tick that was noted.
    std::optional<Interval> get() const;

private:
    void note_first(const Run& run);

    const Recording& recording_;
    std::vector<bool> seen_;
    std::uint64_t first_steal_ = UINT64_MAX;
    std::uint64_t first_wait_ = UINT64_MAX;
    std::uint64_t last_dispatch_ = 0;
};

// What a pass has to tell besides its output.
struct Remarks {
    std::string text;
};

// --threshold.
class Threshold {
public:
    Threshold(const SinkSetup& setup, Remarks& remarks);

    // `cpu_time` is the ticks of all CPUs together in `span`.
    void compare(std::uint64_t stolen, double cpu_time, Interval span);
    // An alert must not stay silent for lack of data. So this throws Error if there was no time to
    // compare, or if what is missing or what `filter` could not tell might exceed the threshold.
    void finish(const TaskFilter& filter);

private:
    const Recording& recording_;
    Remarks& remarks_;
    double percent_;
    bool* exceeded_;
    // The fewest ticks by which any span stayed below the threshold.
    std::optional<double> headroom_;
    double worst_ = 0;
    Interval worst_span_{0, 0};
};

// Formats a time as perf script prints it and as --time takes it.
std::string moment(const Clock& clock, std::uint64_t timebase);

}  // namespace perfx::dtl
