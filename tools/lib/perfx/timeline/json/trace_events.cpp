// SPDX-License-Identifier: GPL-2.0
// The timeline in the Trace Event Format, which Perfetto and chrome://tracing open. Each group of
// tracks is a process of that format, and each track one of its threads or counters.
#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "perfx/timeline/json/fields.hpp"

namespace perfx::timeline {
namespace {

struct Group {
    // It is no CPU's number, since Perfetto moves a thread with its process's id to the top.
    std::uint32_t id;
    const char* name;
    // What a CPU's track is called, without the CPU's number.
    const char* track;
};
constexpr std::uint32_t kGroupStep = 10000;
constexpr Group kDispatches{kGroupStep, "Virtual CPUs", "CPU"};
constexpr Group kWaits{kGroupStep, "Hypervisor", "Waits of CPU"};
constexpr Group kTasks{2 * kGroupStep, "Tasks", "Tasks on CPU"};
constexpr Group kEvents{3 * kGroupStep, "Events", "Events on CPU"};
constexpr Group kCounters{4 * kGroupStep, "Counters", ""};

// Viewers read microseconds into doubles, which hold every nanosecond only for the first 50 days.
// After that, slices that touch would overlap. So later times lose whole millions of seconds,
// which keeps their last digits as they are in perf script. The margin is for what comes later and
// begins earlier.
std::uint64_t origin_for(std::uint64_t time) {
    constexpr std::uint64_t kUnit = 1'000'000 * kNsPerSecond;
    constexpr std::uint64_t kMargin = kUnit / 10;
    return time < 4 * kUnit ? 0 : (time - kMargin) / kUnit * kUnit;
}

class TraceEvents final : public Canvas {
public:
    explicit TraceEvents(const CanvasSetup& setup)
        : json_(setup.out), dispatches_only_(setup.dispatches_only), trace_(setup.dispatch_trace) {}

    void draw(const StateSlice& slice) override {
        // Beside other tracks, the time in which a CPU lacked nothing is left empty.
        if (!dispatches_only_ && (slice.state == State::running || slice.state == State::idle ||
                                  slice.state == State::unlogged))
            return;
        const StateStyle& style = style_of(slice.state);
        begin_slice(state_group(), {false, static_cast<std::int32_t>(slice.cpu)}, style.trace_name,
                    slice.time);
        json_.raw(R"(, "cat": ")").raw(style.category);
        json_.raw(R"(", "cname": ")").raw(style.trace_colour).raw("\"");
        if (slice.cause != nullptr) {
            begin_arguments(slice.cause->task());
            const Dispatch::Details details = slice.cause->details();
            json_.raw(R"(, "symbol": )").string(details.symbol);
            json_.raw(R"(, "preempt_reason": )").string(details.preempt_reason);
            json_.raw(R"(, "dispatch_reason": )").string(details.dispatch_reason);
            json_.raw(R"(, "processor_id": )").number(details.processor_id).raw("}");
        }
        json_.raw("}");
    }

    void draw(const TaskSlice& slice) override {
        if (!slice.task) {
            begin_slice(kTasks, slice.lane, "records lost", slice.time);
            json_.raw(R"(, "cat": "unknown"})");
        } else if (slice.task->is_idle()) {
            name_track(kTasks, slice.lane, slice.task->name, slice.time.begin);
        } else {
            begin_slice(kTasks, slice.lane, slice.task->name, slice.time);
            json_.raw(R"(, "cat": "task")");
            begin_arguments(*slice.task);
            json_.raw(R"(, "task_pid": )").number(slice.task->pid).raw("}}");
        }
    }

    // A sample is named after its function, so that Perfetto's sums by name make a profile.
    void draw(const Instant& instant) override {
        const auto& [event, record, details] = instant;
        name_track(kEvents, record.lane(), record.task.name, record.time);
        begin_event("i", kEvents, record.lane().id,
                    event.is_tracepoint         ? std::string_view(event.name)
                    : details.symbol != nullptr ? details.symbol
                                                : "[unknown]");
        write_time(record.time);
        json_.raw(event.is_tracepoint ? R"(, "s": "t", "cat": "tracepoint")"
                                      : R"(, "s": "t", "cat": "sample")");
        begin_arguments(record.task);
        if (event.is_tracepoint) {
            write_fields(json_, event,
                         {static_cast<const std::uint8_t*>(details.raw), details.raw_size});
        } else {
            json_.raw(R"(, "event": )").string(event.name);
            json_.raw(R"(, "period": )").number(details.period);
            json_.raw(R"(, "ip": )").hexadecimal(details.ip);
            if (details.object != nullptr)
                json_.raw(R"(, "object": )").string(details.object);
        }
        json_.raw("}}");
    }

    // A value stands until the next one, so a rate is set to 0 where no step follows.
    void draw(const Step& step) override {
        const bool is_gauge = step.counter.event->is_gauge;
        if (!is_gauge && step.time.length() == 0)
            return;
        name_group(kCounters, step.time.begin);
        CounterTrack& track = track_of(step.counter);
        if (track.has_rate && track.end != step.time.begin)
            write_value(track, track.end, 0);
        if (!is_gauge || track.end != step.time.begin)
            write_value(track, step.time.begin, step.value);
        track.has_rate = !is_gauge;
        // A gauge's level comes twice: when it is read, and then for the time that it stood.
        track.end = is_gauge ? step.time.begin : step.time.end;
    }

