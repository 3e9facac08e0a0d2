// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/findings.hpp"

#include <gmock/gmock.h>

#include <random>

#include "perfx/profileme/tests/analyser.hpp"

namespace perfx::profileme {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// From GNU as: "ldq t0,8(t0)", "stq t0,8(a0)", "ret", and "bne t0" back over `count` instructions.
constexpr std::uint32_t kLdqT0T0 = 0xa4210008, kStqT0 = 0xb4300008, kRet = 0x6bfa8001;
constexpr std::uint32_t bne_back(unsigned count) { return 0xf43fffff - count; }
constexpr std::uint64_t kTak = 1;

class Finder : public Analyser {
protected:
    Findings findings() const { return findings_of(section(), profile, SymbolFilter()); }

    // Each finding's subject, with its causes.
    static std::vector<std::string> summary(const std::vector<Finding>& list) {
        std::vector<std::string> lines;
        for (const Finding& finding : list) {
            lines.push_back(subject_of(finding) + ":");
            for (const Cause& cause : finding.causes)
                lines.back().append(" ").append(cause.key);
        }
        return lines;
    }
    std::string first() const { return summary(findings().narrow).at(0); }

    // Every instruction of `code` takes a cycle, and every branch is taken.
    void run_all(int times) {
        for (std::uint64_t pc = 0; pc < 4 * code.size(); pc += 4)
            add(pc, times, {.delay = 1, .flags = kVal | kTak});
    }
};

TEST_F(Finder, AFewLongDelaysAreNoFindingButAReasonForMoreSamples) {
    code = {kLdqT0, kAddqT1};
    add(0, 1, {.delay = 170});
    add(0, 1, {.delay = 20, .i_stat = trap_type(6)});
    add(4, 2000, {.delay = 1});
    EXPECT_THAT(summary(findings().narrow), ElementsAre("f+0x4: frequent"));
    EXPECT_GT(findings().samples_needed, 2 * 2002U);
    EXPECT_FALSE(findings().flat);
}

TEST_F(Finder, TheSamplesThatItAsksForAreEnough) {
    code = {kLdqT0, kAddqT1};
    const auto record = [this] {
        add(0, 3, {.delay = 100});
        add(4, 1000, {.delay = 1});
    };
    record();
    for (auto runs = findings().samples_needed.value() / 1003; runs > 1; runs--)
        record();
    EXPECT_THAT(summary(findings().narrow), ElementsAre("f+0x4: frequent", "f+0x0: slow-load"));
    EXPECT_FALSE(findings().samples_needed);
}

TEST_F(Finder, AnInstructionThatMayBeLargeIsListedWithItsLowerLimitAlone) {
    code = {kLdqT0, kAddqT1};
    add(0, 10, {.delay = 100});
    add(4, 9000, {.delay = 1});
    const Finding load = findings().narrow.at(1);
    EXPECT_EQ(load.claim(), load.share.low);
    EXPECT_LT(load.claim(), 0.05);
    EXPECT_TRUE(findings().samples_needed);
}

TEST_F(Finder, TheSurerOfTwoLikeSharesComesFirst) {
    code = {kLdqT0, kAddqT1, kAddqT1};
    add(0, 40, {.delay = 100});
    add(4, 3900, {.delay = 1});
    add(8, 1000, {.delay = 1});
    const auto list = findings().narrow;
    EXPECT_EQ(first(), "f+0x4: frequent");
    EXPECT_GT(list.at(1).share.value, list.at(0).share.value);
    EXPECT_EQ(list.at(1).samples, 40U);
}

TEST_F(Finder, EveryInstructionWithFivePercentIsListed) {
    code.assign(12, kAddqT1);
    run_all(200);
    EXPECT_EQ(findings().narrow.size(), 12U);
}

TEST_F(Finder, AFlatProfileIsCalledSoAndGoesUpToTheLoop) {
    code.assign(130, kAddqT1);
    code[109] = bne_back(99);
    run_all(50);
    EXPECT_TRUE(findings().flat);
    EXPECT_THAT(findings().narrow, IsEmpty());
    EXPECT_THAT(summary(findings().wide), ElementsAre("the loop from f+0x28 to f+0x1b4:"));
}

TEST_F(Finder, ABranchBackToASharedTailIsNoLoop) {
    code.assign(130, kAddqT1);
    code[50] = kRet;
    code[109] = bne_back(99);
    run_all(50);
    EXPECT_THAT(summary(findings().wide), ElementsAre("the function f:"));
}

TEST_F(Finder, ATrapThatFewSamplesSawIsNotNamed) {
    code = {kLdqT0};
    add(0, 300, {.delay = 1});
    add(0, 2, {.delay = 13, .i_stat = trap_type(6)});
    EXPECT_EQ(first(), "f+0x0: frequent");
    add(0, 320, {.delay = 13, .i_stat = trap_type(6)});
    EXPECT_EQ(first(), "f+0x0: dtb-miss");
    EXPECT_THAT(findings().narrow[0].causes[0].explanation, HasSubstr("in 100% of its executions"));
}

TEST_F(Finder, ACacheMissIsNamedOnlyForDelaysThatAHitCannotHave) {
    code = {kLdqT0};
    add(0, 200, {.delay = 4});
    EXPECT_EQ(first(), "f+0x0: unknown");
    add(0, 100, {.delay = 13});
    EXPECT_THAT(findings().narrow.at(0).causes.at(0).explanation, HasSubstr("64 KB Dcache"));
    add(0, 100, {.delay = 110});
    EXPECT_THAT(findings().narrow.at(0).causes.at(0).explanation, HasSubstr("from memory"));
}

TEST_F(Finder, LoadsThatShareTheWaitForMemoryAreNotTakenForBcacheHits) {
    code = {kLdqT0};
    add(0, 100, {.delay = 108 / 3});
    EXPECT_THAT(findings().narrow.at(0).causes.at(0).explanation, HasSubstr("from memory"));
}

TEST_F(Finder, AWaitIsTracedToTheLoadThatFeedsIt) {
    code = {kLdqT0, kAddqT1, kAddqT0};
    add(0, 50);
    add(4, 50);
    add(8, 50, {.delay = 90});
    EXPECT_THAT(findings().narrow.at(0).causes.at(0).explanation,
                testing::ContainsRegex("ldq t0,8.a0.\" at f.0x0 .* from memory"));
}

TEST_F(Finder, SlowArithmeticAndMereFrequencyAreToldApart) {
    code = {kAddqT1, kMulqT0, kDivt};
    add(0, 100, {.delay = 1});
    EXPECT_EQ(first(), "f+0x0: frequent");
    add(4, 100, {.delay = 7});
    EXPECT_EQ(first(), "f+0x4: latency");
    add(8, 100, {.delay = 15});
    EXPECT_EQ(first(), "f+0x8: divide");
}

TEST_F(Finder, AMispredictIsChargedToTheBranchNotToWhatFollows) {
    code = {kBeqOverOne, kAddqT0, kAddqT1};
    add(0, 100);
    add(0, 100, {.delay = 1, .i_stat = kTrp | kMis});
    add(8, 100, {.delay = 3, .window = 5});
    add(8, 200, {.delay = 1, .window = 5});
    // The branch has 100 cycles of its own, and 7 for each mispredict.
    EXPECT_EQ(first(), "f+0x0: mispredict");
    EXPECT_DOUBLE_EQ(findings().narrow[0].share.value, 0.8);
}

TEST_F(Finder, AnUnalignedAccessIsChargedItsPartOfTheCodeThatOthersUseToo) {
    code = {kLdqT0, kAddqT1};
    kernel_names = {"do_entUnaUser", "entUna", "___ratelimit", "restore_all"};
    add(0, 100, {.delay = 3, .i_stat = trap_type(5)});
    add(4, 1000, {.delay = 1});
    // 100 unaligned traps and 100 system calls, in each instruction a cycle.
    for (const std::uint64_t pmpc : {kKernel, kKernel + kFunctionSize, kKernel + 2 * kFunctionSize,
                                     std::uint64_t{0x8281}, std::uint64_t{0xb0c1}}) {
        add(pmpc, 100, {.delay = 1});
    }
    for (const std::uint64_t pmpc :
         {kKernel + 3 * kFunctionSize, std::uint64_t{0xafc1}, std::uint64_t{0xd001}}) {
        add(pmpc, 200, {.delay = 1});
    }
    // Its own 3 + 7 cycles, four routines of its own, and half of the three that are shared.
    EXPECT_EQ(first(), "f+0x0: unaligned");
    EXPECT_DOUBLE_EQ(findings().narrow[0].share.value, 1700.0 / 3100);
}

TEST_F(Finder, AHandlerIsAFindingItselfWhileItsCallersAreUnsure) {
    code = {kLdqT0};
    add(0, 2, {.delay = 10, .i_stat = trap_type(5)});
    add(kKernel, 1000, {.delay = 1});
    EXPECT_THAT(findings().narrow, IsEmpty());
    EXPECT_THAT(summary(findings().wide),
                ElementsAre("the handler of unaligned accesses: unaligned"));
    EXPECT_THAT(findings().wide[0].causes[0].explanation, HasSubstr("f+0x0 (2 samples)"));
}

TEST_F(Finder, AnOrdinaryUserIsToldOfUnalignedAccessesHoweverFew) {
    code = {kLdqT0, kAddqT1};
    event = profile.add_event({"user", {.exclude_kernel = true}});
    add(0, 1, {.delay = 10, .i_stat = trap_type(5)});
    add(4, 5000, {.delay = 1});
    EXPECT_THAT(findings().remarks, testing::Contains(HasSubstr("seen at f+0x0 (1 sample)")));
}

TEST_F(Finder, AFlowOfPalcodeIsOneFinding) {
    add(0xb0c1, 30, {.delay = 1});
    add(0xb0c9, 30, {.delay = 5});
    EXPECT_THAT(summary(findings().narrow), ElementsAre("PAL callsys: palcode"));
}

TEST_F(Finder, ASpinLoopIsOneFinding) {
    code = {kLdqT0, kAddqT1, bne_back(2)};
    run_all(100);
    EXPECT_THAT(summary(findings().narrow), ElementsAre("the loop from f+0x0 to f+0x8: spin"));
}

TEST_F(Finder, ALoopThatFollowsPointersCountsOrStoresDoesNotSpin) {
    code = {kLdqT0T0, bne_back(1), kAddqT0, bne_back(1), kLdqT0, kStqT0, bne_back(2)};
    run_all(100);
    EXPECT_THAT(summary(findings().narrow),
                testing::AllOf(testing::SizeIs(7), testing::Each(HasSubstr("frequent"))));
}

TEST_F(Finder, TheIdleLoopIsNamedAndUnknownCodeGetsNoAdvice) {
    kernel_names = {"cpu_idle_poll", "_raw_spin_lock"};
    add(kKernel, 500, {.delay = 1});
    add(kKernel + 4, 500, {.delay = 1});
    add(kKernel + kFunctionSize, 200, {.delay = 1});
    EXPECT_THAT(summary(findings().narrow),
                ElementsAre("the function cpu_idle_poll: idle", "_raw_spin_lock+0x0: unknown"));
}

TEST_F(Finder, ChargingMovesTimeAndMakesNone) {
    std::mt19937 random(1);
    const std::uint64_t i_stats[] = {0, 0, kTrp | kMis, trap_type(5), trap_type(6)};
    for (int i = 0; i < 32; i++)
        code.push_back(std::array{kLdqT0, kBeqOverOne, kJsr}.at(random() % 3));
    for (int i = 0; i < 2000; i++) {
        const std::uint64_t pcs[] = {random() % 32 * 4, kKernel, kPalDtbMiss, 0x8281, 0xafc1};
        add(pcs[random() % 5], 1, {.delay = random() % 20, .i_stat = i_stats[random() % 5]});
    }
    const Costs costs(section());
    double charged = 0;
    for (const Instructions function : costs.functions())
        charged += costs.of(function).total().total;
    EXPECT_NEAR(charged, sum_of(section()).caused.total, 1e-3);
}

}  // namespace
}  // namespace perfx::profileme
