// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/timeline/timeline.hpp"

#include <algorithm>
#include <stdexcept>

#include "perfx/timeline/model/timeline.hpp"

namespace perfx::dtl {
namespace {

using timeline::State;
using timeline::Timeline;

class EntryDispatch final : public timeline::Dispatch {
public:
    EntryDispatch(const Clock& clock, Resolver& resolver, Entry entry, const RunningTask& running)
        : clock_(clock), resolver_(resolver), entry_(entry), running_(running) {}

    std::uint64_t stolen() const override { return clock_.to_ns(entry_.stolen()); }

    timeline::Task task() const override {
        const TaskName& task =
            resolver_.tasks()[resolver_.task_index(resolver_.task_of(entry_, running_))];
        return {task.pid, task.tid, task.known() ? std::string_view(task.comm) : "[unknown]"};
    }

    Details details() const override {
        const Location& place = resolver_.locate(resolver_.task_of(entry_, running_), entry_);
        return {clock_.time_of(entry_.timebase()), resolver_.describe(place, entry_.srr0()),
                preempt_reason_name(entry_.preempt_reason()),
                dispatch_reason_name(entry_.dispatch_reason()), entry_.processor_id()};
    }

private:
    const Clock& clock_;
    Resolver& resolver_;
    Entry entry_;
    const RunningTask& running_;
};

class TimelineSink : public Sink {
public:
    // Only the timebases of `window` are drawn.
    TimelineSink(const SinkSetup& setup, Interval window, Timeline& target)
        : clock_(setup.recording.clock()),
          resolver_(setup.resolver),
          window_(window),
          timeline_(target) {
        std::vector<std::uint32_t> cpus;
        for (const Stream* stream : setup.streams) {
            cpus.push_back(stream->cpu);
            lanes_.push_back({stream->cpu});
        }
        std::string remark = describe_partial_log(setup.request.event_config);
        // Between the dispatches of a partial log, the CPU may have stopped for other reasons.
        between_waits_ = remark.empty() ? State::running : State::unlogged;
        timeline_.add_dispatch_trace({std::move(cpus),
                                      {clock_.time_of(window.first), clock_.time_of(window.last)},
                                      std::move(remark)});
    }

    void take(const Run& run) override {
        for (std::size_t i = 0; i < run.count; i++)
            take(lanes_[run.cpu_index], run[i], run.running_task);
    }

    void take(const Gap& gap) override {
        Lane& lane = lanes_[gap.cpu_index];
        if (gap.before <= lane.last_dispatch) {
            draw(lane, State::lost, gap.after, gap.until);
        } else if (gap.after != gap.before) {
            lane.after_gaps.insert(
                std::upper_bound(lane.after_gaps.begin(), lane.after_gaps.end(), gap.before),
                gap.before);
        }
    }

private:
    struct Lane {
        std::uint32_t cpu;
        std::uint64_t last_dispatch = 0;
        // The timebases of dispatches still to come that follow a gap, in order.
        std::vector<std::uint64_t> after_gaps{};
    };

    void take(Lane& lane, Entry entry, const RunningTask& running_task) {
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
        if (lane.last_dispatch != 0)
            draw(lane, after_gap ? State::lost : between_waits_, lane.last_dispatch, stopped);
        const EntryDispatch cause(clock_, resolver_, entry, running_task);
        draw(lane, entry.preempt_reason() == kPreemptCede ? State::idle : State::blocked, stopped,
             ready, &cause);
        draw(lane, State::entitlement, ready, queued, &cause);
        draw(lane, State::processor, queued, now, &cause);
        lane.last_dispatch = now;
    }

    void draw(const Lane& lane, State state, std::uint64_t begin, std::uint64_t end,
              const timeline::Dispatch* cause = nullptr) {
        begin = std::max(begin, window_.first);
        end = std::min(end, window_.last);
        if (begin < end)
            timeline_.add_state(
                {lane.cpu, state, {clock_.time_of(begin), clock_.time_of(end)}, cause});
    }

    const Clock& clock_;
    Resolver& resolver_;
    Interval window_;
    Timeline& timeline_;
    State between_waits_;
    std::vector<Lane> lanes_;
};

// The part of the trace that the request asks for, unless that is empty.
std::optional<Interval> choose_window(const SinkSetup& setup) {
    const std::vector<Interval> intervals = setup.intervals();
    if (intervals.size() > 1)
        throw std::runtime_error("a timeline shows one range of time, not several");
    const std::optional<Span> span = measure_span(setup.recording, setup.streams);
    if (!span)
        return std::nullopt;
    // A partial log's summary may have a longer span, from records that have not been read yet.
    const Interval polled = setup.recording.polled_span().value_or(span->dispatches);
    const Interval window{
        std::max(std::min(polled.first, span->first_steal), intervals[0].first),
        std::min(std::max(polled.last, span->dispatches.last), intervals[0].last)};
    return window.first < window.last ? std::optional(window) : std::nullopt;
}

class OwnTimeline final : public TimelineSink {
public:
    OwnTimeline(const SinkSetup& setup, Interval window, std::unique_ptr<Timeline> own)
        : TimelineSink(setup, window, *own), own_(std::move(own)) {
        own_->start(timeline::kAllTime, PERFX_TIMELINE_SWITCHES_NONE);
    }

    void finish(const Diagnostics& /*diagnostics*/) override {
        own_->finish();
        std::fputs(own_->note().c_str(), stderr);
    }

private:
    std::unique_ptr<Timeline> own_;
};

std::unique_ptr<Sink> make_own_timeline(const SinkSetup& setup, perfx_timeline_format format) {
    const std::optional<Interval> window = choose_window(setup);
    if (!window)
        throw std::runtime_error(
            "there is nothing to draw: no dispatches on these CPUs at these times");
    const perfx_timeline_request request{format,  setup.request.out, setup.request.width,
                                         nullptr, nullptr,           nullptr};
    return std::make_unique<OwnTimeline>(
        setup, *window, std::make_unique<Timeline>(request, Timeline::Content::dispatches_only));
}

class IgnoringSink final : public Sink {
public:
    using Sink::take;
    void take(const Run& /*run*/) override {}
};

}  // namespace

std::unique_ptr<Sink> make_svg_timeline(const SinkSetup& setup) {
    return make_own_timeline(setup, PERFX_TIMELINE_SVG);
}

std::unique_ptr<Sink> make_json_timeline(const SinkSetup& setup) {
    return make_own_timeline(setup, PERFX_TIMELINE_JSON);
}

std::unique_ptr<Sink> join_timeline(const SinkSetup& setup) {
    const std::optional<Interval> window = choose_window(setup);
    if (window && setup.recording.shares_clock())
        return std::make_unique<TimelineSink>(setup, *window, *setup.request.timeline);
    if (window) {
        setup.request.timeline->add_note(
            "Stolen time is left out, since it is not on the clock of the other records. "
            "perf dtl timeline draws it alone.");
    }
    return std::make_unique<IgnoringSink>();
}

}  // namespace perfx::dtl
