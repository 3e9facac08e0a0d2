// SPDX-License-Identifier: GPL-2.0
// Timing, aborts and TB misses. Penalties: HRM table 2-1. Latencies: table 2-4.
#include "ev67/pipeline/pipeline.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <memory>

#include "ev67/tests/assembler.hpp"
#include "ev67/tests/fake_host.hpp"

namespace ev67::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr uint64_t kKernelData = kKernel + 0x100000;

class Pipe : public ::testing::Test, public Observer {
protected:
    void observe(const Fetched& instruction) override { seen.push_back(instruction); }

    void left_palcode(uint64_t, bool enters_kernel) override { entries.push_back(enters_kernel); }

    void run(uint32_t word, uint64_t address = 0) {
        pipeline->step(pc, decode(word), address);
        pc += 4;
    }
    // Accounts for the last instruction, and lets everything retire.
    void finish() { pipeline->redirect(pc); }
    // Starts afresh at `start`, with its lines in the Icache and kKernelData's in the Dcache.
    void warm(uint64_t start = kKernel) {
        pc = start;
        run(ldq(1, 31), kKernelData);
        finish();
        pc = start;
        seen.clear();
    }

    // In the long run.
    double cycles_per_pass(const std::vector<uint32_t>& body, uint64_t address = 0) {
        Cycle start = 0;
        for (int pass = 0; pass < 300; pass++) {
            start = pass == 200 ? activity.cycles : start;
            pc = kKernel;
            for (const uint32_t word : body)
                run(word, address);
            run(br(-static_cast<int>(body.size()) - 1));
        }
        return static_cast<double>(activity.cycles - start) / 100;
    }

    std::vector<uint64_t> pcs(Fate fate) const {
        std::vector<uint64_t> result;
        for (const Fetched& instruction : seen)
            if (instruction.fate == fate)
                result.push_back(instruction.pc);
        return result;
    }
    Fetched first(Fate fate) const {
        return seen.at(std::ranges::find(seen, fate, &Fetched::fate) - seen.begin());
    }

    FakeHost host;
    Activity activity;
    std::unique_ptr<Pipeline> pipeline = std::make_unique<Pipeline>(host, activity, *this);
    uint64_t pc = kKernel;
    std::vector<Fetched> seen;
    std::vector<bool> entries;
};

TEST_F(Pipe, FetchesFourInstructionsACycle) {
    EXPECT_EQ(cycles_per_pass(std::vector(15, kFiller)), 4);
}

TEST_F(Pipe, DependentInstructionsAddUpTheirLatencies) {
    EXPECT_EQ(cycles_per_pass({addq(1, 1, 1), addq(1, 1, 1), addq(1, 1, 1)}), 3);
    EXPECT_EQ(cycles_per_pass({mulq(1, 1, 1), addq(1, 1, 1)}), 8);
    EXPECT_EQ(cycles_per_pass({ldq(1, 1)}, kKernelData), 3);
    EXPECT_EQ(cycles_per_pass({cmoveq(1, 2, 3)}), 2);
}

TEST_F(Pipe, TheSlowInstructionGetsTheRetireDelayAndAFullWindowStallsTheMapper) {
    cycles_per_pass({mulq(1, 1, 1), addq(31, 31, 2)});
    const Fetched multiply = seen.end()[-2], add = seen.back();
    EXPECT_EQ(multiply.retire_delay, 7U);
    EXPECT_EQ(add.retire_delay, 0U);
    EXPECT_TRUE(multiply.block.stalled());
    EXPECT_FALSE(seen.front().block.stalled());
}

TEST_F(Pipe, RetiresEightACycleAfterAMiss) {
    warm();
    run(ldq(2, 31), kKernelData + 64);
    for (int i = 1; i < 24; i++)
        run(kFiller);
    finish();
    EXPECT_GT(seen.at(0).retire_delay, 104U);
    EXPECT_EQ(seen.at(7).end, seen.at(0).end);
    EXPECT_EQ(seen.at(23).end, seen.at(0).end + 2);
}

TEST_F(Pipe, ANopIsFetchedButNotRetiredAndAConditionalMoveIsFetchedTwice) {
    run(kUnop);
    run(cmoveq(1, 2, 3));
    finish();
    EXPECT_THAT(pcs(Fate::squashed), ElementsAre(kKernel));
    EXPECT_EQ(activity.fetched, 3U);
    EXPECT_EQ(activity.retires.total(), 1U);
}

TEST_F(Pipe, OnlyTheFirstBlockOfAFillIsAnIcacheMiss) {
    for (int i = 0; i < 64; i++)
        run(kFiller);
    finish();
    EXPECT_EQ(
        std::ranges::count_if(seen, [](const Fetched& f) { return f.block.began_icache_fill; }), 4);
}

TEST_F(Pipe, ARestartedOrAbandonedInstructionCountsOnce) {
    run(kFiller);
    pc -= 4;
    run(kFiller);
    run(kFiller);
    pipeline->abandon_step();
    finish();
    EXPECT_THAT(pcs(Fate::retired), ElementsAre(kKernel));
}

