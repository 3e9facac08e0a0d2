// SPDX-License-Identifier: GPL-2.0
// write_recording OUTPUT file|pipe ARCH EVENT...: writes the recording that standard input
// describes, for tools/testing/profileme/profileme_recording.py, and prints the offsets at which
// its records begin and end. An EVENT is "TYPE CONFIG CONFIG1 PRECISE HAS_RAW HAS_MEMORY
// HAS_CHAIN HAS_PERIOD FREQUENCY NAME". The lines of the input are:
//
//     process PID START LENGTH COMM PATH
//     sample PID EVENT IP PERIOD TIMES WEIGHT DATA_SOURCE xRAW_BYTES_IN_HEX
//     thread PID TID COMM          for the samples that follow
//     callers PID COUNT ADDRESS... likewise
//     lost PID COUNT
//     throttle PID
//     round PID
#include <iostream>
#include <sstream>

#include "perfx/base/tests/recording_writer.hpp"

using namespace perfx::testing;

namespace {

RecordedEvent parse_event(const char* argument) {
    std::istringstream words(argument);
    RecordedEvent event{};
    unsigned precise = 0;
    bool raw = false, memory = false, chain = false, period = false;
    unsigned frequency = 0;
    words >> event.attr.type >> event.attr.config >> event.attr.config1 >> precise >> raw >>
        memory >> chain >> period >> frequency >> event.name;
    event.attr.precise_ip = precise;
    event.attr.sample_id_all = 1;
    event.attr.freq = frequency != 0;
    event.attr.sample_period = frequency ? frequency : 1000;
    event.attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                             PERF_SAMPLE_TIME | (period ? PERF_SAMPLE_PERIOD : 0) |
                             (chain ? PERF_SAMPLE_CALLCHAIN : 0) | (raw ? PERF_SAMPLE_RAW : 0) |
                             (memory ? PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC : 0);
    return event;
}

void write_samples(RecordingWriter& writer, const RecordingFormat& format, SampleFields& fields,
                   const std::vector<std::uint64_t>& callers) {
    std::uint64_t event = 0, times = 0, weight = 0, source = 0;
    std::string hex;
    std::cin >> event >> fields.ip >> fields.period >> times >> weight >> source >> hex;
    const std::uint64_t type = format.events.at(event).attr.sample_type;
    fields.id = event + 1;
    Bytes tail;
    if (type & PERF_SAMPLE_CALLCHAIN) {
        tail.u64(2 + callers.size()).u64(PERF_CONTEXT_USER).u64(fields.ip);
        for (const std::uint64_t caller : callers)
            tail.u64(caller);
    }
    if (type & PERF_SAMPLE_RAW) {
        // The kernel pads the raw data so that it ends on a word, and counts the padding.
        const std::size_t padded = (4 + hex.size() / 2 + 7) / 8 * 8;
        const std::size_t end = tail.data.size() + padded;
        tail.u32(padded - 4);
        for (std::size_t i = 1; i < hex.size(); i += 2)
            tail.u8(std::stoul(hex.substr(i, 2), nullptr, 16));
        tail.zeros_until(end);
    }
    if (type & PERF_SAMPLE_WEIGHT)
        tail.u64(weight).u64(source);
    const auto mode = fields.ip >> 42 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    for (; times; times--, fields.time += 1000) {
        writer.write(
            Bytes().sample_start(type, fields).add(tail.data).as_record(PERF_RECORD_SAMPLE, mode));
    }
}

}  // namespace

int main(int argc, char** argv) try {
    std::FILE* out = argc > 4 ? std::fopen(argv[1], "w") : nullptr;
    if (!out)
        throw std::runtime_error("needs a writable OUTPUT, file or pipe, ARCH and an EVENT");
    RecordingFormat format{.events = {}, .arch = argv[3], .pipe = argv[2] == std::string("pipe")};
    for (int i = 4; i < argc; i++)
        format.events.push_back(parse_event(argv[i]));
    RecordingWriter writer(format, out);
    SampleFields fields;
    std::int32_t tid = 0;
    std::vector<std::uint64_t> callers;
    std::ios::sync_with_stdio(false);
    for (std::string kind; std::cin >> kind >> fields.pid;) {
        fields.id = 1;
        fields.tid = tid ? tid : fields.pid;
        fields.time += 1000;
        if (kind == "sample") {
            write_samples(writer, format, fields, callers);
        } else if (std::string name; kind == "thread" && std::cin >> tid >> name) {
            fields.tid = tid;
            writer.comm(fields, name);
        } else if (std::size_t depth = 0; kind == "callers" && std::cin >> depth) {
            callers.resize(depth);
            for (std::uint64_t& caller : callers)
                std::cin >> caller;
        } else if (std::uint64_t start = 0, length = 0; kind == "process") {
            std::string comm, path;
            std::getline(std::cin >> start >> length >> comm >> std::ws, path);
            writer.comm(fields, comm);
            writer.mmap(fields, start, length, 0, path);
        } else if (std::uint64_t count = 0; kind == "lost" && std::cin >> count) {
            writer.side_band(PERF_RECORD_LOST, 0, Bytes().u64(1).u64(count), fields);
        } else if (kind == "throttle") {
            writer.side_band(PERF_RECORD_THROTTLE, 0, Bytes().u64(fields.time).u64(1).u64(1),
                             fields);
        } else if (kind == "round") {
            writer.end_round();
        } else {
            break;
        }
    }
    if (!std::cin.eof())
        throw std::runtime_error("cannot read a line of the input");
    std::cout << writer.data_offset() << ' ' << writer.position() << '\n';
    writer.finish();
} catch (const std::exception& error) {
    std::cerr << "write_recording: " << error.what() << '\n';
    return 1;
}
