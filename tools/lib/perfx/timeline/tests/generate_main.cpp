// SPDX-License-Identifier: GPL-2.0
// Writes an invented recording to standard output, for tests and benchmarks. Each CPU gives equal
// turns to a task "alpha", a task "beta" and the idle task, in that order, and is sampled evenly.
#include <fmt/format.h>

#include <map>
#include <string>

#include "perfx/base/tests/recording_writer.hpp"

namespace {

using namespace perfx::testing;
using Options = std::map<std::string, std::uint64_t>;

// `turns` and `samples` are for each CPU and each turn, and `uptime` is in seconds.
const Options kDefaults = {{"cpus", 2},       {"turns", 30},     {"samples", 4},
                           {"uptime", 1000},  {"switches", 1},   {"pipe", 0},
                           {"big-endian", 0}, {"sample-cpu", 1}, {"times", 1}};

// In ns. It is odd, so that times use every digit.
constexpr std::uint64_t kTurn = 1'000'003;
constexpr std::uint64_t kKernelText = 0xffffffff81000000;
constexpr std::uint32_t kIdIndex = 69;

RecordingFormat format_for(Options& options) {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_SOFTWARE;
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD;
    attr.sample_type |= options["times"] != 0 ? PERF_SAMPLE_TIME : 0;
    attr.sample_type |= options["sample-cpu"] != 0 ? PERF_SAMPLE_CPU : 0;
    attr.sample_id_all = 1;
    attr.context_switch = options["switches"];
    return {.events = {{"cpu-clock", attr}},
            .cpus = static_cast<std::uint32_t>(options["cpus"]),
            .pipe = options["pipe"] != 0,
            .order = options["big-endian"] != 0 ? std::endian::big : std::endian::little};
}

// On CPU n, alpha is 100 + 2n, and beta is 101 + 2n.
SampleFields task_in(std::uint64_t turn, std::uint32_t cpu, std::uint64_t time) {
    const auto id = static_cast<std::int32_t>(turn % 3 == 2 ? 0 : 100 + 2 * cpu + turn % 3);
    return {.id = 1, .time = time, .pid = id, .tid = id, .cpu = cpu};
}

void write_switch(RecordingWriter& writer, const SampleFields& from, const SampleFields& to) {
    writer.side_band(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT,
                     writer.bytes().u32(to.pid).u32(to.tid), from);
    writer.side_band(PERF_RECORD_SWITCH_CPU_WIDE, 0, writer.bytes().u32(from.pid).u32(from.tid),
                     to);
}

void generate(Options options) {
    const RecordingFormat format = format_for(options);
    const std::uint64_t samples = options["samples"];
    RecordingWriter writer(format, stdout);
    writer.write(writer.bytes().u64(1).u64(1).u64(0).u64(0).u64(-1).as_record(kIdIndex));
    writer.mmap({.pid = -1}, kKernelText, 1 << 20, kKernelText, "[kernel.kallsyms]_text",
                PERF_RECORD_MISC_KERNEL);
    for (std::uint32_t cpu = 0; cpu < format.cpus; cpu++) {
        writer.comm(task_in(0, cpu, 0), "alpha");
        writer.comm(task_in(1, cpu, 0), "beta");
    }
    for (std::uint64_t turn = 0; turn <= options["turns"]; turn++) {
        const std::uint64_t begin = options["uptime"] * 1'000'000'000 + turn * kTurn;
        for (std::uint32_t cpu = 0; cpu < format.cpus; cpu++) {
            if (options["switches"] != 0)
                write_switch(writer, task_in(turn + 2, cpu, begin), task_in(turn, cpu, begin));
            for (std::uint64_t i = 1; i <= samples && turn < options["turns"]; i++) {
                SampleFields sample = task_in(turn, cpu, begin + kTurn * i / (samples + 1));
                sample.ip = kKernelText + 256 * (1 + (turn + i) % 1000);
                writer.write(writer.bytes()
                                 .sample_start(format.events[0].attr.sample_type, sample)
                                 .as_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL));
            }
        }
        if (turn % 100 == 99)
            writer.end_round();
    }
    writer.finish();
}

}  // namespace

int main(int argc, char** argv) try {
    Options options = kDefaults;
    for (int i = 1; i < argc; i++) {
        const std::string word = argv[i];
        options.at(word.substr(0, word.find('='))) = std::stoull(word.substr(word.find('=') + 1));
    }
    generate(options);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "generate: %s\nusage: generate [NAME=NUMBER...] >FILE\n", error.what());
    return 1;
}
