// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/drive.hpp"

#include <fmt/format.h>

#include "perfx/base/error.hpp"
#include "perfx/nvme/drive/hwmon.hpp"
#include "perfx/nvme/drive/vendors.hpp"

namespace perfx::nvme {
namespace {

template <typename Body>
void record_failure_in(Reading& reading, Body body) {
    try {
        body();
    } catch (const Failure& failure) {
        reading.failure = failure;
    } catch (const Error& error) {
        reading.failure = {Fault::unavailable, error.what()};
    }
}

}  // namespace

std::vector<Reading> Drive::read(const std::vector<PageRequest>& requests) {
    channel_.begin_round();
    std::vector<Reading> readings;
    for (const PageRequest& page_request : requests) {
        Reading& reading = readings.emplace_back(Reading{page_request.page_id, {}, {}});
        record_failure_in(reading, [&] { fill(page_request, reading); });
        if (reading.failure.fault == Fault::denied && page_request.sensors &&
            !page_request.page_id.nsid) {
            record_failure_in(
                reading, [&] { reading.page = hwmon_sensors(locator_, page_request.sensors); });
        }
    }
    const auto now = locator_.host().now();
    // Amazon's log comes last, so that waiting for its turn delays no other reading.
    for (size_t i = 0; i < requests.size(); i++) {
        readings[i].time = now;
        if (requests[i].page_id.log == Log::ebs)
            record_failure_in(readings[i], [&] { read_ebs(requests[i], readings[i]); });
    }
    return readings;
}

void Drive::fill(const PageRequest& page_request, Reading& reading) {
    switch (page_request.page_id.log) {
        case Log::smart:
            reading.page = read_smart(page_request);
            break;
        case Log::identify:
            reading.page = read_identify(page_request);
            break;
        case Log::ocp:
            reading.page = read_signed(page_request);
            break;
        case Log::intel:
            reading.page = {channel_.execute(planner_.plan(page_request)).data};
            break;
        case Log::endurance:
        case Log::fdp:
        case Log::error:
        case Log::zns:
            if (const Command command = planner_.plan(page_request);
                page_request.purpose != Purpose::probe)
                reading.page = {channel_.execute(command).data};
            break;
        case Log::block:
        case Log::host:
            kernel_.read(reading);
            break;
        case Log::ebs:
            break;
    }
}

Page Drive::read_smart(const PageRequest& page_request) {
    Page page{channel_.execute(planner_.plan(page_request)).data};
    if (is_blank(Log::smart, page)) {
        if (amazon_drive(locator_) == Amazon::ebs)
            throw Failure{Fault::unsupported, "an EBS volume leaves its SMART log empty"};
    } else if (page_request.thresholds) {
        try {
            page.thresholds = planner_.thresholds();
        } catch (const Failure& failure) {
            // The other fields are good even on a drive that rejects Identify.
            if (failure.fault != Fault::unsupported)
                throw;
        }
    }
    return page;
}

Page Drive::read_identify(const PageRequest& page_request) {
    if (!hwmon_limits_.empty())
        return locator_.read([this](unsigned) { return hwmon_limits_; });
    try {
        const Response& response = channel_.execute_cached(planner_.plan(page_request));
        // No command shows that the drive is still there.
        return locator_.read([&](unsigned) { return Page{response.data}; });
    } catch (const Failure& failure) {
        if (failure.fault == Fault::denied)
            hwmon_limits_ = hwmon_limits(locator_);
        if (hwmon_limits_.empty())
            throw;
        return hwmon_limits_;
    }
}

// A vendor's log whose first page lacks the signature is something else, and is not read again.
Page Drive::read_signed(const PageRequest& page_request) {
    const Log log = page_request.page_id.log;
    const Command command = planner_.plan(page_request);
    if (!recognized_.contains(log) || recognized_[log]) {
        Page page{channel_.execute(command).data};
        if (recognized_.try_emplace(log, !is_blank(log, page)).first->second)
            return page;
    }
    throw Failure{Fault::unsupported,
                  fmt::format("log {:#x} is not the {} log: it lacks the {}", command.id,
                              info(log).title, log == Log::ocp ? "GUID" : "magic number")};
}

void Drive::read_ebs(const PageRequest& page_request, Reading& reading) {
    Host& host = locator_.host();
    if (const auto sent = channel_.last_sent(planner_.plan(page_request)); sent && last_ebs_) {
        const Fault fault = last_ebs_->failure.fault;
        const bool is_final = fault == Fault::unsupported || fault == Fault::denied;
        if (is_final || *sent + kEbsPeriod > host.now() + page_request.patience) {
            reading = *last_ebs_;
            reading.repeated = true;
            return;
        }
        host.sleep_until(*sent + kEbsPeriod);
    }
    record_failure_in(reading, [&] { reading.page = read_signed(page_request); });
    reading.time = host.now();
    last_ebs_ = reading;
}

}  // namespace perfx::nvme
