// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/session.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "perfx/nvme/drive/page.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// A drive that has been late this often is slow rather than stuck. Its answers are then used an
// interval late, and not waited for.
constexpr unsigned kLateOften = 2;

const Reading* find_reading(const Snapshot& snapshot, const Source& source) {
    const auto found = std::ranges::find(snapshot.readings, source, &Reading::source);
    return found == snapshot.readings.end() ? nullptr : &*found;
}

bool serves(const Reading& reading, const Event& event) {
    return !reading.page.empty() && (reading.failure.fault == Fault::none || event.thermometer());
}

std::string name_of(const Event& event) {
    return event.name ? event.name : "config=" + hex(event.config());
}

void add_want(std::vector<Want>& wants, const Spec& spec) {
    auto want = std::ranges::find(wants, spec.source(), &Want::source);
    if (want == wants.end())
        want = wants.insert(want, Want{spec.source()});
    if (const auto thermometer = spec.event.thermometer())
        want->thermometers |= 1U << *thermometer;
}

}  // namespace

Session::Session(std::shared_ptr<Host> host, Say say, Patience patience)
    : host_(std::move(host)), say_(std::move(say)), patience_(patience) {}

const std::vector<Controller>& Session::controllers() {
    if (!controllers_)
        return controllers_.emplace(host_->controllers());
    return *controllers_;
}

Session::Station& Session::station(unsigned drive) {
    if (const auto known = stations_.find(drive); known != stations_.end())
        return known->second;
    const auto found = std::ranges::find(controllers(), drive, &Controller::number);
    Controller controller = found == controllers().end() ? Controller() : *found;
    controller.number = drive;
    host_->get_ready();
    return stations_.try_emplace(drive, host_, controller).first->second;
}

Session::Member* Session::find(Key key) {
    const auto found = events_.find(key);
    return found == events_.end() ? nullptr : &*found->second;
}

void Session::say_once(Level level, const std::string& text) {
    if (said_.insert(text).second)
        say_(level, text);
}

std::map<unsigned, std::vector<Reading>> Session::survey(
    const std::map<unsigned, std::vector<Want>>& wants) {
    for (const auto& [drive, of_drive] : wants)
        station(drive).poller.request(of_drive);
    const auto deadline = Clock::now() + patience_.at_edges;
    std::map<unsigned, std::vector<Reading>> readings;
    for (const auto& [drive, of_drive] : wants) {
        Station& asked = station(drive);
        const bool answered = asked.poller.wait_until(deadline);
        auto snapshots = asked.poller.take();
        if (answered && !snapshots.empty()) {
            readings[drive] = std::move(snapshots.back().readings);
            continue;
        }
        for (const Want& want : of_drive)
            readings[drive].push_back({want.source, silence(asked), {}});
    }
    return readings;
}

void Session::add(Key key, unsigned drive, const Spec& spec) {
    remove(key);
    Station& owner = station(drive);
    events_[key] = owner.members.insert(
        owner.members.end(), Member{&owner, spec, Counter(spec.is_gauge(), spec.event.scale)});
}

bool Session::remove(Key key) {
    const auto node = events_.extract(key);
    if (node)
        node.mapped()->station->members.erase(node.mapped());
    return !node.empty();
}

std::vector<Session::Station*> Session::request(Filter filter, bool unless_busy) {
    std::vector<Station*> asked;
    for (auto& [drive, each] : stations_) {
        std::vector<Want> wants;
        for (const Member& member : each.members) {
            if (filter(member))
                add_want(wants, member.spec);
        }
        if (wants.empty())
            continue;
        each.still_busy = unless_busy && each.poller.busy();
        if (!each.still_busy)
            each.poller.request(std::move(wants));
        asked.push_back(&each);
    }
    return asked;
}

void Session::open(bool alone) {
    finished_ = false;
    const auto asked = request([](const Member& member) { return member.opening; }, false);
    const auto deadline = Clock::now() + patience_.at_edges;
    bool any_works = false;
    for (Station* each : asked) {
        each->poller.wait_until(deadline);
        take_first_reading(*each);
        any_works = any_works || std::ranges::any_of(each->members, [](const Member& member) {
                        return member.failure.fault == Fault::none;
                    });
    }
    for (Station* each : asked) {
        for (Member& member : each->members) {
            if (std::exchange(member.opening, false))
                judge(member, any_works, alone);
        }
    }
    opened_before_ = true;
}

void Session::take_first_reading(Station& station) {
    const bool answered = !station.poller.busy();
    const auto snapshots = answered ? station.poller.take() : std::vector<Snapshot>();
    for (Member& member : station.members) {
        if (!member.opening)
            continue;
        const Event& event = member.spec.event;
        const Reading* reading =
            snapshots.empty() ? nullptr : find_reading(snapshots.back(), member.spec.source());
        if (!reading)
            member.failure = silence(station);
        else if (!serves(*reading, event))
            member.failure = reading->failure;
        else if (!has_field(event, reading->page))
            member.failure = {Fault::unsupported, "the drive has no " + name_of(event)};
        else if (const auto value = field_value(member.spec, reading->page))
            member.first = {*value, snapshots.back().answered};
    }
}

