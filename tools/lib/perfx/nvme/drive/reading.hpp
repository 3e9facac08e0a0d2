// SPDX-License-Identifier: GPL-2.0
// What a drive is asked for, and what comes back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/drive/failure.hpp"
#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/drive/page.hpp"

namespace perfx::nvme {

// Amazon asks that its statistics be read no more often.
constexpr Clock::duration kEbsPeriod = std::chrono::seconds(1);

enum class Purpose : uint8_t {
    // Finds out whether the drive has the log. It sends nothing that the drive has not advertised,
    // and reads the page only where its content decides which events exist.
    probe,
    // The user named an event of this log.
    count,
    // As careful as a probe, but always reads the page.
    watch,
};

struct PageRequest {
    PageId page_id;
    Purpose purpose = Purpose::count;
    uint16_t sensors = 0;  // A bit for each sensor to read through hwmon if the log is denied.
    // False if none of SMART's thermal counters is wanted. That spares the drive an Identify.
    bool thresholds = true;
    // How long to wait for kEbsPeriod to pass. If it takes longer, the last reading is repeated.
    Clock::duration patience = std::chrono::milliseconds(100);
};

// Adds what this event needs, with one request for each page.
void add_request(std::vector<PageRequest>& requests, const Spec& spec,
                 Purpose purpose = Purpose::count);

struct Reading {
    PageId page_id;
    Failure failure;
    // The page is empty after a failure, except that Fault::denied may leave hwmon's temperatures.
    Page page;
    // When the page was read. All readings of one Drive::read() but Amazon's have the same time.
    Clock::time_point time{};
    bool repeated = false;  // It was too soon to ask again: this is the reading of `time`.
    std::string warning{};  // The page is good, but some counts have been lost.

    // Whether the page is there to look for this event in.
    bool covers(const Event& event) const {
        return !page.empty() && (failure.fault == Fault::none || event.sensor());
    }

    // Whether the drive is known not to have this event.
    bool lacks(const Event& event) const {
        return failure.fault == Fault::unsupported || (covers(event) && !has_field(event, page));
    }

    std::optional<uint64_t> value(const Spec& spec) const {
        return covers(spec.event) ? field_value(spec, page) : std::nullopt;
    }
};

}  // namespace perfx::nvme
