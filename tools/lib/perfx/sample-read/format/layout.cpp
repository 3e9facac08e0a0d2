// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/format/layout.hpp"

#include <fmt/format.h>

#include <bit>

namespace perfx::sample_read {
namespace {

constexpr u64 kKnownFormats = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                              PERF_FORMAT_ID | PERF_FORMAT_GROUP | PERF_FORMAT_LOST;
constexpr u64 kTrailerFields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                               PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr u64 kFieldsBeforeRead =
    kTrailerFields | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD;
// A READ record's header, pid and tid.
constexpr size_t kReadRecordHead = 2;

// Hands out the positions of optional one-word fields, in order.
struct Fields {
    size_t take(u64 field) { return present & field ? next++ : kAbsent; }

    u64 present;
    size_t next = 1;
};

}  // namespace

BlockLayout::BlockLayout(u64 read_format) : group(read_format & PERF_FORMAT_GROUP) {
    Fields fields{read_format};
    enabled = fields.take(PERF_FORMAT_TOTAL_TIME_ENABLED);
    running = fields.take(PERF_FORMAT_TOTAL_TIME_RUNNING);
    if (group) {
        first = fields.next;
        fields.next = 1;
    }
    id = fields.take(PERF_FORMAT_ID);
    lost = fields.take(PERF_FORMAT_LOST);
    stride = fields.next;
}

Layout::Layout(const Event& event) : block(event.read_format) {
    Fields fields{event.sample_type};
    const size_t identifier = fields.take(PERF_SAMPLE_IDENTIFIER);
    fields.take(PERF_SAMPLE_IP);
    tid = fields.take(PERF_SAMPLE_TID);
    time = fields.take(PERF_SAMPLE_TIME);
    fields.take(PERF_SAMPLE_ADDR);
    id = fields.take(PERF_SAMPLE_ID);
    if (identifier != kAbsent)
        id = identifier;
    stream_id = fields.take(PERF_SAMPLE_STREAM_ID);
    fields.take(PERF_SAMPLE_CPU);
    fields.take(PERF_SAMPLE_PERIOD);
    read = fields.take(PERF_SAMPLE_READ);
    ends_with_read = (event.sample_type & ~kFieldsBeforeRead) == PERF_SAMPLE_READ;

    if (event.sample_id_all) {
        trailer = std::popcount(event.sample_type & kTrailerFields);
        if (time != kAbsent)
            trailer_time = trailer - (tid != kAbsent);
    }
}

void check_format(const Event& event) {
    if (const u64 unknown = event.read_format & ~kKnownFormats) {
        throw Error(fmt::format(
            "read_format {:#x} has bit {}, which this perf does not know: a newer one is needed",
            event.read_format, std::countr_zero(unknown)));
    }
    if (!(event.sample_type & PERF_SAMPLE_READ))
        return;
    if (!(event.read_format & PERF_FORMAT_ID))
        throw Error("samples have counter values but no PERF_FORMAT_ID to say of which event");
    if (event.inherit && !(event.sample_type & PERF_SAMPLE_TID))
        throw Error("samples have inherited values but no PERF_SAMPLE_TID to say whose");
}

std::span<const u64> find_block(const Layout& layout, const void* record) {
    const auto& header = header_of(record);
    const bool sample = header.type == PERF_RECORD_SAMPLE;
    const size_t start = sample ? layout.read : kReadRecordHead;
    const size_t others = (start + (sample ? 0 : layout.trailer)) * sizeof(u64);
    const size_t room = header.size > others ? header.size - others : 0;
    const u64* block = static_cast<const u64*>(record) + start;

    if (room < sizeof(u64)) {
        throw Error(fmt::format("the read block is cut short: a record of {} bytes ends before it",
                                header.size));
    }
    const size_t entries = layout.block.entries(block);
    if (entries == 0)
        throw Error("the read block is cut short: it has no values");
    if (entries > UINT16_MAX)
        throw Error(fmt::format("the read block is too long: it claims {} values", entries));
    const size_t size = layout.block.words(entries) * sizeof(u64);
    if (size > room || (size < room && (!sample || layout.ends_with_read))) {
        throw Error(fmt::format("the read block is {}: {} bytes, where {} value(s) take {}",
                                size > room ? "cut short" : "too long", room, entries, size));
    }
    return {block, size / sizeof(u64)};
}

}  // namespace perfx::sample_read
