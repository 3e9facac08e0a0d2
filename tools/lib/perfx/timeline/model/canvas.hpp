// SPDX-License-Identifier: GPL-2.0
// What a timeline consists of, and the interface of the formats that draw it. Times are in ns.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/timeline/timeline.h"

namespace perfx::timeline {

constexpr std::uint64_t kNsPerSecond = 1'000'000'000;

// The time from `begin` to `end`. An instant at either end is inside it.
struct Range {
    std::uint64_t begin, end;

    std::uint64_t length() const { return end > begin ? end - begin : 0; }
    bool contains(std::uint64_t time) const { return time >= begin && time <= end; }
    Range within(Range other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
    Range joined(Range other) const {
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }
};
constexpr Range kAllTime{0, UINT64_MAX};
constexpr Range kNoTime{UINT64_MAX, 0};

// An id is -1 if it is not known. The name is valid only during the call that passes it.
struct Task {
    std::int32_t pid = -1, tid = -1;
    std::string_view name;

    bool is_idle() const { return tid == 0; }
};

// A row of the timeline is a CPU, or a thread if the recording does not name CPUs.
struct Lane {
    bool is_thread;
    std::int32_t id;

    auto operator<=>(const Lane&) const = default;
    std::uint64_t key() const {
        return std::uint64_t{is_thread} << 32 | static_cast<std::uint32_t>(id);
    }
};

struct Record {
    std::uint64_t time;
    // -1 if it was not recorded.
    std::int32_t cpu;
    Task task;

    Lane lane() const { return cpu >= 0 ? Lane{false, cpu} : Lane{true, task.tid}; }
};

// A time for which a task ran. Without a task, the lane's records were lost.
struct TaskSlice {
    Lane lane;
    Range time;
    std::optional<Task> task;
};

// What the hypervisor did with a virtual CPU, in the order in which a picture stacks the states.
enum class State { processor, entitlement, blocked, running, unlogged, idle, lost };

struct StateStyle {
    const char* name;
    const char* category;
    const char* colour;
    // Perfetto takes a slice's colour from a hash of its name. These names make stolen time deep
    // red, and running and idle time pale.
    const char* trace_name;
    // The nearest of the colours that chrome://tracing knows by name.
    const char* trace_colour;
};

// The colours stay apart for readers with any common kind of colour blindness.
constexpr StateStyle kStateStyles[] = {
    {"stolen: waiting for a processor", "stolen", "#b2182b",
     "stolen: waiting for a processor (pool crowded)", "terrible"},
    {"stolen: waiting for entitlement", "stolen", "#f4a030",
     "stolen: waiting for entitlement (capacity spent)", "bad"},
    {"blocked (lock, page fault)", "blocked", "#54278f", "blocked, page fault or lock",
     "thread_state_uninterruptible"},
    {"running", "running", "#74add1", "running", "thread_state_running"},
    {"unlogged", "unlogged", "#c5d5c5", "unlogged, not known", "grey"},
    {"idle", "idle", "#e8ecef", "idle; waiting for work", "thread_state_sleeping"},
    {"entries lost", "unknown", "#4d4d4d", "entries lost", "black"},
};
constexpr std::size_t kStateCount = std::size(kStateStyles);

inline const StateStyle& style_of(State state) {
    return kStateStyles[static_cast<std::size_t>(state)];
}
inline bool is_stolen(State state) {
    return state == State::processor || state == State::entitlement;
}

// The dispatch that ended a wait. Its task and details are looked up only if they are asked for.
class Dispatch {
public:
    struct Details {
        std::uint64_t time;
        std::string symbol;
        std::string_view preempt_reason, dispatch_reason;
        unsigned processor_id;
    };

    virtual std::uint64_t stolen() const = 0;
    virtual Task task() const = 0;
    virtual Details details() const = 0;

protected:
    ~Dispatch() = default;
};

// A CPU's slices do not overlap, except that a loss which is reported late lies over other time.
struct StateSlice {
    std::uint32_t cpu;
    State state;
    Range time;
    // Null unless the slice is a wait.
    const Dispatch* cause = nullptr;
};

struct Field {
    std::string name;
    perfx_timeline_field layout;
};

struct Event {
    // Events are numbered from 0.
    std::size_t index;
    std::string name, unit;
    double scale;
    bool is_gauge, is_tracepoint, swapped;
    std::vector<Field> fields;
};

// A sample, or a hit of a tracepoint.
struct Instant {
    const Event& event;
    const Record& record;
    const perfx_timeline_sample& details;
};

// The values of an event for one device, CPU or thread.
struct Counter {
    // Counters are numbered from 0.
    std::size_t index;
    const Event* event;
    std::string name;
};

// A counter has one value for a time: a gauge its level, and any other its change per second.
struct Step {
    const Counter& counter;
    // If it is empty, a change took an unknown time and has no rate.
    Range time;
    double value;
    // The change in this time. If the step was cut at the window's edge, this is an estimate.
    double change = 0;
    bool was_cut = false;
};

struct DispatchTrace {
    // In order. There are none if the recording has no such trace.
    std::vector<std::uint32_t> cpus;
    // The time that the trace covers, which shares are of.
    Range span = kNoTime;
    // A sentence about the kinds of dispatch that were not logged, if there are any.
    std::string remark;
};

struct CanvasSetup {
    std::FILE* out;
    int width;
    Range window;
    perfx_timeline_switches switches;
    // Nothing but a dispatch trace will be drawn.
    bool dispatches_only;
    DispatchTrace dispatch_trace;
};

// All that a canvas gets lies within its window. It writes nothing until something is drawn.
class Canvas {
public:
    virtual ~Canvas() = default;
    virtual void draw(const StateSlice& slice) = 0;
    virtual void draw(const TaskSlice& slice) = 0;
    virtual void draw(const Instant& instant) = 0;
    virtual void draw(const Step& step) = 0;
    // Returns lines that the user should read, if there are any.
    virtual std::string finish() = 0;
};

std::unique_ptr<Canvas> make_json_canvas(const CanvasSetup& setup);
std::unique_ptr<Canvas> make_svg_canvas(const CanvasSetup& setup);

}  // namespace perfx::timeline
