// SPDX-License-Identifier: GPL-2.0
// The record that holds an event's total count. It is a PERF_RECORD_EVENT_UPDATE of a type of our
// own, because every version of perf steps over those and perf inject copies them.
#pragma once

#include <optional>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

using Total = perfx_sample_read_total;

void encode_total(const Total& total, std::span<u64, PERFX_SAMPLE_READ_TOTAL_WORDS> record);
// Nothing for any other record. Throws if it is a total and is damaged.
std::optional<Total> decode_total(const void* record);

}  // namespace perfx::sample_read
