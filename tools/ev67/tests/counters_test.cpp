// SPDX-License-Identifier: GPL-2.0
// wrperfmon, aggregate mode, and the hardware's restrictions. Bit positions: HRM 5.2.22.
#include <gmock/gmock.h>

#include <set>

#include "ev67/tests/counter_rig.hpp"

namespace ev67::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Wrperfmon, ReadsBackWhatWasWrittenAndSelected) {
    CounterRig rig;
    rig.start(0x0c, 0x0000123450f0f0c3);
    EXPECT_EQ(rig.call(kRead), 0x0000123450f0f0ccU);
}

TEST(Wrperfmon, ExtendsBit47) {
    CounterRig rig;
    rig.start(0, 0x0000800000000003);
    EXPECT_EQ(rig.call(kRead), 0xffff800000000000U);
}

TEST(Wrperfmon, WritesOnlyTheChosenCountersAndNoOtherBits) {
    CounterRig rig;
    rig.start(0, 0x0000000010000043);
    rig.call(kWrite, 0xffff00007c0001fd);
    EXPECT_EQ(rig.call(kRead), 0x0000000070000040U);
    rig.call(kWrite, 0x0000000090000242);
    EXPECT_EQ(rig.call(kRead), 0x0000000070000240U);
}

TEST(Wrperfmon, SelectTakesBitsFourToTwoAndKeepsTheCounts) {
    CounterRig rig;
    rig.start(0, 0x0000000050000183);
    rig.call(kSelect, ~uint64_t{0});
    EXPECT_EQ(rig.call(kRead), 0x000000005000019cU);
}

TEST(Wrperfmon, DisableAndEnableLeaveTheOtherCounterAndTheCountsAlone) {
    CounterRig rig;
    rig.start(0, 3);
    rig.call(kDisable, 1);
    rig.retire(5, 2);
    rig.call(kEnable, 1);
    rig.call(kDisable, 2);
    rig.retire(7, 2);
    rig.call(kEnable, 2);
    EXPECT_EQ(rig.call(kRead), 0x0000000070000280U);
}

TEST(Wrperfmon, LoggingOptionOneCountsInNoProcess) {
    CounterRig rig;
    rig.start(0, 3);
    rig.call(kLogging, 1);
    rig.retire(50);
    rig.call(kLogging, 0);
    rig.retire(3);
    EXPECT_EQ(rig.pctr0(), 3U);
}

TEST(Wrperfmon, EnableAndWriteDoesBoth) {
    CounterRig rig;
    rig.call(kEnableAndWrite, 0x0000000100000403);
    rig.retire(1, 2);
    EXPECT_EQ(rig.call(kRead), 0x0000000110000480U);
}

TEST(Wrperfmon, OtherFunctionsChangeNothing) {
    CounterRig rig;
    rig.start(8, 0x0000000100000403);
    for (const uint64_t function : {4, 10, 1000}) {
        EXPECT_EQ(rig.call(function, 3), 0U);
        EXPECT_EQ(rig.call(kRead), 0x0000000100000408U);
    }
}

TEST(Wrperfmon, ADisabledPctr0ReadsUpToFourHigh) {
    CounterRig rig;
    rig.call(kWrite, uint64_t{100} << 28 | 1);
    std::set<uint64_t> seen;
    for (int i = 0; i < 200; i++)
        seen.insert(rig.pctr0());
    EXPECT_THAT(seen, ElementsAre(100, 101, 102, 103, 104));
}

TEST(Wrperfmon, ADisabledPctr1ReadsOneHighOnlyIfItCountsCycles) {
    for (const uint64_t select : {0, 8}) {
        CounterRig rig;
        rig.call(kSelect, select);
        rig.call(kWrite, 3);
        std::set<uint64_t> seen;
        for (int i = 0; i < 50; i++)
            seen.insert(rig.pctr1());
        EXPECT_EQ(*seen.rbegin(), select == 0 ? 1U : 0U);
    }
}

TEST(Wrperfmon, LoggingOptionsCanHaveTheManualsSense) {
    CounterRig rig("logging-sense=manual");
    rig.start(0, 3);
    rig.retire(50);
    rig.call(kLogging, 1);
    rig.retire(3);
    EXPECT_EQ(rig.pctr0(), 3U);
}

TEST(Wrperfmon, SelectCanClearTheCounts) {
    CounterRig rig("selected-counts=clear");
    rig.start(0, 0x0000000050000183);
    rig.call(kSelect, 8);
    EXPECT_EQ(rig.call(kRead), 8U);
}

// 16 instructions in 48 cycles, with two Bcache misses and a replay. HRM table 5-16.
TEST(Aggregate, Sl1ChoosesBothInputs) {
    const std::array<uint64_t, 4> expected{0x100000c00, 0x300000004, 0x100000088, 0x30000004c};
    for (uint64_t sl1 = 0; sl1 < 4; sl1++) {
        CounterRig rig;
        rig.start(sl1 << 2, 3);
        rig.activity.bcache_misses.add(1);
        rig.activity.bcache_misses.add(2);
        rig.activity.replays.add(3);
        rig.retire(16, 3);
        EXPECT_EQ(rig.call(kRead), expected.at(sl1)) << sl1;
    }
}

