// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/targets.hpp"

#include "perfx/base/perf-data/records.hpp"

namespace perfx::sample_read {
namespace {

// The offsets and sizes in ID_INDEX and THREAD_MAP records, from perf.data-file-format.txt.
constexpr size_t kCount = 8;
constexpr size_t kEntries = 16;
constexpr size_t kIndexEntry = 32;
constexpr size_t kIndexEntryTid = 24;
constexpr size_t kThreadEntry = 24;

// The search may cross a whole file of small samples, so it reads much at a time.
constexpr size_t kWindow = size_t{128} << 10;

bool is_any_task(u64 tid) { return static_cast<u32>(tid) == ~u32{0}; }

}  // namespace

void Targets::note(u32 type, size_t size, auto word) {
    if (type == kRecordIdIndex && size >= kEntries) {
        has_id_index_ = true;
        const u64 entries = std::min<u64>(word(kCount), (size - kEntries) / kIndexEntry);
        for (size_t at = kEntries; at < kEntries + entries * kIndexEntry; at += kIndexEntry)
            if (is_any_task(word(at + kIndexEntryTid)))
                reader_.set_cpu_wide(word(at));
    } else if (type == kRecordThreadMap && !has_id_index_ && size >= kEntries + kThreadEntry &&
               is_any_task(word(kEntries))) {
        reader_.set_all_cpu_wide();
    }
}

void Targets::note(const void* record) {
    note(header_of(record).type, header_of(record).size, [&](size_t at) {
        return load<u64>(static_cast<const std::uint8_t*>(record) + at, false);
    });
}

void Targets::look_ahead(const Source& file, u64 offset, u64 end, bool swapped) {
    RecordReader records(file, end, swapped, kWindow);
    for (u32 type = 0; type != kRecordThreadMap && offset < end;) {
        // header() refuses an unknown type, but a newer kernel's record can be skipped by its size.
        const std::optional<Record> known = records.header(offset);
        const auto size = records.number<__u16>(offset + offsetof(perf_event_header, size));
        const Record record = known.value_or(Record{offset, 0, size, 0});
        if (size < kRecordHeaderSize || !records.holds(record.payload(), record.payload_size))
            return;
        note(record.type, size, [&](size_t at) { return records.number<u64>(offset + at); });
        type = record.type;
        offset = record.next();
    }
}

}  // namespace perfx::sample_read
