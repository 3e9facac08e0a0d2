// SPDX-License-Identifier: GPL-2.0
#include "ev67/pipeline/predictor.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ev67 {
namespace {

// Of the last 1000 outcomes at 0x100, where each follows `noise` random branches elsewhere.
template <typename Outcome>
int mispredicts(int noise, Outcome outcome) {
    BranchPredictor predictor;
    std::mt19937 random(1);
    int wrong = 0;
    for (int i = 0; i < 100000; i++) {
        bool last = false;
        for (int other = 0; other < noise; other++) {
            last = random() & 1;
            predictor.resolve(0x200, last);
        }
        const bool taken = outcome(i, last, random() & 1);
        const bool right = predictor.predict(0x100, predictor.history()) == taken;
        wrong += predictor.resolve(0x100, taken) != right ? 1000 : !right && i >= 99000;
    }
    return wrong;
}

TEST(BranchPredictor, LearnsALoopAsLongAsItsHistory) {
    EXPECT_EQ(mispredicts(0, [](int i, bool, bool) { return i % 10 != 0; }), 0);
    EXPECT_EQ(mispredicts(0, [](int i, bool, bool) { return i % 50 != 0; }), 20);
}

TEST(BranchPredictor, LocalHistorySeesThroughOtherBranches) {
    EXPECT_LT(mispredicts(12, [](int i, bool, bool) { return i % 2 != 0; }), 250);
}

TEST(BranchPredictor, GlobalHistorySeesABranchThatFollowsAnother) {
    EXPECT_LT(mispredicts(1, [](int, bool last, bool) { return last; }), 100);
}

TEST(BranchPredictor, MissesHalfOfRandomOutcomes) {
    EXPECT_NEAR(mispredicts(0, [](int, bool, bool coin) { return coin; }), 500, 60);
}

TEST(JumpPredictor, ExpectsTheLastTarget) {
    JumpPredictor jumps;
    jumps.learn(0x100, 0x5000);
    jumps.learn(0x200, 0x6000);
    jumps.learn(0x100, 0x7000);
    EXPECT_EQ(jumps.predict(0x100), 0x7000U);
    EXPECT_EQ(jumps.predict(0x200), 0x6000U);
}

TEST(ReturnStack, Holds32Calls) {
    ReturnStack stack;
    for (uint64_t call = 1; call <= 33; call++)
        stack.push(call);
    for (uint64_t call = 33; call > 1; call--)
        EXPECT_EQ(stack.pop(), call);
    EXPECT_NE(stack.pop(), 1U);
}

}  // namespace
}  // namespace ev67