TEST(Aggregate, ACounterWrapsRunsOnAndInterruptsLate) {
    CounterRig rig;
    rig.start(0, pctr0_below(20));
    rig.retire(20);
    EXPECT_FALSE(rig.pending());
    rig.retire(5);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 0U);
    EXPECT_FALSE(rig.pending());
    EXPECT_EQ(rig.pctr0(), 5U);
}

TEST(Aggregate, EachCounterHasItsOwnInterrupt) {
    CounterRig rig;
    rig.start(0, pctr0_below(16) | pctr1_below(4));
    rig.retire(10);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 1U);
    EXPECT_FALSE(rig.pending());
    rig.retire(10);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 0U);
}

TEST(Aggregate, NoFunctionCancelsAPendingInterrupt) {
    CounterRig rig;
    rig.start(0, pctr0_below(16));
    rig.retire(30);
    for (uint64_t function = 0; function < 10; function++) {
        rig.call(function, 3);
        EXPECT_TRUE(rig.pending()) << function;
    }
}

TEST(Restrictions, WrittenValuesStaySixteenAndFourBelowOverflow) {
    CounterRig rig;
    rig.call(kWrite, 0x0000ffff03ffff03);
    EXPECT_THAT(rig.host.complaints, IsEmpty());
    rig.call(kWrite, 0x0000ffff13ffff43);
    EXPECT_THAT(rig.host.complaints, ElementsAre(HasSubstr("PCTR0 was written 15 below"),
                                                 HasSubstr("PCTR1 was written 3 below")));
}

TEST(Restrictions, AClosedWindowNeedsTwoWrites) {
    const std::array<std::string, 3> expected{"restriction 32", "restriction 38", ""};
    for (unsigned writes = 0; writes < 3; writes++) {
        CounterRig rig;
        rig.profile();
        rig.take();
        for (unsigned i = 0; i < writes; i++)
            rig.call(kWrite, 1);
        rig.counters.check_other_interrupt();
        ASSERT_EQ(rig.host.complaints.size(), writes < 2 ? 1U : 0U);
        EXPECT_THAT(rig.host.complaints, ::testing::Each(HasSubstr(expected.at(writes))));
    }
}

TEST(Restrictions, RearmingWithOneWriteIsCaughtAtTheNextPick) {
    CounterRig rig;
    rig.profile();
    rig.take();
    rig.call(kWrite, pctr0_below(16));
    rig.retire(16);
    EXPECT_THAT(rig.host.complaints, ElementsAre(HasSubstr("restriction 38")));
}

TEST(Restrictions, SoftwareIsNotBlamedBeforeItsInterrupt) {
    CounterRig rig;
    rig.profile();
    rig.counters.check_other_interrupt();
    EXPECT_THAT(rig.host.complaints, IsEmpty());
}

// Disabling moves a counter away from overflow, but the logging option stops it where it is.
TEST(Restrictions, AStoppedCounterMustNotStayNearOverflow) {
    CounterRig rig;
    rig.start(0, pctr0_below(16) | pctr1_below(13));
    rig.retire(12);
    rig.counters.check_other_interrupt();
    EXPECT_THAT(rig.host.complaints, IsEmpty());
    rig.call(kLogging, 1);
    rig.counters.check_other_interrupt();
    EXPECT_THAT(rig.host.complaints, ElementsAre(HasSubstr("PCTR0 was left disabled"),
                                                 HasSubstr("PCTR1 was left disabled")));
}

TEST(Restrictions, ACounterDisabledJustPastOverflowNeedsTwoWritesToo) {
    CounterRig rig;
    rig.start(0, pctr0_below(16));
    rig.retire(23);
    rig.take();
    rig.call(kDisable, 3);
    for (int writes = 0; writes < 3; writes++) {
        rig.counters.check_other_interrupt();
        rig.call(kWrite, 1);
    }
    EXPECT_THAT(rig.host.complaints,
                ElementsAre(HasSubstr("restriction 32"), HasSubstr("restriction 38")));
}

TEST(Restrictions, OverwritingACounterAtTheThresholdInterrupts) {
    CounterRig rig;
    rig.start(0, pctr1_below(4));
    rig.retire(3);
    rig.call(kLogging, 1);
    EXPECT_FALSE(rig.pending());
    rig.call(kWrite, 3);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 1U);
}

TEST(Restrictions, CanBeIgnored) {
    CounterRig rig("restrictions=ignore");
    rig.call(kWrite, pctr0_below(1));
    rig.counters.check_other_interrupt();
    EXPECT_THAT(rig.host.complaints, IsEmpty());
}

}  // namespace
}  // namespace ev67::testing