// The branch is fetched in cycle 0 and kills in 6, by when blocks 0 to 3 are past the mapper.
TEST_F(Pipe, AMispredictCostsSevenCyclesOfWrongPath) {
    host.put(kKernel, std::vector(64, kFiller));
    warm();
    run(bne(2, 40));
    pc += 160;
    run(kFiller);
    finish();
    EXPECT_THAT(pcs(Fate::branch_mispredicted), ElementsAre(kKernel));
    EXPECT_EQ(pcs(Fate::killed_late).size(), 15U);
    EXPECT_EQ(pcs(Fate::killed_early).size(), 12U);
    EXPECT_EQ(first(Fate::killed_late).pc, kKernel + 4);
    EXPECT_EQ(seen.back().block.fetch - seen.front().block.fetch, 7U);
}

TEST_F(Pipe, AWrongPathFollowsBranchesInMemoryAndEndsAtAPalCall) {
    host.put(kKernel + 4, {br(6), kFiller});
    host.put(kKernel + 32, {kFiller, kCallSys, kFiller});
    warm();
    run(bne(2, 40));
    pc += 160;
    finish();
    EXPECT_THAT(pcs(Fate::killed_late), ElementsAre(kKernel + 4, kKernel + 32, kKernel + 36));
}

TEST_F(Pipe, AJumpIsMispredictedOnceAndAReturnNever) {
    warm();
    for (int pass = 0; pass < 3; pass++) {
        pc = kKernel;
        run(bsr(7));
        pc = kKernel + 32;
        run(kRet);
        pc = kKernel + 4;
        run(kJmp);
    }
    pc = kKernel;
    finish();
    EXPECT_THAT(pcs(Fate::jump_mispredicted), ElementsAre(kKernel + 4));
}

TEST_F(Pipe, ATrapAbortsAndOnlyAnArithmeticOneRetires) {
    run(ldq(1, 2), kKernelData + 1);
    pipeline->trap(Trap::unaligned);
    EXPECT_EQ(first(Fate::trapped).trap, Trap::unaligned);
    EXPECT_EQ(activity.retires.total(), 0U);
    run(kFiller);
    pipeline->trap(Trap::arithmetic);
    EXPECT_EQ(activity.retires.total(), 1U);
}

TEST_F(Pipe, PalcodeEntersTheKernelUnlessTheKernelCalledIt) {
    for (const uint64_t caller : {kText, kKernel}) {
        pipeline->step(caller, decode(kCallSys), 0);
        pipeline->step(kEmulatorPal, decode(kHwRet), 0);
        run(kFiller);
    }
    pipeline->trap(Trap::illegal_opcode);
    pipeline->step(kEmulatorPal, decode(kHwRet), 0);
    run(kFiller);
    EXPECT_THAT(entries, ElementsAre(true, false, true));
}

TEST_F(Pipe, ADtbMissAbortsRunsPalcodeAndIsFetchedAgain) {
    warm();
    run(ldq(1, 2), kData);
    run(ldq(1, 2), kData + 8);
    run(ldq(31, 2), kData + 8192);
    finish();
    // The first miss also misses on the page table.
    EXPECT_THAT(pcs(Fate::trapped), ElementsAre(kKernel, 0x8309, kKernel + 8));
    EXPECT_EQ(seen.front().trap, Trap::dtb_miss);
    EXPECT_EQ(seen.at(1).pc, 0x8301U);
    EXPECT_THAT(pcs(Fate::retired), ::testing::IsSupersetOf({kKernel, 0x8101UL, kKernel + 8}));
    EXPECT_EQ(seen.front().end + 1 - seen.front().block.fetch, 13U);
}

TEST_F(Pipe, AnItbMissShowsOnlyAsPalcode) {
    pc = kText;
    run(kFiller);
    finish();
    EXPECT_EQ(seen.front().pc & 0x7fff, 0x581U);
    EXPECT_EQ(seen.back().pc, kText);
    EXPECT_EQ(seen.back().fate, Fate::retired);
}

TEST_F(Pipe, TheItbIsConsultedOnlyOnAnIcacheMiss) {
    warm(kText);
    pipeline->invalidate_page(kText);
    run(kFiller);
    finish();
    EXPECT_THAT(pcs(Fate::retired), ElementsAre(kText));
    pc = kText + 4096;
    run(kFiller);
    EXPECT_EQ(seen.at(1).pc, 0x8581U);
}

TEST_F(Pipe, ALoadThatPassesAStoreReplaysOnceAndThenWaits) {
    warm();
    for (int pass = 0; pass < 3; pass++) {
        pc = kKernel;
        run(mulq(2, 2, 2));
        run(stq(2, 31), kKernelData);
        run(ldq(3, 31), kKernelData);
        finish();
    }
    EXPECT_THAT(pcs(Fate::trapped), ElementsAre(kKernel + 8));
    EXPECT_TRUE(first(Fate::trapped).load_store_order);
    EXPECT_EQ(activity.replays.total(), 1U);
}

TEST_F(Pipe, ALoadReplaysIfItIsWiderThanTheStoreBeforeIt) {
    for (const uint32_t store : {stq(31, 31), stb(31, 31)}) {
        EXPECT_THAT(pcs(Fate::trapped), IsEmpty());
        warm();
        run(store, kKernelData);
        run(addq(31, 31, 2));
        run(ldq(3, 2), kKernelData);
        finish();
    }
    EXPECT_EQ(first(Fate::trapped).trap, Trap::replay);
    EXPECT_FALSE(first(Fate::trapped).load_store_order);
}

}  // namespace
}  // namespace ev67::testing
