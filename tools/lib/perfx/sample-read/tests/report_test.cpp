// SPDX-License-Identifier: GPL-2.0
#include <gmock/gmock.h>

#include "perfx/sample-read/report/metrics.hpp"
#include "perfx/sample-read/report/unsampled.hpp"

namespace perfx::sample_read {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Coverage, IsRoundedDownAndNamesEachEvent) {
    const Coverage events[] = {{"a", 0, 4219, 10000, true},
                               {"b", 1, ~u64{0} - 1, ~u64{0}, true},
                               {"c\n", 2, 0, 0, true},
                               {"d", 3, 5, 0, false}};
    EXPECT_EQ(coverage_summary(events),
              "42.1% of a, 99.9% of b, 100.0% of c\\x0a, an unknown share of d");
}

TEST(Coverage, GetsAdviceOnlyBelowNinetyPercent) {
    const auto advice = [](u64 periods, bool known, CoverageFacts facts = {}) {
        const Coverage event{"a", 0, periods, 10000, known};
        return coverage_advice({&event, 1}, facts);
    };
    EXPECT_EQ(advice(9000, true), "");
    EXPECT_EQ(advice(0, false), "");
    EXPECT_THAT(advice(8999, true), HasSubstr("record with -s"));
    EXPECT_THAT(advice(0, true, {true, false, true}), HasSubstr("lost samples under -s"));
}

Member hardware(u64 config, u64 period, unsigned excluded = 0) {
    return {"hw", PERF_TYPE_HARDWARE, config, excluded, period};
}

std::vector<std::string> metrics_of(std::vector<Member> group) { return metrics(group); }

TEST(Metrics, HaveTheNamesThatPerfStatGivesThem) {
    EXPECT_THAT(metrics_of({{"clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0, 1000},
                            hardware(PERF_COUNT_HW_CPU_CYCLES, 2000),
                            hardware(PERF_COUNT_HW_INSTRUCTIONS, 3000),
                            hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 400),
                            hardware(PERF_COUNT_HW_BRANCH_MISSES, 10)}),
                ElementsAre("   2.000 GHz", "   1.500 insn per cycle", " 400.000 M/sec hw",
                            "   2.50% of all branches"));
    EXPECT_THAT(
        metrics_of({{"loads", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL, 0, 50},
                    {"misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | 1 << 16, 0, 5}}),
        ElementsAre("  10.00% of all loads"));
}

TEST(Metrics, OfOtherEventsOrPrivilegeLevelsAreOverTheLeader) {
    EXPECT_THAT(metrics_of({{"r1", PERF_TYPE_RAW, 0, 0, 1000}, {"r2", PERF_TYPE_RAW, 1, 0, 5}}),
                ElementsAre("5.00e-03 r2 per r1"));
    EXPECT_THAT(metrics_of({hardware(PERF_COUNT_HW_CPU_CYCLES, 10),
                            hardware(PERF_COUNT_HW_INSTRUCTIONS, 5, 2)}),
                ElementsAre("   0.500 hw per hw"));
}

TEST(Metrics, OfAMemberThatDidNotMoveAreZeroAndNothingIsDividedByIt) {
    const Member cycles = hardware(PERF_COUNT_HW_CPU_CYCLES, 10);
    EXPECT_THAT(metrics_of({cycles, hardware(PERF_COUNT_HW_INSTRUCTIONS, 0)}),
                ElementsAre("   0.000 insn per cycle"));
    EXPECT_THAT(metrics_of({hardware(PERF_COUNT_HW_INSTRUCTIONS, 5),
                            hardware(PERF_COUNT_HW_CPU_CYCLES, 0)}),
                ElementsAre("   0.000 hw per hw"));
    EXPECT_THAT(metrics_of({cycles}), IsEmpty());
}

class UnsampledRests : public ::testing::Test {
protected:
    void fork(u32 tid) { unsampled.task(PERFX_SAMPLE_READ_FORK, 10, tid, ""); }
    void exit(u32 tid, u64 count) {
        unsampled.task(PERFX_SAMPLE_READ_EXIT, 10, tid, "name");
        unsampled.add_final_count(10, tid, 0, count);
    }
    std::string table(u64 periods, u64 total) const {
        const Coverage event{"faults", 0, periods, total, true};
        return unsampled.table({&event, 1});
    }

    UnsampledCounts unsampled;
};

TEST_F(UnsampledRests, LeaveOutALivingThreadWithAReusedId) {
    fork(11);
    unsampled.add_period(10, 11, 0, 70);
    exit(11, 100);
    fork(11);
    unsampled.add_period(10, 11, 0, 20);
    EXPECT_THAT(table(90, 125), ContainsRegex("name +10 +11 +30\n\\(all others\\) +5\n"));
}

TEST_F(UnsampledRests, FollowAThreadThroughExec) {
    unsampled.add_period(10, 10, 0, 500);
    fork(11);
    unsampled.add_period(10, 11, 0, 70);
    unsampled.task(PERFX_SAMPLE_READ_EXIT, 10, 10, "first");
    unsampled.add_period(10, 10, 0, 3);
    unsampled.task(PERFX_SAMPLE_READ_EXEC, 10, 10, "");
    unsampled.add_period(10, 10, 0, 20);
    exit(10, 100);
    EXPECT_THAT(table(593, 600), ContainsRegex("name +10 +10 +7\n\\(all others\\) +0\n"));
}

TEST_F(UnsampledRests, AreUnknownIfRecordsAreMissing) {
    exit(11, 100);
    fork(12);
    unsampled.add_period(10, 12, 0, 70);
    exit(12, 60);
    EXPECT_THAT(table(70, 200), ContainsRegex("11 +unknown\n.*12 +unknown\n\\(all others\\) +130"));
}

}  // namespace
}  // namespace perfx::sample_read
