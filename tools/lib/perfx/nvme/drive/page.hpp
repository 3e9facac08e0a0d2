// SPDX-License-Identifier: GPL-2.0
// Reading fields out of log pages, and knowing when a field holds no value.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

using Bytes = std::span<const uint8_t>;

// Little-endian fields of up to 8 bytes, at any alignment.
uint64_t load(Bytes bytes, size_t offset, size_t width);
void store(std::span<uint8_t> bytes, size_t offset, size_t width, uint64_t value);

bool filled_with(Bytes bytes, uint8_t value);

// Which of SMART's thermal counters have the temperatures that they count from.
struct Thresholds {
    bool warning = false;
    bool critical = false;
    bool light = false;
    bool heavy = false;
};

bool needs_threshold(const Event& event);

struct Page {
    std::vector<uint8_t> bytes{};
    Thresholds thresholds{};  // For a SMART page.

    bool empty() const { return bytes.empty(); }
    // NOLINTNEXTLINE(google-explicit-constructor)
    operator Bytes() const { return bytes; }
};

// The functions below take a page of at least info(log).size bytes.

// A page that the drive returned with success, but did not fill in. A vendor's log counts as blank
// without its GUID or magic number.
bool is_blank(Log log, Bytes page);

// False if the page shows that this drive does not implement the field.
bool has_field(const Event& event, const Page& page);
// What to tell the user then.
std::string why_missing(const Event& event);

// The field, or nothing if the drive gave no reading. Of a counter whose change is wanted, these
// are the low 64 bits, to be subtracted modulo 2^64.
std::optional<uint64_t> field_value(const Spec& spec, const Page& page);

// A count of data units that is 0 after a few commands is no reading: the drive may not report it.
// But a new drive that rounds down looks the same, so if the count then moves, it moved from 0.
bool may_be_a_true_zero(const Event& event, Bytes page);

struct Bin {
    uint64_t lower_us;
    uint64_t upper_us;
    uint64_t count;  // Of this bin alone. It wraps at 32 bits.

    bool operator==(const Bin&) const = default;
};

// A latency histogram of Amazon's statistics. It is empty if the page is blank.
std::vector<Bin> ebs_histogram(Bytes page, bool writes);

}  // namespace perfx::nvme
