// SPDX-License-Identifier: GPL-2.0
// The window (HRM 6.10.3), and what it leaves in PMPC, I_STAT and PCTR_CTL (HRM 5.2.6, 16, 22).
#include <gmock/gmock.h>

#include <set>

#include "ev67/tests/counter_rig.hpp"

namespace ev67::testing {
namespace {

TEST(Window, ARetiredInstruction) {
    CounterRig rig;
    rig.profile();
    EXPECT_EQ(rig.call(kPmpc), 0x120001234U);
    EXPECT_EQ(rig.call(kIStat), 0U);
    EXPECT_EQ(rig.call(kRead), 0x0000000120000256U);
}

// Three retires, two Bcache misses and one replay lie inside the window, and more around it.
TEST(Window, Sl1ChoosesBothInputs) {
    const std::array<uint64_t, 4> expected{0x030000492, 0x120000256, 0x03000009a, 0x12000005e};
    for (uint64_t sl1 = 0; sl1 < 4; sl1++) {
        CounterRig rig;
        for (const Cycle when : {104, 105, 120, 122, 123})
            rig.activity.retires.add(when);
        for (const Cycle when : {90, 110, 111, 125})
            rig.activity.bcache_misses.add(when);
        rig.activity.replays.add(104);
        rig.activity.replays.add(115);
        rig.profile(instruction(), sl1);
        EXPECT_EQ(rig.call(kRead), expected.at(sl1)) << sl1;
    }
}

TEST(Window, PicksFetchNMinusFourToNWhateverSl1) {
    std::set<uint64_t> picks;
    for (uint64_t seed = 0; seed < 64; seed++) {
        CounterRig rig("seed=" + std::to_string(seed));
        rig.start(0x10 | seed % 4 << 2, pctr0_below(20));
        for (uint64_t n = 1; n <= 25; n++) {
            rig.activity.cycles += 10;
            rig.show({4 * n, {10 * n, 10 * n + 2}, Fate::killed_late, 10 * n + 7});
        }
        picks.insert(rig.call(kPmpc) / 4);
    }
    EXPECT_THAT(picks, ::testing::ElementsAre(16, 17, 18, 19, 20));
}

TEST(Window, InterruptsAtItsCloseAndThenFreezesUntilWritten) {
    CounterRig rig;
    rig.open_window();
    rig.retire(2);
    EXPECT_FALSE(rig.counters.requests().on_the_way());
    rig.retire(4);
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 0U);
    rig.retire(100);
    EXPECT_EQ(rig.call(kRead), 0x0000000120000256U);
    rig.call(kWrite, 2);
    rig.retire(100);
    EXPECT_NEAR(rig.pctr0(), 120, 2);  // The write gains up to four.
}

TEST(Window, OvrCountsUpToSevenMoreFetches) {
    for (const auto& [fetches, i_stat] : {std::pair{3, 0x0c0000000UL}, {9, 0x1c0000000UL}}) {
        CounterRig rig;
        rig.open_window();
        for (int i = 0; i < fetches; i++)
            rig.show({kText, {101, 103}, Fate::killed_late, 120});
        rig.retire(1, 10);
        EXPECT_EQ(rig.call(kIStat), i_stat);
        EXPECT_EQ(rig.pctr0(), 18 + (i_stat >> 30));
    }
}

TEST(Window, Pctr1AddsUpUnlessSoftwareClearsIt) {
    CounterRig rig;
    rig.profile();
    rig.call(kWrite, 1);
    rig.call(kWrite, pctr0_below(16));
    rig.activity.fetched += 0xfffff - rig.pctr0();
    rig.show(instruction());
    rig.retire(1, 10);
    EXPECT_EQ(rig.pctr1(), 18U);
}

TEST(Window, RetireDelayIsAtMostItsLengthLessTwo) {
    CounterRig rig;
    Fetched slow = instruction();
    slow.retire_delay = 500;
    rig.profile(slow);
    EXPECT_EQ(rig.pctr1(), 16U);
}

// I_STAT, and PCTR_CTL's status bits, of `picked` when `before` was the last to trap.
using Bits = std::pair<uint64_t, uint64_t>;
Bits bits_of(const Fetched& picked, const char* settings = "", const Fetched& before = {}) {
    CounterRig rig(settings);
    rig.show(before);
    rig.profile(picked);
    return {rig.call(kIStat), rig.status_bits()};
}

TEST(Status, EachFate) {
    EXPECT_EQ(bits_of(instruction(Fate::killed_late)), Bits(0, 0));
    EXPECT_EQ(bits_of(instruction(Fate::killed_early)), Bits(0, 0x4000000));
    EXPECT_EQ(bits_of(instruction(Fate::branch_mispredicted)), Bits(0x18400000000, 0));
    EXPECT_EQ(bits_of(instruction(Fate::jump_mispredicted)), Bits(0x08400000000, 0));
}

TEST(Status, EachTrapType) {
    const std::map<Trap, uint64_t> expected{
        {Trap::replay, 0x8000000000},         {Trap::dtb_double_miss, 0x8800000000},
        {Trap::float_disabled, 0x9000000000}, {Trap::unaligned, 0x9400000000},
        {Trap::dtb_miss, 0x9800000000},       {Trap::dstream_fault, 0x9c00000000},
        {Trap::illegal_opcode, 0xa000000000}, {Trap::machine_check, 0xa800000000},
        {Trap::arithmetic, 0xb000000000}};
    for (const auto& [trap, i_stat] : expected)
        EXPECT_EQ(bits_of(trapping(trap)), Bits(i_stat, 0));
}

TEST(Status, LoadStoreOrder) {
    Fetched load = trapping(Trap::replay);
    load.load_store_order = true;
    EXPECT_EQ(bits_of(load), Bits(0xc000000000, 0));
}

TEST(Status, TakenStalledAndIcacheMiss) {
    Fetched taken = instruction(), stalled = instruction(), missed = instruction();
    taken.taken = true;
    stalled.block.map++;
    missed.block.began_icache_fill = true;
    EXPECT_EQ(bits_of(taken), Bits(0, 0x3));
    EXPECT_EQ(bits_of(stalled), Bits(0, 0x8000002));
    EXPECT_EQ(bits_of(missed), Bits(0x200000000, 0x2));
}

TEST(Status, AnEarlyKillCarriesTheLastTrapsBitsAndOthersItsType) {
    const Fetched miss = trapping(Trap::dtb_miss), branch = instruction(Fate::branch_mispredicted);
    EXPECT_EQ(bits_of(instruction(Fate::killed_early), "", miss), Bits(0x09800000000, 0x4000000));
    EXPECT_EQ(bits_of(instruction(Fate::killed_early), "", branch), Bits(0x18400000000, 0x4000000));
    EXPECT_EQ(bits_of(instruction(), "", miss), Bits(0x01800000000, 0x2));
}

TEST(Readings, UndefinedBitsSet) {
    EXPECT_EQ(bits_of(instruction(Fate::killed_early), "undefined-bits=set"),
              Bits(0xffffffd83fffffff, 0x4000001));
    EXPECT_EQ(CounterRig("undefined-bits=set").call(kEnable), ~uint64_t{0});
}

TEST(Readings, UndefinedBitsSetSparesThoseThatAreDefined) {
    Fetched branch = instruction();
    branch.conditional_branch = true;
    const char* const set = "undefined-bits=set";
    EXPECT_EQ(bits_of(instruction(), set), Bits(0xffffff583fffffff, 0x3));
    EXPECT_EQ(bits_of(branch, set), Bits(0xffffff583fffffff, 0x2));
    EXPECT_EQ(bits_of(trapping(Trap::replay), set), Bits(0xfffffe803fffffff, 0x3));
    EXPECT_EQ(bits_of(trapping(Trap::unaligned), set), Bits(0xfffffed43fffffff, 0x3));
}

TEST(Readings, UndefinedBitsClear) {
    EXPECT_EQ(
        bits_of(instruction(Fate::killed_early), "undefined-bits=clear", trapping(Trap::dtb_miss)),
        Bits(0, 0x4000000));
}

TEST(Readings, UndefinedBitsRandom) {
    uint64_t ever = 0, always = ~uint64_t{0};
    for (int seed = 0; seed < 40; seed++) {
        const std::string settings = "undefined-bits=random\nseed=" + std::to_string(seed);
        const uint64_t i_stat = bits_of(instruction(), settings.c_str()).first;
        ever |= i_stat;
        always &= i_stat;
    }
    EXPECT_EQ(ever, 0xffffff7c3fffffff);
    EXPECT_EQ(always, 0U);
}

TEST(Readings, Squashed) {
    const Fetched nop = instruction(Fate::squashed);
    EXPECT_EQ(bits_of(nop), Bits(0, 0x4000000));
    EXPECT_EQ(bits_of(nop, "squashed=late-kill"), Bits(0, 0));
    EXPECT_EQ(bits_of(nop, "squashed=retired"), Bits(0, 0x2));
}

TEST(Readings, MispredictType) {
    EXPECT_EQ(bits_of(instruction(Fate::jump_mispredicted), "mispredict-type=0").first,
              0x8000000000U);
    EXPECT_EQ(bits_of(instruction(Fate::branch_mispredicted), "mispredict-type=6").first,
              0x19800000000U);
}

TEST(Readings, EarlyKillPc) {
    for (const auto& [settings, pmpc] :
         {std::pair{"", 0x120001234}, {"early-kill-pc=wrong", kText}}) {
        CounterRig rig(settings);
        rig.show({kText, {}, Fate::branch_mispredicted});
        rig.profile(instruction(Fate::killed_early));
        EXPECT_EQ(rig.call(kPmpc), static_cast<uint64_t>(pmpc));
        EXPECT_EQ(rig.pctr0() == 18 && rig.pctr1() == 9, *settings == 0);
    }
}

TEST(Readings, PickByInputCountsCyclesWithAnOddSl1) {
    for (const auto& [select, advance] :
         {std::pair{0x10, 5U}, {0x14, 50U}, {0x18, 5U}, {0x1c, 50U}}) {
        CounterRig rig("pick=input");
        rig.start(select, 3);
        const uint64_t before = rig.pctr0();
        rig.retire(5, 10);
        EXPECT_EQ(rig.pctr0() - before, advance) << select;
    }
}

// Whether the window has interrupted once the counters are disabled, and once enabled again.
std::pair<bool, bool> disabled_window(const char* settings) {
    CounterRig rig(settings);
    rig.open_window();
    rig.call(kDisable, 3);
    rig.retire(20);
    const bool while_disabled = rig.pending();
    rig.call(kEnable, 3);
    rig.retire(20);
    return {while_disabled, rig.pending()};
}

TEST(Readings, DisabledWindow) {
    EXPECT_EQ(disabled_window(""), std::pair(false, false));
    EXPECT_EQ(disabled_window("disabled-window=finish"), std::pair(true, true));
    EXPECT_EQ(disabled_window("disabled-window=suspend"), std::pair(false, true));
}

TEST(Readings, WrittenWindow) {
    for (const bool survives : {false, true}) {
        CounterRig rig(survives ? "written-window=survive" : "");
        rig.open_window();
        rig.call(kWrite, 3);
        rig.retire(20);
        EXPECT_EQ(rig.pending(), survives);
    }
}

TEST(Readings, WrittenStatus) {
    for (const bool clears : {false, true}) {
        CounterRig rig(clears ? "written-status=clear" : "");
        rig.profile();
        rig.call(kWrite, 3);
        EXPECT_EQ(rig.call(kPmpc), clears ? 0 : 0x120001234U);
        EXPECT_EQ(rig.status_bits(), clears ? 0 : 2U);
    }
}

TEST(Readings, WindowCounter) {
    CounterRig rig("window-counter=1");
    rig.profile();
    ASSERT_TRUE(rig.pending());
    EXPECT_EQ(rig.take(), 1U);
}

}  // namespace
}  // namespace ev67::testing