// One drive's trouble stops the command only if that leaves nothing worth running it for.
void Session::judge(Member& member, bool any_works, bool alone) {
    const Fault fault = member.failure.fault;
    const std::string reason = member.station->name + ": " + member.failure.reason;
    const bool carry_on = any_works || opened_before_;
    int error = 0;
    if (fault == Fault::unsupported) {
        say_once(Level::note, reason);
        error = EOPNOTSUPP;
    } else if (fault == Fault::unavailable && (carry_on || !alone)) {
        report(*member.station, member.failure);
    } else if (fault != Fault::none && carry_on) {
        say_once(Level::warning, reason);
        error = EOPNOTSUPP;
    } else if (fault != Fault::none) {
        // Not EINVAL or ENOENT, which perf stat would take for "not supported".
        error = fault == Fault::denied ? EACCES : fault == Fault::invalid ? ENODEV : EAGAIN;
    }
    member.usable = error == 0;
    member.verdict = {error, error == 0 ? "" : reason};
}

std::optional<Verdict> Session::take_verdict(Key key) {
    Member* member = find(key);
    return member ? std::exchange(member->verdict, std::nullopt) : std::nullopt;
}

void Session::start() {
    const auto now = Clock::now();
    for (const auto& [key, member] : events_) {
        if (!member->usable || member->enabled)
            continue;
        member->enabled = member->wanted = true;
        member->counter.restart(now);
        if (const auto first = member->first; first && !member->spec.is_gauge())
            member->counter.observe(*first);
    }
}

void Session::set_enabled(Key key, bool enabled) {
    if (Member* member = find(key); member && member->usable && !finished_)
        member->wanted = enabled;
}

void Session::settle() {
    // A gauge needs no baseline.
    const Filter at_boundary = [](const Member& member) {
        return member.wanted != member.enabled && (member.enabled || !member.spec.is_gauge());
    };
    const auto now = Clock::now();
    for (const auto& [key, member] : events_) {
        if (member->wanted && !member->enabled) {
            member->enabled_at = now;
            member->counter.restart(now);
        } else if (member->enabled && !member->wanted) {
            member->counter.expect();
        }
    }
    // Other events are counting by now, and a baseline that comes late still serves.
    const bool ending = std::ranges::any_of(
        events_, [](const auto& event) { return event.second->enabled && !event.second->wanted; });
    const auto limit =
        ending && interval_.count() == 0 ? patience_.at_edges : patience_.in_intervals;
    for (Station* each : request(at_boundary, false))
        collect(*each, at_boundary, each->poller.wait_until(now + limit), limit);
    for (const auto& [key, member] : events_)
        member->enabled = member->wanted;
}

Clock::duration Session::sample(bool last) {
    const bool printing = interval_.count() != 0;
    if (finished_ && printing)
        return {};
    const Filter enabled = [](const Member& member) { return member.enabled; };
    for (const auto& [key, member] : events_) {
        if (member->enabled)
            member->counter.expect();
    }
    const auto began = Clock::now();
    // No later interval can make up for the last.
    const bool hurry = printing && !last;
    const auto limit = hurry ? std::min(interval_ / 2, patience_.in_intervals) : patience_.at_edges;
    for (Station* each : request(enabled, hurry)) {
        const bool wait = !hurry || (!each->still_busy && each->late_in_a_row < kLateOften);
        const bool on_time = wait && each->poller.wait_until(began + limit);
        collect(*each, enabled, on_time, limit);
    }
    return std::min(Clock::now() - began, limit);
}

void Session::collect(Station& station, Filter filter, bool on_time, Clock::duration limit) {
    const auto snapshots = station.poller.take();
    const Failure* failure = nullptr;
    for (const Snapshot& snapshot : snapshots) {
        const bool late = snapshot.answered - snapshot.asked > limit;
        station.late_in_a_row = late ? station.late_in_a_row + 1 : 0;
        for (Member& member : station.members) {
            if (filter(member))
                observe(member, snapshot);
        }
        failure = nullptr;
        for (const Reading& reading : snapshot.readings) {
            if (reading.failure.fault == Fault::unavailable)
                failure = &reading.failure;
        }
    }
    if (failure)
        report(station, *failure);
    else if (snapshots.empty() && !station.in_trouble)
        report(station, silence(station));
    else if (on_time)
        station.in_trouble = false;
}

void Session::observe(Member& member, const Snapshot& snapshot) {
    const Reading* reading = find_reading(snapshot, member.spec.source());
    if (!reading || snapshot.asked < member.enabled_at)
        return;
    const Event& event = member.spec.event;
    const std::string& drive = member.station->name;
    if (!serves(*reading, event)) {
        if (reading->failure.fault != Fault::unavailable)
            say_once(Level::warning, drive + ": " + reading->failure.reason);
    } else if (const auto value = field_value(member.spec, reading->page)) {
        member.counter.observe({*value, snapshot.answered});
    } else if (is_blank(event.log, reading->page)) {
        say_once(Level::note, drive + ": the " + info(event.log).title + " log is empty");
    } else {
        say_once(Level::note, drive + ": the drive gave no value for " + name_of(event));
    }
}

Failure Session::silence(const Station& station) {
    return {Fault::unavailable,
            explain_state(host_->state(station.number), "the drive did not answer in time")};
}

// One message for each spell of trouble, however long it lasts and however many events it costs.
void Session::report(Station& station, const Failure& failure) {
    if (!std::exchange(station.in_trouble, true)) {
        say_(Level::warning, station.name + ": " + failure.reason +
                                 "; its events are not counted until it answers");
    }
}

Count Session::total(Key key) {
    Member* member = find(key);
    return member ? member->counter.total() : Count();
}

Count Session::summary(Key key) {
    const Member* member = find(key);
    return member ? member->counter.summary() : Count();
}

}  // namespace perfx::nvme
