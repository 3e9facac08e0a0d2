// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/targets.hpp"

#include <gtest/gtest.h>

#include "perfx/sample-read/tests/records.hpp"

namespace perfx::sample_read::testing {
namespace {

constexpr u64 kAnyTask = ~u64{0};

// A file of records, in either byte order, for an inherited event with the ids 1 and 2.
class LookingAhead : public ::testing::TestWithParam<bool> {
protected:
    LookingAhead() { reader.add_event(group_event(true), Words{1, 2}); }

    void record(u32 type, const Words& words) {
        Bytes body(GetParam() == (std::endian::native == std::endian::little)
                       ? std::endian::big
                       : std::endian::little);
        for (const u64 word : words)
            body.u64(word);
        file += body.as_record(type);
    }

    void id_index(u64 first_tid, u64 second_tid) {
        record(69, {2, 1, 0, 0, first_tid, 2, 1, 1, second_tid});
    }
    void thread_map(u64 pid) { record(73, {1, pid, 0, 0}); }

    bool finds_all_cpu_wide() {
        Targets(reader).look_ahead(MemorySource(file), 0, file.size() + missing, GetParam());
        return !reader.is_raw();
    }

    Reader reader;
    std::string file;
    size_t missing = 0;
};

TEST_P(LookingAhead, FindsAnIndexBehindMegabytesOfSamples) {
    for (size_t i = 0; i < 2000; i++)
        record(PERF_RECORD_SAMPLE, Words(i % 250));
    id_index(kAnyTask, kAnyTask);
    EXPECT_TRUE(finds_all_cpu_wide());
}

TEST_P(LookingAhead, TheIndexDecidesForEachIdAndOverridesTheThreadMap) {
    id_index(kAnyTask, 100);
    thread_map(kAnyTask);
    EXPECT_FALSE(finds_all_cpu_wide());
    reader.set_cpu_wide(2);
    EXPECT_FALSE(reader.is_raw());
}

TEST_P(LookingAhead, WithoutAnIndexTheThreadMapDecides) {
    thread_map(100);
    EXPECT_FALSE(finds_all_cpu_wide());
    file.clear();
    thread_map(kAnyTask);
    EXPECT_TRUE(finds_all_cpu_wide());
}

TEST_P(LookingAhead, AuxDataIsNotTakenForRecords) {
    record(71, {40, 0, 0, 0, 0});
    thread_map(100);
    thread_map(kAnyTask);
    EXPECT_TRUE(finds_all_cpu_wide());
}

TEST_P(LookingAhead, SkipsARecordOfAnUnknownType) {
    record(50, {1, 2});
    thread_map(kAnyTask);
    EXPECT_TRUE(finds_all_cpu_wide());
}

TEST_P(LookingAhead, StopsAtDamage) {
    record(71, {kAnyTask - 47, 0, 0, 0, 0});
    thread_map(kAnyTask);
    EXPECT_FALSE(finds_all_cpu_wide());

    file.assign(8, '\0');
    thread_map(kAnyTask);
    EXPECT_FALSE(finds_all_cpu_wide());

    file.clear();
    id_index(kAnyTask, kAnyTask);
    missing = 8;
    file.resize(file.size() - missing);
    EXPECT_FALSE(finds_all_cpu_wide());
}

INSTANTIATE_TEST_SUITE_P(Swapped, LookingAhead, ::testing::Bool());

}  // namespace
}  // namespace perfx::sample_read::testing
