// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/recording/recorder.hpp"

#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "perfx/base/error.hpp"

namespace perfx::nvme {

class Recorder::Alarm {
public:
    Alarm() : fd_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
        if (fd_ < 0)
            throw Error(std::string("cannot make a timer: ") + std::strerror(errno), errno);
    }
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm() { close(fd_); }

    int descriptor() const { return fd_; }

    // This also takes back a ringing that has not been read.
    void set(Clock::time_point time) const {
        const auto nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
        const itimerspec when{{}, {nanoseconds / std::nano::den, nanoseconds % std::nano::den}};
        timerfd_settime(fd_, TFD_TIMER_ABSTIME, &when, nullptr);
    }

    void ring() {
        rung = true;
        set(Clock::now());
    }

    std::atomic<bool> rung = false;

private:
    int fd_;
};

Recorder::Recorder(Session& session) : session_(session), alarm_(std::make_shared<Alarm>()) {}

int Recorder::descriptor() const { return alarm_->descriptor(); }

void Recorder::add(Session::Key key, Clock::duration interval) {
    Session::EventState* event = session_.find(key);
    event->drive->poller.on_answer([alarm = alarm_] { alarm->ring(); });
    drives_[event->drive].push_back({key, event, interval});
}

void Recorder::remove(Session::Key key) {
    for (auto& [drive, events] : drives_)
        events.remove_if([key](const Tracked& tracked) { return tracked.key == key; });
    std::erase_if(ready_, [key](const Recorded& reading) { return reading.key == key; });
}

void Recorder::start() {
    session_.start();
    for (auto& [drive, events] : drives_) {
        for (Tracked& tracked : events) {
            const auto& first = tracked.event->first;
            tracked.due = Clock::now() + (first ? tracked.interval : Clock::duration());
            if (first && tracked.event->enabled) {
                tracked.has_baseline = true;
                record(tracked, first->time, tracked.event->spec.is_gauge() ? first->value : 0);
            }
        }
    }
    alarm_->ring();
}

void Recorder::set_enabled(Session::Key key, bool enabled) {
    for (auto& [drive, events] : drives_)
        for (Tracked& tracked : events)
            if (tracked.key == key)
                enable(tracked, enabled);
}

// An event stays `enabled`, though not `wanted`, until its last reading has come.
void Recorder::enable(Tracked& tracked, bool enabled) {
    Session::EventState& event = *tracked.event;
    if (!event.usable || event.wanted == enabled)
        return;
    event.wanted = enabled;
    tracked.due = Clock::now();
    tracked.asked_for_last = false;
    if (enabled && !event.enabled) {
        event.enabled = true;
        event.enabled_at = tracked.due;
        event.counter.restart(session_.host().now());
        tracked.has_baseline = false;
        tracked.last.reset();
    }
    alarm_->ring();
}

void Recorder::repeat() {
    for (const auto& [drive, events] : drives_) {
        for (const Tracked& tracked : events)
            if (const auto last = tracked.last; last && tracked.event->enabled)
                ready_.push_back(
                    {tracked.key, last->time, tracked.event->spec.is_gauge() ? last->value : 0});
    }
}

void Recorder::record(Tracked& tracked, Clock::time_point time, uint64_t count) {
    tracked.last = {tracked.key, std::max(time, taken_), count * tracked.event->spec.event.scale};
    ready_.push_back(*tracked.last);
}

void Recorder::observe(Tracked& tracked, const Snapshot& snapshot) {
    Counter& counter = tracked.event->counter;
    counter.expect();
    session_.observe(*tracked.event, snapshot);
    const Count before = std::exchange(tracked.total, counter.total());
    const auto reading =
        std::ranges::find(snapshot.readings, tracked.event->spec.page_id(), &Reading::page_id);
    if (tracked.total != before)
        record(tracked, reading->time, tracked.total.value - before.value);
    else if (!tracked.has_baseline && counter.has_baseline())
        record(tracked, reading->time, 0);
    tracked.has_baseline = counter.has_baseline();
}

