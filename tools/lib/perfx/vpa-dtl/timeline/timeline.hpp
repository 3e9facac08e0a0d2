// SPDX-License-Identifier: GPL-2.0
// The timeline shows what each virtual CPU was doing when. An entry describes the time since the
// previous dispatch: the CPU ran, stopped, became ready, regained entitlement, and got a physical
// processor.
#pragma once

#include <memory>
#include <vector>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

// The states are in the order in which the picture stacks them, from the bottom.
enum class State { processor, entitlement, blocked, running, idle, unknown };

struct StateStyle {
    const char* name;
    const char* category;
    const char* colour;
    // The nearest of the colours that Trace Event viewers know by name.
    const char* trace_colour;
};

// The colours stay apart for readers with any common kind of colour blindness.
constexpr StateStyle kStateStyles[] = {
    {"stolen: waiting for a processor", "stolen", "#b2182b", "terrible"},
    {"stolen: waiting for entitlement", "stolen", "#f4a030", "bad"},
    {"blocked (lock, page fault)", "blocked", "#54278f", "thread_state_uninterruptible"},
    {"running", "running", "#74add1", "thread_state_running"},
    {"idle", "idle", "#e8ecef", "thread_state_sleeping"},
    {"entries lost", "unknown", "#4d4d4d", "black"},
};
constexpr std::size_t kStateCount = std::size(kStateStyles);

inline const StateStyle& style_of(State state) {
    return kStateStyles[static_cast<std::size_t>(state)];
}
inline bool is_stolen(State state) {
    return state == State::processor || state == State::entitlement;
}

// A range of timebases in one state, without its `end`. The picture has a lane for each CPU.
struct Slice {
    std::size_t lane;
    State state;
    std::uint64_t begin, end;
};

// Cuts the time of each lane into slices, within the part of the recording that was asked for.
class Timeline : public Sink {
public:
    // Throws std::runtime_error if there is nothing to show.
    explicit Timeline(const SinkSetup& setup);

    void take(const Run& run) final;
    void take(const Gap& gap) final;

protected:
    // `cause` is the dispatch that ended the wait, and null for a running or unknown slice. Slices
    // do not overlap, except that a gap which is reported late lies over a running slice.
    virtual void draw(const Slice& slice, const Entry* cause, const RunningTask& running_task) = 0;

    const Clock& clock_;
    const std::vector<const Stream*>& streams_;
    Resolver& resolver_;
    const Interval window_;

private:
    struct Lane {
        std::uint64_t last_dispatch = 0;
        // The timebases of dispatches still to come that follow a gap, in order.
        std::vector<std::uint64_t> after_gaps;
    };

    void clip_and_draw(Slice slice, const Entry* cause = nullptr,
                       const RunningTask& running_task = {});

    std::vector<Lane> lanes_;
};

std::unique_ptr<Sink> make_svg_timeline(const SinkSetup& setup);
std::unique_ptr<Sink> make_json_timeline(const SinkSetup& setup);

}  // namespace perfx::dtl
