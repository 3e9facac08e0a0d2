// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/interval.hpp"

#include <gtest/gtest.h>

#include <random>

namespace perfx::profileme {
namespace {

Sum samples(int count, double weight = 1) {
    Sum sum;
    for (; count; count--)
        sum.add(weight);
    return sum;
}

// Clopper and Pearson's exact limits, from a table of the beta distribution.
TEST(Interval, HoldsTheExactBinomialIntervalAndLittleMore) {
    struct Case {
        int part, rest;
        double low, high;
    };
    for (const Case exact : {Case{10, 90, 0.0490, 0.1762}, Case{50, 50, 0.3983, 0.6017},
                             Case{0, 100, 0, 0.0362}, Case{20, 0, 0.8316, 1}}) {
        const Interval share = share_interval(samples(exact.part, 7), samples(exact.rest, 7));
        EXPECT_LE(share.low, exact.low + 1e-4);
        EXPECT_GE(share.high, exact.high - 1e-4);
        EXPECT_LT(share.high - share.low, 1.3 * (exact.high - exact.low));
    }
}

TEST(Interval, OneLongDelayProvesNothing) {
    EXPECT_EQ(competing_share_interval(samples(1, 1000), samples(1000)).low, 0);
    EXPECT_LT(competing_share_interval(samples(1, 1000) + samples(100), samples(1000)).low, 0.01);
}

// 2000 parts with shares as 1/rank; every third has its weight in delays of 100 cycles.
TEST(Interval, TheLowerLimitsOfAllCompetitorsHoldAtOnce) {
    constexpr int kParts = 2000, kProfiles = 200;
    std::mt19937 random(1);
    double all = 0;
    for (int rank = 1; rank <= kParts; rank++)
        all += 1.0 / rank;
    int wrong_alone = 0, wrong_competing = 0;
    for (int profile = 0; profile < kProfiles; profile++) {
        std::vector<Sum> sums;
        Sum whole;
        for (int rank = 1; rank <= kParts; rank++) {
            const double delay = rank % 3 ? 1 : 100;
            whole += sums.emplace_back(
                samples(std::poisson_distribution(50'000 / all / rank / delay)(random), delay));
        }
        bool alone = false, competing = false;
        for (int rank = 1; rank <= kParts; rank++) {
            const Sum& part = sums[rank - 1];
            // Only an estimate that is well above the truth can have its lower limit above it.
            if (const double truth = 1 / all / rank; part.total > 1.1 * truth * whole.total) {
                alone = alone || share_interval(part, whole - part).low > truth;
                competing = competing || competing_share_interval(part, whole - part).low > truth;
            }
        }
        wrong_alone += alone;
        wrong_competing += competing;
    }
    // At most 2.5% of 200 are expected, and 5 + 3 * sqrt(5) is under 12.
    EXPECT_LT(wrong_competing, 12);
    EXPECT_GT(wrong_alone, kProfiles / 2);
}

}  // namespace
}  // namespace perfx::profileme
