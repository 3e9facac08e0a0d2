// SPDX-License-Identifier: GPL-2.0
// A session's readings for perf record. While the kernel's ring buffers fill, perf must not wait
// for a drive: it polls a descriptor, which becomes readable when a reading is due or has come.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "perfx/nvme/counting/session.hpp"

namespace perfx::nvme {

struct Recorded {
    Session::Key key;
    Clock::time_point time;
    // In the event's unit: a gauge's level, or a counter's change since its previous reading.
    // A counter's first reading, and its first after a pause, is 0.
    uint64_t value;
};

class Recorder {
public:
    // Throws Error.
    explicit Recorder(Session& session);

    int descriptor() const;

    // The event must be in the session.
    void add(Session::Key key, Clock::duration interval);
    void remove(Session::Key key);

    // Enables every event, with the reading of Session::open() as its first.
    void start();
    // An event gets a reading as soon as it is enabled, and another when it is disabled.
    void set_enabled(Session::Key key, bool enabled);
    // Gives each enabled event's last reading again, as the first of a new file.
    void repeat();

    // Asks for the readings that are due, and returns those that have come. None is older than the
    // previous call, because perf's readers sort only within two rounds of records.
    std::vector<Recorded> take();
    // Disables all events, and waits for their last readings.
    std::vector<Recorded> finish();

private:
    class Alarm;

    struct Tracked {
        Session::Key key;
        Session::EventState* event;
        Clock::duration interval;
        Clock::time_point due{};
        bool asked = false;  // The drive's current request is for this event too.
        bool asked_for_last = false;
        bool has_baseline = false;
        Count total{};
        std::optional<Recorded> last{};
    };

    void enable(Tracked& tracked, bool enabled);
    void collect(Session::DriveState& drive);
    void observe(Tracked& tracked, const Snapshot& snapshot);
    void record(Tracked& tracked, Clock::time_point time, uint64_t count);
    void ask(Session::DriveState& drive, Clock::time_point now);
    // Collects from each drive that is idle, and asks it again.
    void serve_drives();

    Session& session_;
    std::shared_ptr<Alarm> alarm_;  // A drive's thread may outlive this object.
    std::map<Session::DriveState*, std::list<Tracked>> drives_;
    std::vector<Recorded> ready_;
    Clock::time_point next_due_ = Clock::time_point::max();
    Clock::time_point taken_{};
};

}  // namespace perfx::nvme
