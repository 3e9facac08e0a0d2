// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/tests/records.hpp"

#include <array>
#include <bit>

namespace perfx::sample_read::testing {
namespace {

constexpr u64 kIp = 0x401000;
// "exec", padded.
constexpr auto kName = std::bit_cast<u64>(std::array<char, 8>{'e', 'x', 'e', 'c'});

struct Field {
    u64 bit;
    u64 word;
};

u64 pair(u32 first, u32 second) { return std::bit_cast<u64>(std::array{first, second}); }

Words start(u32 type, __u16 misc = PERF_RECORD_MISC_USER) {
    return {std::bit_cast<u64>(perf_event_header{type, misc, 0})};
}

void put(Words& record, u64 present, std::initializer_list<Field> fields) {
    for (const Field& field : fields) {
        if (present & field.bit) {
            record.push_back(field.word);
        }
    }
}

void put_block(Words& record, u64 format, const Values& values) {
    const bool group = format & PERF_FORMAT_GROUP;
    record.push_back(group ? values.values.size() : values.values.front().value);
    put(record, format,
        {{PERF_FORMAT_TOTAL_TIME_ENABLED, values.enabled},
         {PERF_FORMAT_TOTAL_TIME_RUNNING, values.running}});
    for (const Value& value : values.values) {
        put(record, format,
            {{PERF_FORMAT_GROUP, value.value}, {PERF_FORMAT_ID, value.id}, {PERF_FORMAT_LOST, 0}});
    }
}

Words with_trailer(Words record, const Event& event, const Origin& origin) {
    put(record, event.sample_id_all ? event.sample_type : 0,
        {{PERF_SAMPLE_TID, pair(origin.pid, origin.tid)},
         {PERF_SAMPLE_TIME, origin.time},
         {PERF_SAMPLE_ID, origin.id},
         {PERF_SAMPLE_STREAM_ID, origin.stream_id},
         {PERF_SAMPLE_CPU, 0},
         {PERF_SAMPLE_IDENTIFIER, origin.id}});
    fit_header(record);
    return record;
}

}  // namespace

Event group_event(bool stream_ids) {
    Event event{};
    event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                        PERF_SAMPLE_READ | (stream_ids ? PERF_SAMPLE_STREAM_ID : 0);
    event.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST;
    event.sample_id_all = event.inherit = event.samples = true;
    return event;
}

Words sample_record(const Event& event, const Origin& origin, const Values& values) {
    Words record = start(PERF_RECORD_SAMPLE);
    put(record, event.sample_type,
        {{PERF_SAMPLE_IDENTIFIER, origin.id},
         {PERF_SAMPLE_IP, kIp},
         {PERF_SAMPLE_TID, pair(origin.pid, origin.tid)},
         {PERF_SAMPLE_TIME, origin.time},
         {PERF_SAMPLE_ADDR, 0},
         {PERF_SAMPLE_ID, origin.id},
         {PERF_SAMPLE_STREAM_ID, origin.stream_id},
         {PERF_SAMPLE_CPU, 0},
         {PERF_SAMPLE_PERIOD, 1}});
    if (event.sample_type & PERF_SAMPLE_READ) {
        put_block(record, event.read_format, values);
    }
    put(record, event.sample_type, {{PERF_SAMPLE_CALLCHAIN, 1}, {PERF_SAMPLE_CALLCHAIN, kIp}});
    fit_header(record);
    return record;
}

Words read_record(const Event& event, const Origin& origin, const Values& values) {
    Words record = start(PERF_RECORD_READ, 0);
    record.push_back(pair(origin.pid, origin.tid));
    put_block(record, event.read_format, values);
    return with_trailer(record, event, origin);
}

Words task_record(const Event& event, const Origin& origin, u32 type) {
    Words record = start(type, 0);
    record.insert(record.end(),
                  {pair(origin.pid, origin.pid), pair(origin.tid, origin.pid), origin.time});
    return with_trailer(record, event, origin);
}

Words exec_record(const Event& event, const Origin& origin) {
    Words record = start(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
    record.insert(record.end(), {pair(origin.pid, origin.tid), kName});
    return with_trailer(record, event, origin);
}

void fit_header(Words& record) {
    auto header = std::bit_cast<perf_event_header>(record.front());
    header.size = static_cast<__u16>(record.size() * sizeof(u64));
    record.front() = std::bit_cast<u64>(header);
}

}  // namespace perfx::sample_read::testing
