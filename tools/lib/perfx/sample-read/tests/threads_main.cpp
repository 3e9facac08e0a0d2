// SPDX-License-Identifier: GPL-2.0
// threads COUNT FILE: writes the recording that unpatched perf would make of a process with COUNT
// threads, 100 at a time. Each has two samples of three events, and 9 or 11 page faults, in turn.
#include <cstdlib>

#include "perfx/sample-read/tests/records.hpp"

using namespace perfx::sample_read;
using namespace perfx::sample_read::testing;
using perfx::testing::RecordingWriter;

namespace {

constexpr u32 kPid = 1000;
constexpr u32 kAtOnce = 100;
constexpr u64 kPeriod = 250000;

perfx::testing::RecordedEvent member(const Event& event, const char* name, u64 config, u64 period) {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = config;
    attr.sample_period = period;
    attr.sample_type = event.sample_type;
    attr.read_format = event.read_format;
    attr.inherit = attr.sample_id_all = attr.exclude_kernel = 1;
    return {name, attr};
}

void put(RecordingWriter& out, const Words& record) { out.write(bytes_of(record)); }

void put_threads(RecordingWriter& out, const Event& event, u32 first, u32 end, u64& time) {
    for (u32 tid = first; tid < end; tid++)
        put(out, task_record(event, {1, 0, ++time, kPid, tid, 0}, PERF_RECORD_FORK));
    for (u64 round = 1; round <= 2; round++) {
        for (u32 tid = first; tid < end; tid++) {
            // The values all differ, since perf 6.12 skips one that equals the last.
            const u64 clock = round * kPeriod + tid % kAtOnce;
            const u64 faults = round == 1 ? 1 + tid % 8 : 9 + 2 * (tid % 2);
            put(out, sample_record(event, {1, 0, ++time, kPid, tid, 0},
                                   {{{1, clock}, {2, clock + 1}, {3, faults}}}));
        }
    }
    for (u32 tid = first; tid < end; tid++)
        put(out, task_record(event, {1, 0, ++time, kPid, tid, 0}, PERF_RECORD_EXIT));
    out.end_round();
}

}  // namespace

int main(int argc, char** argv) {
    const auto count = static_cast<u32>(argc == 3 ? std::strtoul(argv[1], nullptr, 10) : 0);
    if (count == 0) {
        std::fputs("usage: threads COUNT FILE\n", stderr);
        return 2;
    }
    std::FILE* file = std::fopen(argv[2], "wb");
    if (!file) {
        std::perror(argv[2]);
        return 1;
    }
    const Event event = group_event(false);
    RecordingWriter out({{member(event, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK, kPeriod),
                          member(event, "task-clock", PERF_COUNT_SW_TASK_CLOCK, 0),
                          member(event, "page-faults", PERF_COUNT_SW_PAGE_FAULTS, 0)}},
                        file);
    u64 time = 1000000000;
    put(out, exec_record(event, {1, 0, time, kPid, kPid, 0}));
    for (u32 done = 0; done < count; done += kAtOnce) {
        const u32 first = kPid + 1 + done;
        put_threads(out, event, first, first + std::min(kAtOnce, count - done), time);
    }
    out.finish();
    return std::fclose(file) != 0;
}