void Recorder::collect(Session::DriveState& drive) {
    for (const Snapshot& snapshot : drive.poller.take()) {
        const auto failed =
            std::ranges::find(snapshot.readings, Fault::unavailable,
                              [](const Reading& each) { return each.failure.fault; });
        if (failed != snapshot.readings.end())
            session_.warn_unavailable(drive, failed->failure);
        else
            drive.warned = false;
        for (Tracked& tracked : drives_[&drive])
            if (tracked.asked)
                observe(tracked, snapshot);
    }
    for (Tracked& tracked : drives_[&drive])
        if (std::exchange(tracked.asked, false) && std::exchange(tracked.asked_for_last, false))
            tracked.event->enabled = false;
}

// The logs of one request would all get the time of the last answer, which distorts their rates.
// So only the log that has been due the longest is asked for.
void Recorder::ask(Session::DriveState& drive, Clock::time_point now) {
    auto& events = drives_[&drive];
    const auto due = [](const Tracked& tracked) {
        return tracked.event->enabled ? tracked.due : Clock::time_point::max();
    };
    const auto first = std::ranges::min_element(events, {}, due);
    std::vector<PageRequest> requests;
    for (Tracked& tracked : events) {
        if (due(tracked) > now || tracked.event->spec.page_id() != first->event->spec.page_id())
            continue;
        add_request(requests, tracked.event->spec);
        tracked.asked = true;
        tracked.asked_for_last = !tracked.event->wanted;
        // Readings that a slow drive has missed are not made up for.
        tracked.due += tracked.interval * (1 + (now - tracked.due) / tracked.interval);
    }
    if (requests.empty())
        return;
    for (PageRequest& page_request : requests)
        page_request.patience = kEbsPeriod;
    drive.busy_since = now;
    drive.poller.request(std::move(requests));
}

void Recorder::serve_drives() {
    const auto now = Clock::now();
    const auto timeout = kEbsPeriod + session_.timeouts_.start_and_end;
    auto next = Clock::time_point::max();
    for (auto& [drive, events] : drives_) {
        if (!drive->poller.busy()) {
            collect(*drive);
            ask(*drive, now);
        } else if (now >= drive->busy_since + timeout && !drive->warned) {
            session_.warn_unavailable(*drive, session_.timeout_failure(*drive));
        }
        if (drive->poller.busy()) {
            if (!drive->warned)
                next = std::min(next, drive->busy_since + timeout);
            continue;
        }
        for (const Tracked& tracked : events)
            if (tracked.event->enabled)
                next = std::min(next, tracked.due);
    }
    next_due_ = next;
}

std::vector<Recorded> Recorder::take() {
    const auto began = Clock::now();
    if (alarm_->rung.exchange(false) || began >= next_due_) {
        serve_drives();
        alarm_->set(next_due_);
        // A drive may have answered just before the timer was set.
        if (alarm_->rung)
            alarm_->ring();
    }
    taken_ = began;
    return std::exchange(ready_, {});
}

std::vector<Recorded> Recorder::finish() {
    for (auto& [drive, events] : drives_)
        for (Tracked& tracked : events)
            enable(tracked, false);
    const auto hold =
        session_.longest_hold([](const Session::EventState& event) { return event.enabled; });
    const auto deadline = Clock::now() + hold + session_.timeouts_.start_and_end;
    const auto is_enabled = [](const Tracked& tracked) { return tracked.event->enabled; };
    // Each pass ends one request of each drive: one that was under way, or the last for a log.
    for (bool answered = true; std::exchange(answered, false);) {
        serve_drives();
        for (auto& [drive, events] : drives_) {
            if (std::ranges::any_of(events, is_enabled) && drive->poller.wait_until(deadline)) {
                collect(*drive);
                ask(*drive, Clock::now());
                answered = true;
            }
        }
    }
    for (auto& [drive, events] : drives_) {
        if (std::ranges::any_of(events, is_enabled) || drive->warned) {
            session_.print_once(Level::warning,
                                drive->name + ": the recording lacks the drive's last reading");
        }
    }
    return std::exchange(ready_, {});
}

}  // namespace perfx::nvme
