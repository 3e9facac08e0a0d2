// SPDX-License-Identifier: GPL-2.0
// Reading fields out of log pages, and knowing when a field holds no value.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

using Bytes = std::span<const uint8_t>;

// A little-endian field of up to 8 bytes, at any alignment.
uint64_t load(Bytes bytes, size_t offset, size_t width);

// The functions below take a page of at least info(log).size bytes.

// Log C0h is any vendor's to define: only its GUID proves the OCP layout.
bool has_ocp_guid(Bytes page);

// A page that the drive returned with success, but did not fill in.
bool is_blank(Log log, Bytes page);

// False if the page shows that this drive lacks the field: a sensor, or a later OCP version's.
bool has_field(const Event& event, Bytes page);

// The field, or nothing if the drive gave no reading. Of a counter whose change is wanted, these
// are the low 64 bits, to be subtracted modulo 2^64.
std::optional<uint64_t> field_value(const Spec& spec, Bytes page);

}  // namespace perfx::nvme
