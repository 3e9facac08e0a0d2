// SPDX-License-Identifier: GPL-2.0
// Turns context switches into the times for which tasks ran. Time that the records do not
// account for gets no slice.
#pragma once

#include <functional>
#include <unordered_map>

#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

class TaskTracker {
public:
    TaskTracker(perfx_timeline_switches switches, std::function<void(const TaskSlice&)> draw)
        : switches_(switches), draw_(std::move(draw)) {}

    // The record's task was running.
    void see(const Record& record);
    void switch_to(const Record& record, const Task& next);
    void change(const Record& record, perfx_timeline_change change);
    void finish();

private:
    struct Slice {
        std::int32_t pid = -1, tid = -1;
        std::string name{};
        Range time = kNoTime;
    };

    struct LaneState {
        Lane lane;
        // `running` is valid only with `has_task`, and has no end yet.
        bool has_task = false;
        Slice running{};
        // The slice that the latest record ended. It is held back, since a loss may shorten it.
        Slice ended{};
        // The times of the lane's last two records, or 0 if it has had fewer.
        std::uint64_t previous = 0, latest = 0;
    };

    bool is_cpu_wide() const { return switches_ == PERFX_TIMELINE_SWITCHES_OF_CPUS; }
    LaneState& state_of(const Record& record);
    LaneState& advance(const Record& record);
    void set_time(LaneState& state, std::uint64_t time);
    void begin_slice(LaneState& state, const Task& task, std::uint64_t time);
    void end_slice(LaneState& state, std::uint64_t time);
    void draw_ended(LaneState& state);
    void lose_records(LaneState& state, const Record& record);

    perfx_timeline_switches switches_;
    std::function<void(const TaskSlice&)> draw_;
    std::unordered_map<std::uint64_t, LaneState> lanes_;
    // The CPU on which each thread last began to run.
    std::unordered_map<std::int32_t, std::int32_t> last_cpus_;
    // From the first sample or switch to the last.
    Range traced_ = kNoTime;
};

}  // namespace perfx::timeline
