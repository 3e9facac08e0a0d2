// SPDX-License-Identifier: GPL-2.0
// All the NVMe events of one perf command. Events of a drive share its snapshots, drives are read
// side by side, and no drive is waited for long.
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

using Say = std::function<void(Level, const std::string&)>;

struct Verdict {
    int error = 0;  // An errno. EOPNOTSUPP fails this event alone.
    std::string reason;
};

// How long drives are waited for.
struct Patience {
    // At the start and the end of a run, where a missed reading loses the whole count.
    Clock::duration at_edges = std::chrono::seconds(2);
    // While intervals are printed, never more than half of one; and when events are enabled.
    Clock::duration in_intervals = std::chrono::milliseconds(250);
};

class Session {
public:
    using Key = const void*;

    Session(std::shared_ptr<Host> host, Say say, Patience patience = {});

    Host& host() { return *host_; }
    // Looks for drives when first called.
    const std::vector<Controller>& controllers();
    // One reading for each want of each drive.
    std::map<unsigned, std::vector<Reading>> survey(
        const std::map<unsigned, std::vector<Want>>& wants);
    // Says each text once.
    void say_once(Level level, const std::string& text);

    void set_interval(Clock::duration interval) { interval_ = interval; }

    // Adds an event, or clears it for another run. It is disabled, and awaits open().
    void add(Key key, unsigned drive, const Spec& spec);
    // Returns whether the event was there.
    bool remove(Key key);
    bool empty() const { return events_.empty(); }

    // Takes a first reading for the events added. With `alone`, the command has no other events.
    void open(bool alone);
    // What open() decided; given once.
    std::optional<Verdict> take_verdict(Key key);

    // Enables every event, counting from the reading that open() took.
    void start();
    // Takes effect at settle(), so that events share the reading at the boundary.
    void set_enabled(Key key, bool enabled);
    void settle();
    // The run is over. Only sample() reads drives now, and only if no interval was being printed.
    void finish() { finished_ = true; }

    // Reads the logs of all enabled events, for an interval that may be the last. Returns how long
    // it waited.
    Clock::duration sample(bool last = false);
    Count total(Key key);
    Count summary(Key key);

private:
    struct Station;

    struct Member {
        Station* station;
        Spec spec;
        Counter counter;
        bool opening = true;
        bool usable = false;
        bool enabled = false;
        bool wanted = false;  // What `enabled` is to become.
        Clock::time_point enabled_at{};
        std::optional<Sample> first{};
        Failure failure{};  // Of the opening.
        std::optional<Verdict> verdict{};
    };

    struct Station {
        Station(const std::shared_ptr<Host>& host, const Controller& controller)
            : number(controller.number), name(controller.name()), poller(host, controller) {}

        unsigned number;
        std::string name;
        Poller poller;
        std::list<Member> members;
        bool in_trouble = false;  // The user has been told.
        bool still_busy = false;  // With an earlier interval's request.
        unsigned late_in_a_row = 0;
    };

    using Filter = bool (*)(const Member&);

    Station& station(unsigned drive);
    Member* find(Key key);
    // Asks for the logs of the members that pass the filter. Returns their stations.
    std::vector<Station*> request(Filter filter, bool unless_busy);
    void collect(Station& station, Filter filter, bool on_time, Clock::duration limit);
    void observe(Member& member, const Snapshot& snapshot);
    void take_first_reading(Station& station);
    void judge(Member& member, bool any_works, bool alone);
    Failure silence(const Station& station);
    void report(Station& station, const Failure& failure);

    std::shared_ptr<Host> host_;
    Say say_;
    Patience patience_;
    Clock::duration interval_{};
    bool opened_before_ = false;
    bool finished_ = false;
    std::optional<std::vector<Controller>> controllers_;
    std::map<unsigned, Station> stations_;
    std::unordered_map<Key, std::list<Member>::iterator> events_;
    std::set<std::string> said_;
};

}  // namespace perfx::nvme