    std::string finish() override {
        begin_document(0);
        for (const std::uint32_t cpu : trace_.cpus)
            name_track(state_group(), {false, static_cast<std::int32_t>(cpu)}, "", 0);
        for (const CounterTrack& track : counters_)
            if (track.has_rate)
                write_value(track, track.end, 0);
        json_.raw("\n  ]\n}\n").flush();
        std::string note = trace_.remark.empty() ? "" : trace_.remark + "\n";
        if (*origin_ != 0) {
            note += fmt::format(
                "The trace's times are perf's less {} seconds, so that viewers keep "
                "them exact.\n",
                *origin_ / kNsPerSecond);
        }
        return note;
    }

private:
    struct CounterTrack {
        std::string name, unit;
        std::uint64_t end = 0;
        bool has_rate = false;
    };

    const Group& state_group() const { return dispatches_only_ ? kDispatches : kWaits; }

    // `time` is that of the first thing to be drawn.
    void begin_document(std::uint64_t time) {
        if (origin_)
            return;
        origin_ = origin_for(time);
        json_.raw("{\n  \"displayTimeUnit\": \"ns\",\n");
        if (*origin_ != 0) {
            json_.raw(R"(  "otherData": {"time_origin_seconds": )");
            json_.number(*origin_ / kNsPerSecond).raw("},\n");
        }
        json_.raw(R"(  "traceEvents": [)");
    }

    void begin_event(std::string_view phase, const Group& group, std::int32_t thread,
                     std::string_view name) {
        json_.raw(has_events_ ? ",\n    {\"ph\": \"" : "\n    {\"ph\": \"").raw(phase);
        json_.raw(R"(", "name": )").string(name).raw(R"(, "pid": )").number(group.id);
        json_.raw(R"(, "tid": )").number(thread < 0 ? INT32_MAX : thread);
        has_events_ = true;
    }

    void write_time(std::uint64_t time) {
        json_.raw(R"(, "ts": )").microseconds(std::max(time, *origin_) - *origin_);
    }

    void begin_slice(const Group& group, Lane lane, std::string_view name, Range time) {
        name_track(group, lane, name, time.begin);
        time = time.within({*origin_, UINT64_MAX});
        begin_event("X", group, lane.id, name);
        write_time(time.begin);
        json_.raw(R"(, "dur": )").microseconds(time.length());
    }

    void begin_arguments(const Task& task) {
        json_.raw(R"(, "args": {"task": )").string(task.name);
        json_.raw(R"(, "task_tid": )").number(task.tid);
    }

    // Perfetto reads these events in the order of their times, and gives a thread's name to the
    // latest thread with that id in any process. So each group has times of its own.
    JsonStream& begin_metadata(const char* kind, const Group& group, std::int32_t thread,
                               unsigned delay = 0) {
        begin_event("M", group, thread, kind);
        return json_.raw(R"(, "ts": )")
            .microseconds(2 * group.id / kGroupStep + delay)
            .raw(R"(, "args": {)");
    }

    void write_name(const char* kind, const Group& group, std::int32_t thread,
                    std::string_view name, unsigned delay = 0) {
        begin_metadata(kind, group, thread, delay).raw(R"("name": )").string(name).raw("}}");
    }

    void name_group(const Group& group, std::uint64_t time) {
        begin_document(time);
        if (named_groups_.insert(group.id).second)
            write_name("process_name", group, static_cast<std::int32_t>(group.id), group.name);
    }

    // A thread's track is named again whenever the thread is, as by an exec.
    void name_track(const Group& group, Lane lane, std::string_view task, std::uint64_t time) {
        const auto [track, is_new] =
            track_names_.try_emplace(std::uint64_t{group.id} << 33 | lane.key());
        if (!is_new && (!lane.is_thread || track->second == task))
            return;
        name_group(group, time);
        if (lane.is_thread) {
            write_name("thread_name", group, lane.id, track->second = task);
            return;
        }
        // Perfetto adds the thread's id, here the CPU's number, to the name, and takes the name
        // with the latest time. Other readers add nothing, and take the last in the file.
        write_name("thread_name", group, lane.id, group.track, 1);
        write_name("thread_name", group, lane.id, fmt::format("{} {}", group.track, lane.id));
        begin_metadata("thread_sort_index", group, lane.id);
        json_.raw(R"("sort_index": )").number(lane.id).raw("}}");
    }

    CounterTrack& track_of(const Counter& counter) {
        counters_.resize(std::max(counters_.size(), counter.index + 1));
        CounterTrack& track = counters_[counter.index];
        if (track.name.empty()) {
            const std::string& unit = counter.event->unit;
            track.name = counter.name;
            track.unit = counter.event->is_gauge ? (unit.empty() ? "value" : unit)
                                                 : (unit.empty() ? "per second" : unit + "/s");
        }
        return track;
    }

    // Viewers add the name of the one argument to the counter's.
    void write_value(const CounterTrack& track, std::uint64_t time, double value) {
        begin_event("C", kCounters, kCounters.id, track.name);
        write_time(time);
        json_.raw(R"(, "args": {)").string(track.unit).raw(": ").number(value).raw("}}");
    }

    JsonStream json_;
    bool dispatches_only_;
    DispatchTrace trace_;
    std::optional<std::uint64_t> origin_;
    bool has_events_ = false;
    std::unordered_set<std::uint32_t> named_groups_;
    std::unordered_map<std::uint64_t, std::string> track_names_;
    std::vector<CounterTrack> counters_;
};

}  // namespace

std::unique_ptr<Canvas> make_json_canvas(const CanvasSetup& setup) {
    return std::make_unique<TraceEvents>(setup);
}

}  // namespace perfx::timeline
