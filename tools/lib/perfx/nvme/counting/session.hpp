// SPDX-License-Identifier: GPL-2.0
// All the NVMe events of one perf command. Events of a drive share its snapshots, drives are read
// in parallel, and each wait for a drive has a timeout. nvme.h documents the order of the calls.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfx/nvme/counting/counter.hpp"
#include "perfx/nvme/counting/poller.hpp"

namespace perfx::nvme {

enum class Level : uint8_t {
    note,     // Explains a row that has no number.
    warning,  // Something went wrong.
};

using MessageHandler = std::function<void(Level, const std::string&)>;

struct OpenResult {
    int error = 0;  // An errno. EOPNOTSUPP fails this event alone.
    std::string reason;
};

// How long perf waits for a drive.
struct Timeouts {
    // At the start and the end of a run, where a missed reading loses the whole count.
    Clock::duration start_and_end = std::chrono::seconds(2);
    // In each interval, where half the interval is a second limit, and when events are enabled.
    // A drive that answers within this time gets no warning, however short the interval.
    Clock::duration interval = std::chrono::milliseconds(250);
    Clock::duration refresh = kRefreshPeriod;
};

class Session {
public:
    using Key = const void*;

    Session(std::shared_ptr<Host> host, MessageHandler print, Timeouts timeouts = {});

    Host& host() { return *host_; }
    // Looks for drives when first called.
    const std::vector<Controller>& controllers();
    // Reads pages outside a run. Returns a reading for each request to each drive.
    std::map<unsigned, std::vector<Reading>> probe(
        const std::map<unsigned, std::vector<PageRequest>>& requests);
    // Prints a message, unless the same text has been printed before.
    void print_once(Level level, const std::string& text);

    void set_interval(Clock::duration interval) { interval_ = interval; }

    // Adds an event, or clears it for another run. It is disabled, until it is opened and started.
    void add(Key key, unsigned drive, const Spec& spec);
    // Returns whether the event was there.
    bool remove(Key key);
    bool empty() const { return events_.empty(); }

    // Takes a first reading for the events added. `only_nvme`: the command has no other events.
    void open(bool only_nvme);
    // Returns the outcome of open() for an event, once.
    std::optional<OpenResult> take_open_result(Key key);

    // Enables every event, counting from the reading that open() took.
    void start();
    // Takes effect at apply_enabled(), so that events share the reading at the boundary.
    void set_enabled(Key key, bool enabled);
    void apply_enabled();
    // The run is over. Only sample() reads drives now, and only if no interval was being printed.
    void finish() { finished_ = true; }

    // Reads the logs of all enabled events, for an interval that may be the last. Returns how long
    // it waited.
    Clock::duration sample(bool last = false);
    Count total(Key key);
    Count summary(Key key);

private:
    // It does without waiting what apply_enabled() and sample() do.
    friend class Recorder;

    struct DriveState;

    struct EventState {
        DriveState* drive;
        Spec spec;
        Counter counter;
        bool opening = true;
        bool usable = false;
        bool enabled = false;
        bool wanted = false;  // What `enabled` is to become.
        Clock::time_point enabled_at{};
        std::optional<Sample> first{};
        Failure failure{};  // Why the first reading failed.
        std::optional<OpenResult> open_result{};
    };

    // A drive can have two of these. The kernel's counters have their own, so that they go on
    // while the drive hangs.
    struct DriveState {
        DriveState(const std::shared_ptr<Host>& host, const Controller& identity,
                   Clock::duration refresh)
            : controller(identity), name(identity.name()), poller(host, identity, refresh) {}

        Controller controller;
        std::string name;
        Poller poller;
        std::list<EventState> events;
        bool warned = false;      // The current outage has had its warning.
        bool still_busy = false;  // An earlier interval's request is still running.
        unsigned late_in_a_row = 0;
        Clock::time_point busy_since{};
    };

    using Filter = bool (*)(const EventState&);

    DriveState& drive_state(unsigned drive, bool from_kernel);
    EventState* find(Key key);
    // Requests the logs of the events that pass the filter. Returns their drives.
    std::vector<DriveState*> request(Filter filter, bool unless_busy, Clock::duration patience);
    // How long a reading of these events may be held back by a log's rate limit.
    Clock::duration longest_hold(Filter filter) const;
    void collect(DriveState& state, Filter filter, bool on_time, Clock::duration limit);
    void observe(EventState& entry, const Snapshot& snapshot);
    void take_first_reading(DriveState& state);
    void set_open_result(EventState& entry, bool any_works, bool only_nvme);
    Failure timeout_failure(const DriveState& state);
    void warn_unavailable(DriveState& state, const Failure& failure);

    std::shared_ptr<Host> host_;
    MessageHandler print_;
    Timeouts timeouts_;
    Clock::duration interval_{};
    bool opened_before_ = false;
    bool finished_ = false;
    std::optional<std::vector<Controller>> controllers_;
    std::map<std::pair<unsigned, bool>, DriveState> drives_;
    std::unordered_map<Key, std::list<EventState>::iterator> events_;
    std::set<std::string> printed_;
};

}  // namespace perfx::nvme
