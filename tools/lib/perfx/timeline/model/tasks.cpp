// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/model/tasks.hpp"

#include <utility>

namespace perfx::timeline {

TaskTracker::LaneState& TaskTracker::state_of(const Record& record) {
    const Lane lane = record.lane();
    const auto found = lanes_.find(lane.key());
    return found != lanes_.end() ? found->second
                                 : lanes_.emplace(lane.key(), LaneState{lane}).first->second;
}

// Takes the record's task as the lane's, unless the lane has one.
TaskTracker::LaneState& TaskTracker::advance(const Record& record) {
    LaneState& state = state_of(record);
    traced_ = traced_.joined({record.time, record.time});
    // A CPU's first task has run since tracing began, unless it came from another CPU. That is
    // usual: perf record moves to each CPU in turn to enable its events.
    const bool from_the_start = state.latest == 0 && is_cpu_wide() &&
                                (record.task.is_idle() || !last_cpus_.contains(record.task.tid));
    set_time(state, record.time);
    if (!state.has_task)
        begin_slice(state, record.task, from_the_start ? traced_.begin : state.latest);
    return state;
}

// A record that is out of order must not make slices overlap.
void TaskTracker::set_time(LaneState& state, std::uint64_t time) {
    if (time > state.latest) {
        draw_ended(state);
        state.previous = std::exchange(state.latest, time);
    }
}

void TaskTracker::begin_slice(LaneState& state, const Task& task, std::uint64_t time) {
    state.has_task = true;
    state.running.pid = task.pid;
    state.running.tid = task.tid;
    state.running.name = task.name;
    state.running.time.begin = time;
    if (is_cpu_wide())
        last_cpus_[task.tid] = state.lane.id;
}

void TaskTracker::end_slice(LaneState& state, std::uint64_t time) {
    if (std::exchange(state.has_task, false) && time > state.running.time.begin) {
        draw_ended(state);
        state.running.time.end = time;
        std::swap(state.running, state.ended);
    }
}

void TaskTracker::draw_ended(LaneState& state) {
    const Slice& slice = state.ended;
    if (slice.time.length() != 0)
        draw_({state.lane, slice.time, Task{slice.pid, slice.tid, slice.name}});
    state.ended.time = kNoTime;
}

// The kernel reports a loss when the next record fits, and has already taken that record's time.
// So the record just before the report may be from after the loss.
void TaskTracker::lose_records(LaneState& state, const Record& record) {
    const bool is_named = record.cpu >= 0;
    const std::uint64_t last_sure = is_named || state.latest >= traced_.end
                                        ? std::max(state.previous, traced_.begin)
                                        : state.latest;
    state.ended.time.end = std::min(state.ended.time.end, last_sure);
    end_slice(state, last_sure);
    draw_ended(state);
    state.previous = state.latest = std::max(state.latest, record.time);
    if (is_named)
        draw_({state.lane, {last_sure, state.latest}, std::nullopt});
}

void TaskTracker::see(const Record& record) {
    if (switches_ != PERFX_TIMELINE_SWITCHES_NONE)
        advance(record);
}

void TaskTracker::switch_to(const Record& record, const Task& next) {
    LaneState& state = advance(record);
    // Each of the two tasks may report the switch.
    if (state.running.tid == next.tid && record.task.tid != next.tid)
        return;
    // A task that has exited has no id. If another task leaves than arrived, a switch is missing,
    // and nothing tells when it was.
    if (state.running.tid == record.task.tid || record.task.tid == -1 || state.running.tid == -1)
        end_slice(state, state.latest);
    begin_slice(state, next, state.latest);
}

void TaskTracker::change(const Record& record, perfx_timeline_change change) {
    if (switches_ == PERFX_TIMELINE_SWITCHES_NONE || change == PERFX_TIMELINE_FORK)
        return;
    if (change == PERFX_TIMELINE_LOST) {
        // Without a CPU, nothing tells whose records they were.
        for (auto& [key, state] : lanes_)
            if (record.cpu < 0 || state.lane == record.lane())
                lose_records(state, record);
        return;
    }

    // These records also come while the other events are disabled, so they begin no slice.
    if (is_cpu_wide() || change == PERFX_TIMELINE_RENAME) {
        LaneState& state = state_of(record);
        if (change != PERFX_TIMELINE_EXIT && state.has_task &&
            state.running.tid == record.task.tid) {
            set_time(state, record.time);
            end_slice(state, state.latest);
            begin_slice(state, record.task, state.latest);
        }
        return;
    }

    LaneState& state = advance(record);
    if (change != PERFX_TIMELINE_SWITCH_IN && state.running.tid == record.task.tid)
        end_slice(state, state.latest);
    state.has_task = false;
    if (change == PERFX_TIMELINE_SWITCH_IN || change == PERFX_TIMELINE_EXEC)
        begin_slice(state, record.task, state.latest);
}

void TaskTracker::finish() {
    for (auto& [key, state] : lanes_) {
        const bool to_the_end = is_cpu_wide() && (state.running.tid == 0 ||
                                                  last_cpus_[state.running.tid] == state.lane.id);
        end_slice(state, to_the_end ? traced_.end : state.latest);
        draw_ended(state);
    }
}

}  // namespace perfx::timeline
