// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/read_records.hpp"

#include <array>
#include <bit>

namespace perfx::sample_read {
namespace {

// The word with the pid and the tid follows a READ record's header.
constexpr size_t kThread = 1;

struct SampleId {
    u64 thread;
    u64 time;
    u64 id;
    u32 cpu;
};

// Appends the sample id to the record that starts at `start`, and fills in its header.
void finish(const Event& event, u32 type, const SampleId& origin, size_t start,
            std::vector<u64>& out) {
    const std::pair<u64, u64> fields[] = {
        {PERF_SAMPLE_TID, origin.thread},
        {PERF_SAMPLE_TIME, origin.time},
        {PERF_SAMPLE_ID, origin.id},
        {PERF_SAMPLE_STREAM_ID, origin.id},
        {PERF_SAMPLE_CPU, std::bit_cast<u64>(std::array<u32, 2>{origin.cpu, 0})},
        {PERF_SAMPLE_IDENTIFIER, origin.id}};
    for (const auto& [field, value] : fields)
        if (event.sample_id_all && (event.sample_type & field))
            out.push_back(value);
    const auto size = static_cast<__u16>((out.size() - start) * sizeof(u64));
    out[start] = std::bit_cast<u64>(perf_event_header{type, 0, size});
}

void append_block(u64 read_format, std::span<const Count> counts, u64 enabled, u64 running,
                  std::vector<u64>& out) {
    const BlockLayout format(read_format);
    const size_t start = out.size();
    out.resize(start + format.words(counts.size()));
    const auto set = [&](size_t from, size_t position, u64 value) {
        if (position != kAbsent)
            out[start + from + position] = value;
    };
    out[start] = counts.size();
    set(0, format.enabled, enabled);
    set(0, format.running, running);
    for (size_t i = 0; i < counts.size(); i++) {
        out[start + format.value(i)] = counts[i].value;
        set(format.value(i), format.id, counts[i].id);
    }
}

}  // namespace

void ReadRecords::add_event(const Event& event, std::span<const u64> ids) {
    for (const u64 id : ids)
        events_[id] = event;
}

void ReadRecords::expand(const Event& source, int cpu, const u64* record,
                         std::vector<u64>& out) const {
    const Layout layout(source);
    const BlockLayout& format = layout.block;
    const auto block = find_block(layout, record);
    std::vector<Count> counts;
    // Where the clock advances by ticks, an event can count in no time.
    bool ran = block[format.running] != 0;
    for (size_t i = 0; i < format.entries(block.data()); i++) {
        const u64* value = &block[format.value(i)];
        if (events_.contains(value[format.id]))
            counts.push_back({value[format.id], *value, 0, 0});
        ran |= *value != 0;
    }
    if (!ran)
        return;

    const size_t words = header_of(record).size / sizeof(u64);
    const u64 time = layout.trailer_time == kAbsent ? 0 : record[words - layout.trailer_time];
    for (const Count& count : counts) {
        const Event& event = events_.at(count.id);
        const size_t start = out.size();
        out.insert(out.end(), {0, record[kThread]});
        append_block(event.read_format,
                     event.read_format & PERF_FORMAT_GROUP ? std::span<const Count>(counts)
                                                           : std::span(&count, 1),
                     block[format.enabled], block[format.running], out);
        finish(event, PERF_RECORD_READ, {record[kThread], time, count.id, static_cast<u32>(cpu)},
               start, out);
    }
}

void ReadRecords::report_loss(u64 id, u64 lost, std::vector<u64>& out) const {
    const size_t start = out.size();
    out.insert(out.end(), {0, id, lost});
    finish(events_.at(id), PERF_RECORD_LOST, {0, 0, id, 0}, start, out);
}

}  // namespace perfx::sample_read
