// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/monitor/monitor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/drive/identity.hpp"
#include "perfx/nvme/drive/libnvme_device.hpp"

namespace perfx::nvme {
namespace {

using State = DriveReport::State;

// A slow drive's answer is used a round late, unless it is older than this by then.
constexpr Clock::duration kMaxAge = std::chrono::seconds(2);

bool has_failed(const Failure& failure) {
    return failure.fault == Fault::unavailable || failure.rejected;
}

std::string for_any_drive(std::string reason, const Controller& controller) {
    if (!built_with_libnvme())
        return "perf was built without libnvme, so it cannot read a drive's logs";
    const std::string node = "/dev/" + controller.name();
    if (const size_t at = reason.find(node); at != reason.npos)
        reason.replace(at, node.size(), "/dev/nvmeN");
    return reason;
}

// Every round reads SMART, itself or through hwmon, so that reading shows the drive's state.
void set_state(const Reading& smart, DriveReport& report) {
    if (has_failed(smart.failure)) {
        report.state = smart.failure.reason == kRemoved ? State::removed : State::not_answering;
        report.problem = smart.failure.reason;
    } else if (smart.failure.fault != Fault::denied || !smart.page.empty()) {
        report.state = State::answered;
    }
    if (smart.failure.fault == Fault::unsupported && report.problem.empty())
        report.notes.push_back(smart.failure.reason);
    else if (!smart.page.empty() && is_blank(Log::smart, smart.page))
        report.notes.emplace_back("the SMART log is empty");
}

void explain_readings(DriveReport& report) {
    if (const Reading* smart = report.reading(Log::smart))
        set_state(*smart, report);
    for (const Reading& reading : report.readings) {
        const Failure& failure = reading.failure;
        if (failure.fault == Fault::denied && report.denial.empty())
            report.denial = for_any_drive(failure.reason, report.controller);
        else if (has_failed(failure) && report.problem.empty())
            report.failures.push_back(
                fmt::format("no {} figures: {}", info(reading.page_id.log).title, failure.reason));
        else if (failure.fault == Fault::unsupported && reading.page_id.log == Log::block)
            report.notes.push_back(failure.reason);
        else if (!reading.warning.empty() && reading.page_id.log == Log::block)
            report.notes.push_back(reading.warning);
    }
}

}  // namespace

Monitor::Monitor(std::shared_ptr<Host> host, Settings settings)
    : host_(std::move(host)), settings_(std::move(settings)) {
    // SMART counts the error log's entries, and the changed zones say nothing of load or health.
    for (const Log log :
         {Log::smart, Log::identify, Log::endurance, Log::fdp, Log::ocp, Log::intel, Log::ebs}) {
        // Through hwmon each sensor costs a command, so only the composite temperature is read.
        log_requests_.push_back(
            {.page_id = {log},
             .purpose = log == Log::ocp && settings_.ocp ? Purpose::count : Purpose::watch,
             .sensors = log == Log::smart});
    }
    host_->preload();
    scan();
}

// A drive that has another number now was removed and has returned.
void Monitor::scan() {
    std::vector<Controller> found = host_->controllers();
    for (Watch& watch : watches_) {
        if (!watch.sources)
            continue;
        const auto there = std::ranges::find(found, watch.controller.number, &Controller::number);
        if (there != found.end() && same_drive(watch.controller, *there)) {
            watch.controller = std::move(*there);
            found.erase(there);
        } else {
            watch.sources.reset();
            watch.removed = host_->now();
        }
    }
    for (const Controller& controller : found) {
        const auto is_it = [&](const Controller& named) { return same_drive(named, controller); };
        if (settings_.drives.empty() ? !controller.is_discovery()
                                     : std::ranges::any_of(settings_.drives, is_it))
            add(controller);
    }
    std::erase_if(watches_, [this](const Watch& watch) {
        return !watch.sources && settings_.drives.empty() &&
               host_->now() - watch.removed > kKeepRemoved;
    });
}

void Monitor::add(const Controller& controller) {
    // A removed drive with this name and serial goes too: no output could tell the two apart.
    std::erase_if(watches_, [&](const Watch& watch) {
        const Controller& old = watch.controller;
        return !watch.sources && (same_drive(old, controller) || (old.number == controller.number &&
                                                                  old.serial == controller.serial));
    });
    const auto later = std::ranges::find_if(
        watches_, [&](const Watch& watch) { return watch.controller.number > controller.number; });
    watches_.insert(later, {next_id_++, controller,
                            std::make_unique<Sources>(host_, controller, log_requests_)});
}

Clock::time_point Monitor::ask() {
    // The constructor has just looked.
    if (asked_ != Clock::time_point())
        scan();
    asked_ = Clock::now();
    for (Watch& watch : watches_) {
        if (watch.sources && !watch.sources->logs.busy()) {
            watch.sources->logs.request(watch.sources->log_requests);
            watch.asked = asked_;
        }
    }
    return asked_;
}

void Monitor::wait_until(Clock::time_point deadline) {
    for (Watch& watch : watches_)
        if (watch.sources && watch.asked == asked_)
            watch.sources->logs.wait_until(deadline);
}

std::vector<DriveReport> Monitor::collect() {
    std::vector<DriveReport> reports;
    reports.reserve(watches_.size());
    for (Watch& watch : watches_)
        reports.push_back(report_on(watch));
    return reports;
}

void Monitor::refresh() {
    for (Watch& watch : watches_)
        if (watch.sources)
            watch.sources->kernel.refresh();
}

bool Monitor::is_overdue(const Watch& watch) const {
    return Clock::now() - watch.asked >= settings_.timeout;
}

// SMART shows whether the drive answers, and a disk may appear later, so those two always stay.
void Monitor::narrow_requests(Sources& sources, const std::vector<Reading>& readings) {
    for (const Reading& reading : readings) {
        const Log log = reading.page_id.log;
        const bool constant = log == Log::identify && !reading.page.empty();
        const bool lacking =
            reading.failure.fault == Fault::unsupported && !has_failed(reading.failure);
        if (log == Log::smart || log == Log::block || !(constant || lacking))
            continue;
        if (constant && !sources.identify)
            sources.identify = reading;
        std::erase_if(info(log).from_kernel ? sources.kernel_requests : sources.log_requests,
                      [log](const PageRequest& request) { return request.page_id.log == log; });
    }
}

DriveReport Monitor::report_on(Watch& watch) {
    DriveReport report{.id = watch.id, .controller = watch.controller};
    if (!watch.sources) {
        report.state = State::removed;
        report.problem = kRemoved;
        return report;
    }
    std::vector<Snapshot> answers = watch.sources->logs.take();
    if (!answers.empty())
        watch.latest = std::move(answers.back());
    // In an interval shorter than the timeout, the last answer stands until the next is overdue.
    const bool overdue = is_overdue(watch);
    if (watch.latest.answered >= asked_ - kMaxAge && !(overdue && answers.empty()) &&
        !watch.latest.readings.empty()) {
        report.readings = watch.latest.readings;
        if (watch.sources->identify && !report.reading(Log::identify))
            report.readings.push_back(*watch.sources->identify);
    } else if (overdue) {
        report.state = State::not_answering;
        report.problem =
            Locator(host_, watch.controller).explain("the drive did not answer in time");
    }
    for (Reading& reading : watch.sources->kernel.read(watch.sources->kernel_requests))
        report.readings.push_back(std::move(reading));
    narrow_requests(*watch.sources, report.readings);
    explain_readings(report);
    return report;
}

std::vector<std::string> Monitor::hung_drives() const {
    std::vector<std::string> names;
    for (const Watch& watch : watches_)
        if (watch.sources && watch.sources->logs.busy() && is_overdue(watch))
            names.push_back(watch.controller.name());
    return names;
}

}  // namespace perfx::nvme
