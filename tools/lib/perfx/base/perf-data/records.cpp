// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/perf-data/records.hpp"

namespace perfx {
namespace {

// The kernel and perf each have fewer types of record than this.
constexpr std::uint32_t kMostRecordTypes = 32;

bool is_record_type(std::uint32_t type) {
    return type != 0 &&
           (type < kRecordUserTypeStart ? type : type - kRecordUserTypeStart) < kMostRecordTypes;
}

}  // namespace

std::optional<Record> RecordReader::header(std::uint64_t offset) {
    Record found{offset, number<std::uint32_t>(offset), number<std::uint16_t>(offset + 6), 0};
    if (!is_record_type(found.type) || found.size < kRecordHeaderSize ||
        (found.type == kRecordAuxtrace && found.size != kAuxtraceRecordSize)) {
        return std::nullopt;
    }
    if (found.type == kRecordAuxtrace)
        found.payload_size = number<std::uint64_t>(offset + kRecordHeaderSize);
    else if (found.type == kRecordHeaderTracingData)
        found.payload_size = number<std::uint32_t>(offset + kRecordHeaderSize);
    return found;
}

std::optional<Record> RecordReader::record(std::uint64_t offset) {
    const std::optional<Record> found = header(offset);
    return found && holds(found->payload(), found->payload_size) ? found : std::nullopt;
}

}  // namespace perfx
