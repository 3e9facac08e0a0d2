// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/session.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "perfx/nvme/drive/page.hpp"

namespace perfx::nvme {
namespace {

// A drive that has been late this often is slow rather than stuck. Its answers are then used an
// interval late, and not waited for.
constexpr unsigned kMaxLateInARow = 2;

const Reading* find_reading(const Snapshot& snapshot, const PageId& page_id) {
    const auto found = std::ranges::find(snapshot.readings, page_id, &Reading::page_id);
    return found == snapshot.readings.end() ? nullptr : &*found;
}

bool all_from_kernel(const std::vector<PageRequest>& requests) {
    return std::ranges::all_of(
        requests, [](const PageRequest& each) { return info(each.page_id.log).from_kernel; });
}

}  // namespace

Session::Session(std::shared_ptr<Host> host, MessageHandler print, Timeouts timeouts)
    : host_(std::move(host)), print_(std::move(print)), timeouts_(timeouts) {}

const std::vector<Controller>& Session::controllers() {
    if (!controllers_)
        return controllers_.emplace(host_->controllers());
    return *controllers_;
}

Session::DriveState& Session::drive_state(unsigned drive, bool from_kernel) {
    const std::pair key(drive, from_kernel);
    if (const auto known = drives_.find(key); known != drives_.end())
        return known->second;
    const auto found = std::ranges::find(controllers(), drive, &Controller::number);
    Controller controller = found == controllers().end() ? Controller() : *found;
    controller.number = drive;
    if (!from_kernel)
        host_->preload();
    return drives_.try_emplace(key, host_, controller, timeouts_.refresh).first->second;
}

Session::EventState* Session::find(Key key) {
    const auto found = events_.find(key);
    return found == events_.end() ? nullptr : &*found->second;
}

void Session::print_once(Level level, const std::string& text) {
    if (printed_.insert(text).second)
        print_(level, text);
}

std::map<unsigned, std::vector<Reading>> Session::probe(
    const std::map<unsigned, std::vector<PageRequest>>& requests) {
    for (const auto& [drive, of_drive] : requests)
        drive_state(drive, all_from_kernel(of_drive)).poller.request(of_drive);
    const auto deadline = Clock::now() + timeouts_.start_and_end;
    std::map<unsigned, std::vector<Reading>> readings;
    for (const auto& [drive, of_drive] : requests) {
        DriveState& asked = drive_state(drive, all_from_kernel(of_drive));
        const bool answered = asked.poller.wait_until(deadline);
        auto snapshots = asked.poller.take();
        if (answered && !snapshots.empty()) {
            readings[drive] = std::move(snapshots.back().readings);
            continue;
        }
        for (const PageRequest& page_request : of_drive)
            readings[drive].push_back({page_request.page_id, timeout_failure(asked), {}});
    }
    return readings;
}

void Session::add(Key key, unsigned drive, const Spec& spec) {
    remove(key);
    DriveState& owner = drive_state(drive, info(spec.event.log).from_kernel);
    events_[key] = owner.events.insert(
        owner.events.end(), EventState{&owner, spec, Counter(spec.is_gauge(), spec.event.scale)});
}

bool Session::remove(Key key) {
    const auto node = events_.extract(key);
    if (node)
        node.mapped()->drive->events.erase(node.mapped());
    return !node.empty();
}

std::vector<Session::DriveState*> Session::request(Filter filter, bool unless_busy,
                                                   Clock::duration patience) {
    std::vector<DriveState*> asked;
    for (auto& [key, each] : drives_) {
        std::vector<PageRequest> requests;
        for (const EventState& entry : each.events)
            if (filter(entry))
                add_request(requests, entry.spec);
        if (requests.empty())
            continue;
        for (PageRequest& page_request : requests)
            page_request.patience = patience;
        const bool busy = each.poller.busy();
        if (!busy)
            each.busy_since = Clock::now();
        each.still_busy = unless_busy && busy;
        if (!each.still_busy)
            each.poller.request(std::move(requests));
        asked.push_back(&each);
    }
    return asked;
}

Clock::duration Session::longest_hold(Filter filter) const {
    const bool limited = std::ranges::any_of(events_, [filter](const auto& event) {
        return event.second->spec.event.log == Log::ebs && filter(*event.second);
    });
    return limited ? kEbsPeriod : Clock::duration();
}

void Session::open(bool only_nvme) {
    finished_ = false;
    const Filter opening = [](const EventState& entry) { return entry.opening; };
    const auto hold = longest_hold(opening);
    const auto asked = request(opening, false, hold);
    const auto deadline = Clock::now() + hold + timeouts_.start_and_end;
    bool any_works = false;
    for (DriveState* each : asked) {
        each->poller.wait_until(deadline);
        take_first_reading(*each);
        any_works = any_works || std::ranges::any_of(each->events, [](const EventState& entry) {
                        return entry.failure.fault == Fault::none;
                    });
    }
    for (DriveState* each : asked) {
        for (EventState& entry : each->events)
            if (std::exchange(entry.opening, false))
                set_open_result(entry, any_works, only_nvme);
    }
    opened_before_ = true;
}

void Session::take_first_reading(DriveState& state) {
    const bool answered = !state.poller.busy();
    const auto snapshots = answered ? state.poller.take() : std::vector<Snapshot>();
    for (EventState& entry : state.events) {
        if (!entry.opening)
            continue;
        const Event& event = entry.spec.event;
        const Reading* reading =
            snapshots.empty() ? nullptr : find_reading(snapshots.back(), entry.spec.page_id());
        if (!reading)
            entry.failure = timeout_failure(state);
        else if (!reading->covers(event))
            entry.failure = reading->failure;
        else if (!has_field(event, reading->page))
            entry.failure = {Fault::unsupported, why_missing(event)};
        else if (const auto value = reading->value(entry.spec))
            entry.first = {*value, reading->time};
        else if (may_be_a_true_zero(event, reading->page))
            entry.first = {0, reading->time};
    }
}

// A drive's failure stops the command only if no other event can be counted.
void Session::set_open_result(EventState& entry, bool any_works, bool only_nvme) {
    const Fault fault = entry.failure.fault;
    const std::string reason = entry.drive->name + ": " + entry.failure.reason;
    const bool carry_on = any_works || opened_before_;
    int error = 0;
    if (fault == Fault::unsupported) {
        print_once(Level::note, reason);
        error = EOPNOTSUPP;
    } else if (fault == Fault::unavailable && (carry_on || !only_nvme)) {
        warn_unavailable(*entry.drive, entry.failure);
    } else if (fault != Fault::none && carry_on) {
        print_once(Level::warning, reason);
        error = EOPNOTSUPP;
    } else if (fault != Fault::none) {
        // EINVAL and ENOENT are avoided, because perf stat takes them for "not supported".
        error = fault == Fault::denied ? EACCES : fault == Fault::invalid ? ENODEV : EAGAIN;
    }
    entry.usable = error == 0;
    entry.open_result = {error, error == 0 ? "" : reason};
}

std::optional<OpenResult> Session::take_open_result(Key key) {
    EventState* entry = find(key);
    return entry ? std::exchange(entry->open_result, std::nullopt) : std::nullopt;
}

void Session::start() {
    const auto now = host_->now();
    for (const auto& [key, entry] : events_) {
        if (!entry->usable || entry->enabled)
            continue;
        entry->enabled = entry->wanted = true;
        entry->counter.restart(now);
        if (const auto first = entry->first)
            entry->counter.suggest_baseline(*first);
    }
}

void Session::set_enabled(Key key, bool enabled) {
    if (EventState* entry = find(key); entry && entry->usable && !finished_)
        entry->wanted = enabled;
}

void Session::apply_enabled() {
    // A gauge needs no baseline.
    const Filter at_boundary = [](const EventState& entry) {
        return entry.wanted != entry.enabled && (entry.enabled || !entry.spec.is_gauge());
    };
    const auto now = Clock::now();
    for (const auto& [key, entry] : events_) {
        if (entry->wanted && !entry->enabled) {
            entry->enabled_at = now;
            entry->counter.restart(host_->now());
        } else if (entry->enabled && !entry->wanted) {
            entry->counter.expect();
        }
    }
    // Enabling uses the short timeout: other events are already counting, and a late baseline is
    // still usable.
    const bool ending = std::ranges::any_of(
        events_, [](const auto& event) { return event.second->enabled && !event.second->wanted; });
    const auto hold = longest_hold(at_boundary);
    const auto limit =
        hold + (ending && interval_.count() == 0 ? timeouts_.start_and_end : timeouts_.interval);
    const auto asked = request(at_boundary, false, hold);
    const auto deadline = Clock::now() + limit;
    for (DriveState* each : asked)
        collect(*each, at_boundary, each->poller.wait_until(deadline), limit);
    for (const auto& [key, entry] : events_)
        entry->enabled = entry->wanted;
}

Clock::duration Session::sample(bool last) {
    const bool printing = interval_.count() != 0;
    if (finished_ && printing)
        return {};
    const Filter enabled = [](const EventState& entry) { return entry.enabled; };
    for (const auto& [key, entry] : events_)
        if (entry->enabled)
            entry->counter.expect();
    const auto began = Clock::now();
    // The last interval gets the long timeout, because no later one can make up for it.
    const bool more_to_come = printing && !last;
    const auto limit = more_to_come ? std::min(interval_ / 2, timeouts_.interval)
                                    : longest_hold(enabled) + timeouts_.start_and_end;
    const auto asked = request(enabled, more_to_come, more_to_come ? limit / 2 : kEbsPeriod);
    const auto deadline = Clock::now() + limit;
    for (DriveState* each : asked) {
        const bool wait =
            !more_to_come || (!each->still_busy && each->late_in_a_row < kMaxLateInARow);
        const bool on_time = wait && each->poller.wait_until(deadline);
        collect(*each, enabled, on_time, limit);
    }
    return std::min(Clock::now() - began, limit);
}

void Session::collect(DriveState& state, Filter filter, bool on_time, Clock::duration limit) {
    const auto snapshots = state.poller.take();
    const Failure* failure = nullptr;
    for (const Snapshot& snapshot : snapshots) {
        const bool late = snapshot.answered - snapshot.asked > limit;
        state.late_in_a_row = late ? state.late_in_a_row + 1 : 0;
        if (late && !state.warned) {
            print_once(Level::note, state.name +
                                        ": the drive takes longer than half an interval "
                                        "to answer, so some counts appear late");
        }
        for (EventState& entry : state.events)
            if (filter(entry))
                observe(entry, snapshot);
        failure = nullptr;
        for (const Reading& reading : snapshot.readings)
            if (reading.failure.fault == Fault::unavailable)
                failure = &reading.failure;
    }
    const bool overdue = snapshots.empty() && Clock::now() - state.busy_since >= timeouts_.interval;
    if (failure)
        warn_unavailable(state, *failure);
    else if (overdue && !state.warned)
        warn_unavailable(state, timeout_failure(state));
    else if (on_time)
        state.warned = false;
}

void Session::observe(EventState& entry, const Snapshot& snapshot) {
    const Reading* reading = find_reading(snapshot, entry.spec.page_id());
    if (!reading || snapshot.asked < entry.enabled_at)
        return;
    const Event& event = entry.spec.event;
    const std::string& name = entry.drive->name;
    if (!reading->warning.empty())
        print_once(Level::warning, name + ": " + reading->warning);
    if (!reading->covers(event)) {
        if (reading->failure.fault != Fault::unavailable)
            print_once(Level::warning, name + ": " + reading->failure.reason);
    } else if (reading->repeated) {
        print_once(Level::note,
                   name + ": the " + info(event.log).title + " log is read at most once a second");
    } else if (const auto value = reading->value(entry.spec)) {
        entry.counter.observe({*value, reading->time});
    } else if (is_blank(event.log, reading->page)) {
        print_once(Level::note, name + ": the " + info(event.log).title + " log is empty");
    } else if (may_be_a_true_zero(event, reading->page)) {
        entry.counter.suggest_baseline({0, reading->time});
        print_once(Level::note,
                   name + ": " + event.term() +
                       " is 0: the drive has not yet counted one unit, or does not report it");
    } else {
        print_once(Level::note, name + ": the drive gave no value for " + event.term());
    }
}

Failure Session::timeout_failure(const DriveState& state) {
    return {Fault::unavailable,
            Locator(host_, state.controller).explain("the drive did not answer in time")};
}

// An outage gets one warning, however long it lasts and however many events it affects.
void Session::warn_unavailable(DriveState& state, const Failure& failure) {
    const bool told = std::ranges::any_of(drives_, [&](const auto& each) {
        return each.first.first == state.controller.number && each.second.warned;
    });
    state.warned = true;
    if (!told) {
        print_(Level::warning, state.name + ": " + failure.reason +
                                   "; its events are not counted until it answers");
    }
}

Count Session::total(Key key) {
    EventState* entry = find(key);
    return entry ? entry->counter.total() : Count();
}

Count Session::summary(Key key) {
    const EventState* entry = find(key);
    return entry ? entry->counter.summary() : Count();
}

}  // namespace perfx::nvme
