// SPDX-License-Identifier: GPL-2.0
// A ProfileMe sample's raw record. <uapi/linux/alpha_profileme.h> says what its bits mean.
#pragma once

#include <uapi/linux/alpha_profileme.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace perfx::profileme {

// A copy in this machine's byte order, or nothing if `raw` is too short or has version 0. What a
// later version appends is ignored. Any payload can pass this, so check the event's type first.
std::optional<alpha_profileme_sample> parse_record(std::span<const std::byte> raw);

enum class Mode : unsigned char { user, kernel, pal };
Mode mode_of(const alpha_profileme_sample& sample);

// The trap that the instruction took or, for the first instruction of PALcode's handler, that
// redirected fetch. Empty if there is none; a mispredicted branch has none.
std::string_view trap_name(const alpha_profileme_sample& sample);

// What PCTR1 counts with this SL1.
std::string_view input_name(unsigned input);

}  // namespace perfx::profileme
