// SPDX-License-Identifier: GPL-2.0
// What DEC's PALcode does in wrperfmon beyond what the architecture says.
#include <gmock/gmock.h>

#include <set>

#include "ev67/tests/counter_rig.hpp"

namespace ev67::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// PCTR1 counts Bcache misses, and so reads exactly even while it is disabled.
constexpr uint64_t kMisses = 8;

constexpr uint64_t both(uint64_t pctr0, uint64_t pctr1) { return pctr0 << 28 | pctr1 << 6 | 3; }

TEST(Disable, ClearsTheLowFourBitsOfACounterWhoseBit19IsSet) {
    CounterRig rig;
    rig.start(kMisses, both(0x80015, 0x8002f));
    rig.call(kDisable, 3);
    rig.call(kEnable, 3);
    EXPECT_EQ(rig.pctr0(), 0x80010U);
    EXPECT_EQ(rig.pctr1(), 0x80020U);
}

TEST(Disable, ClearsThemInNoOtherCounter) {
    CounterRig rig;
    rig.start(kMisses, both(0x80015, 0x7ffff));
    rig.call(kDisable, 3);
    EXPECT_EQ(rig.pctr1(), 0x7ffffU);

    rig.start(kMisses, both(0x80015, 0x8002f));
    rig.call(kDisable, 2);
    EXPECT_EQ(rig.pctr0(), 0x80015U);
}

TEST(Disable, ClearsThemInACounterThatWasNotEnabled) {
    CounterRig rig;
    rig.call(kSelect, kMisses);
    rig.call(kWrite, both(0, 0x80001));
    EXPECT_EQ(rig.pctr1(), 0x80001U);
    rig.call(kDisable, 2);
    EXPECT_EQ(rig.pctr1(), 0x80000U);
}

// Under this reading, a write of PCTR_CTL shows as the loss of PMPC.
TEST(Disable, RewritesOnlyIfItClearsBits) {
    for (const uint64_t pctr1 : {0x00100, 0x80100}) {
        CounterRig rig("written-status=clear");
        rig.start(0x14, pctr0_below(16) | pctr1 << 6 | 2);
        rig.activity.fetched += 0xfffff - rig.pctr0();
        rig.show(instruction());
        rig.retire(1, 130);
        rig.call(kDisable, 3);
        EXPECT_EQ(rig.call(kPmpc), pctr1 == 0x100 ? 0x120001234U : 0U);
    }
}

TEST(Rewrite, IsDoneBySelectAndByAWriteOfNoCounterButNotByEnableOrLogging) {
    for (const uint64_t function : {kEnable, kSelect, kLogging, kWrite, kEnableAndWrite}) {
        CounterRig rig("written-status=clear");
        rig.profile();
        rig.call(function, 0x14);
        const bool rewrites = function != kEnable && function != kLogging;
        EXPECT_EQ(rig.call(kPmpc), rewrites ? 0U : 0x120001234U) << function;
    }
}

TEST(Rewrite, KeepsWhatADisabledCounterReadTooHigh) {
    for (const uint64_t function : {kSelect, kWrite}) {
        std::set<uint64_t> seen;
        CounterRig rig;
        for (int i = 0; i < 200; i++) {
            rig.call(kDisable, 3);
            rig.call(kWrite, both(100, 0));
            rig.call(function, 0);
            rig.call(kEnable, 3);
            seen.insert(rig.pctr0());
        }
        EXPECT_THAT(seen, ElementsAre(100, 101, 102, 103, 104)) << function;
    }
}

TEST(Rewrite, OfTheOtherCounterAtItsThresholdInterruptsAndBreaksTheRule) {
    CounterRig rig;
    rig.start(0, pctr0_below(16) | 2);
    rig.retire(12);
    rig.call(kWrite, 2);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 0U);
    EXPECT_THAT(rig.host.complaints, ElementsAre(HasSubstr("PCTR0 was written 4 below")));
}

TEST(Write, ClearsNoLowBits) {
    CounterRig rig;
    rig.start(kMisses, both(0x80015, 0x8002f));
    rig.call(kWrite, 0);
    EXPECT_EQ(rig.pctr0(), 0x80015U);
    EXPECT_EQ(rig.pctr1(), 0x8002fU);
}

TEST(EnableAndWrite, EnablesFirstSoTheOldValueCanOverflow) {
    for (const bool in_one_call : {false, true}) {
        CounterRig rig;
        rig.call(kWrite, pctr0_below(16) | 2);
        rig.call(in_one_call ? kEnableAndWrite : kWrite, both(100, 0));
        rig.call(kEnable, 3);
        EXPECT_EQ(rig.pending(), in_one_call);
        EXPECT_EQ(rig.pctr0(), 100U);
    }
}

TEST(Read, SeesNothingOfInstructionsThatAreStillInFlight) {
    CounterRig rig;
    rig.start(0, 3);
    rig.retire(10, 2);
    EXPECT_EQ(rig.counters.wrperfmon(kRead, 0, 7), uint64_t{3} << 28 | 7 << 6);
    EXPECT_EQ(rig.counters.wrperfmon(kRead, 0, 20), uint64_t{10} << 28 | 20 << 6);
}

// The window is the cycles from 105 to 122.
TEST(Read, CanOvertakeTheCloseOfAWindow) {
    CounterRig rig;
    Fetched load = trapping(Trap::dtb_miss);
    rig.profile(load);
    const auto at = [&](uint64_t function, Cycle now) {
        return rig.counters.wrperfmon(function, 0, now);
    };
    EXPECT_EQ(at(kRead, 110), uint64_t{6} << 28 | 0x14);
    EXPECT_EQ(at(kIStat, 122), 0U);
    EXPECT_EQ(at(kPmpc, 122), 0U);
    EXPECT_EQ(at(kIStat, 123), 0x9800000000U);
    EXPECT_EQ(at(kPmpc, 123), 0x120001234U);
    EXPECT_EQ(at(kRead, 123), uint64_t{18} << 28 | 9 << 6 | 0x14);
}

TEST(Read, SeesAStretchedWindowClosedOnlyAfterACallThatWaits) {
    CounterRig rig("window-stretch=300");
    rig.profile();
    EXPECT_EQ(rig.call(kPmpc), 0U);
    EXPECT_EQ(rig.pctr0(), 26U);
    rig.call(kEnable, 3);
    EXPECT_EQ(rig.call(kPmpc), 0x120001234U);
    EXPECT_EQ(rig.pctr0(), 318U);
}

TEST(Read, OfPmpcKeepsBit0AndClearsBit1) {
    CounterRig rig;
    Fetched odd = instruction();
    odd.pc = 0x8683;
    rig.profile(odd);
    EXPECT_EQ(rig.call(kPmpc), 0x8681U);
}

}  // namespace
}  // namespace ev67::testing
