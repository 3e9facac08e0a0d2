// SPDX-License-Identifier: GPL-2.0
// threads COUNT FILE: writes the recording that unpatched perf would make of a process with COUNT
// threads, 100 at a time. Each has two samples of three events, and 9 or 11 page faults, in turn.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "perfx/sample-read/tests/records.hpp"

using namespace perfx::sample_read;
using namespace perfx::sample_read::testing;

namespace {

constexpr u32 kPid = 1000;
constexpr u32 kAtOnce = 100;
constexpr u64 kPeriod = 250000;
constexpr std::array<u64, 3> kConfigs{PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_TASK_CLOCK,
                                      PERF_COUNT_SW_PAGE_FAULTS};
// What perf.data-file-format.txt says of the header, in words.
constexpr u64 kMagic = 0x32454c4946524550;
constexpr u64 kHeaderWords = 13;
constexpr u32 kFinishedRound = 68;
constexpr u64 kAttrSize = PERF_ATTR_SIZE_VER7 + 2 * sizeof(u64);
constexpr u64 kIdsOffset = kHeaderWords * sizeof(u64);
constexpr u64 kAttrsOffset = kIdsOffset + kConfigs.size() * sizeof(u64);
constexpr u64 kDataOffset = kAttrsOffset + kConfigs.size() * kAttrSize;

void put(std::ostream& out, const void* data, size_t size) {
    out.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
}

void put(std::ostream& out, const Words& words) {
    put(out, words.data(), words.size() * sizeof(u64));
}

void put_header(std::ostream& out, const Event& event, u64 data_size) {
    put(out, {kMagic, kIdsOffset, kAttrSize, kAttrsOffset, kDataOffset - kAttrsOffset, kDataOffset,
              data_size, 0, 0, 0, 0, 0, 0});
    put(out, {1, 2, 3});
    for (size_t member = 0; member < kConfigs.size(); member++) {
        perf_event_attr attr{};
        attr.type = PERF_TYPE_SOFTWARE;
        attr.size = PERF_ATTR_SIZE_VER7;
        attr.config = kConfigs[member];
        attr.sample_period = member == 0 ? kPeriod : 0;
        attr.sample_type = event.sample_type;
        attr.read_format = event.read_format;
        attr.inherit = attr.sample_id_all = attr.exclude_kernel = 1;
        put(out, &attr, attr.size);
        put(out, {kIdsOffset + member * sizeof(u64), sizeof(u64)});
    }
}

void put_threads(std::ostream& out, const Event& event, u32 first, u32 end, u64& time) {
    for (u32 tid = first; tid < end; tid++) {
        put(out, task_record(event, {1, 0, ++time, kPid, tid, 0}, PERF_RECORD_FORK));
    }
    for (u64 round = 1; round <= 2; round++) {
        for (u32 tid = first; tid < end; tid++) {
            // All differ: perf 6.12 would skip the work for a value that equals the last.
            const u64 clock = round * kPeriod + tid % kAtOnce;
            const u64 faults = round == 1 ? 1 + tid % 8 : 9 + 2 * (tid % 2);
            put(out, sample_record(event, {1, 0, ++time, kPid, tid, 0},
                                   {{{1, clock}, {2, clock + 1}, {3, faults}}}));
        }
    }
    for (u32 tid = first; tid < end; tid++) {
        put(out, task_record(event, {1, 0, ++time, kPid, tid, 0}, PERF_RECORD_EXIT));
    }
    const perf_event_header round{kFinishedRound, 0, sizeof(round)};
    put(out, &round, sizeof(round));
}

}  // namespace

int main(int argc, char** argv) {
    const auto count = static_cast<u32>(argc == 3 ? std::strtoul(argv[1], nullptr, 10) : 0);
    if (count == 0) {
        std::fputs("usage: threads COUNT FILE\n", stderr);
        return 2;
    }
    const Event event = group_event(false);
    std::ofstream out(argv[2], std::ios::binary);
    u64 time = 1000000000;
    out.seekp(kDataOffset);
    put(out, exec_record(event, {1, 0, time, kPid, kPid, 0}));
    for (u32 done = 0; done < count; done += kAtOnce) {
        const u32 first = kPid + 1 + done;
        put_threads(out, event, first, first + std::min(kAtOnce, count - done), time);
    }
    const u64 data_size = static_cast<u64>(out.tellp()) - kDataOffset;
    out.seekp(0);
    put_header(out, event, data_size);
    if (!out.flush()) {
        std::perror(argv[2]);
        return 1;
    }
    return 0;
}
