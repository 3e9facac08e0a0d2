// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/tests/records.hpp"

#include <cstring>

namespace perfx::sample_read::testing {
namespace {

constexpr u64 kIp = 0x401000;

perfx::testing::SampleFields fields_of(const Origin& origin) {
    return {origin.id,
            origin.stream_id,
            origin.time,
            static_cast<int>(origin.pid),
            static_cast<int>(origin.tid),
            0,
            kIp};
}

Bytes& put_block(Bytes& body, u64 format, const Values& values) {
    const auto put = [&](u64 bit, u64 word) {
        if (format & bit)
            body.u64(word);
    };
    body.u64(format & PERF_FORMAT_GROUP ? values.values.size() : values.values.front().value);
    put(PERF_FORMAT_TOTAL_TIME_ENABLED, values.enabled);
    put(PERF_FORMAT_TOTAL_TIME_RUNNING, values.running);
    for (const Value& value : values.values) {
        put(PERF_FORMAT_GROUP, value.value);
        put(PERF_FORMAT_ID, value.id);
        put(PERF_FORMAT_LOST, 0);
    }
    return body;
}

Words to_words(const std::string& record) {
    Words words(record.size() / sizeof(u64));
    std::memcpy(words.data(), record.data(), record.size());
    return words;
}

Words side_band(const Event& event, const Origin& origin, Bytes& body, u32 type, __u16 misc = 0) {
    body.sample_id(event.sample_id_all ? event.sample_type : 0, fields_of(origin));
    return to_words(body.as_record(type, misc));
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
    Bytes body;
    put_block(body.sample_start(event.sample_type, fields_of(origin)), event.read_format, values);
    if (event.sample_type & PERF_SAMPLE_CALLCHAIN)
        body.u64(1).u64(kIp);
    return to_words(body.as_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER));
}

Words read_record(const Event& event, const Origin& origin, const Values& values) {
    return side_band(event, origin,
                     put_block(Bytes().u32(origin.pid).u32(origin.tid), event.read_format, values),
                     PERF_RECORD_READ);
}

Words task_record(const Event& event, const Origin& origin, u32 type) {
    Bytes ids = Bytes().u32(origin.pid).u32(origin.pid).u32(origin.tid).u32(origin.pid);
    return side_band(event, origin, ids.u64(origin.time), type);
}

Words exec_record(const Event& event, const Origin& origin) {
    return side_band(event, origin, Bytes().u32(origin.pid).u32(origin.tid).text("exec"),
                     PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
}

void fit_header(Words& record) {
    auto header = std::bit_cast<perf_event_header>(record.front());
    header.size = static_cast<__u16>(record.size() * sizeof(u64));
    record.front() = std::bit_cast<u64>(header);
}

}  // namespace perfx::sample_read::testing
