// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/timeline/timeline.hpp"

#include <algorithm>
#include <stdexcept>

namespace perfx::dtl {
namespace {

Interval choose_window(const SinkSetup& setup) {
    const std::vector<Interval> intervals = setup.intervals();
    if (intervals.size() > 1)
        throw std::runtime_error("a timeline shows one range of time, not several");
    const std::optional<Span> span = measure_span(setup.recording, setup.streams);
    if (span) {
        const Interval window{std::max(span->first_steal, intervals[0].first),
                              std::min(span->dispatches.last, intervals[0].last)};
        if (window.first < window.last)
            return window;
    }
    throw std::runtime_error(
        "there is nothing to draw: no dispatches on these CPUs at these times");
}

}  // namespace

Timeline::Timeline(const SinkSetup& setup)
    : clock_(setup.recording.clock()),
      streams_(setup.streams),
      resolver_(setup.resolver),
      window_(choose_window(setup)),
      lanes_(setup.streams.size()) {}

void Timeline::take(const Run& run) {
    Lane& lane = lanes_[run.cpu_index];
    for (std::size_t i = 0; i < run.count; i++) {
        const Entry entry = run[i];
        const std::uint64_t now = entry.timebase();
        // Waits that are longer than the time since the last dispatch lose their beginning.
        const auto ago = [&](std::uint64_t ticks) {
            return std::max(clock_.before(now, ticks), lane.last_dispatch);
        };
        const std::uint64_t stopped = ago(entry.waited());
        const std::uint64_t ready = ago(entry.stolen());
        const std::uint64_t queued = ago(entry.enqueue_to_dispatch());

        const auto passed = std::upper_bound(lane.after_gaps.begin(), lane.after_gaps.end(), now);
        const bool after_gap = passed != lane.after_gaps.begin();
        lane.after_gaps.erase(lane.after_gaps.begin(), passed);
        if (lane.last_dispatch != 0) {
            clip_and_draw({run.cpu_index, after_gap ? State::unknown : State::running,
                           lane.last_dispatch, stopped});
        }
        const State not_ready =
            entry.preempt_reason() == kPreemptCede ? State::idle : State::blocked;
        clip_and_draw({run.cpu_index, not_ready, stopped, ready}, &entry, run.running_task);
        clip_and_draw({run.cpu_index, State::entitlement, ready, queued}, &entry, run.running_task);
        clip_and_draw({run.cpu_index, State::processor, queued, now}, &entry, run.running_task);
        lane.last_dispatch = now;
    }
}

void Timeline::take(const Gap& gap) {
    Lane& lane = lanes_[gap.cpu_index];
    if (gap.before <= lane.last_dispatch) {
        clip_and_draw({gap.cpu_index, State::unknown, gap.after, gap.until});
    } else if (gap.after != gap.before) {
        lane.after_gaps.insert(
            std::upper_bound(lane.after_gaps.begin(), lane.after_gaps.end(), gap.before),
            gap.before);
    }
}

void Timeline::clip_and_draw(Slice slice, const Entry* cause, const RunningTask& running_task) {
    slice.begin = std::max(slice.begin, window_.first);
    slice.end = std::min(slice.end, window_.last);
    if (slice.begin < slice.end)
        draw(slice, cause, running_task);
}

}  // namespace perfx::dtl
