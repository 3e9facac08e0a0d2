// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/perf-data/clock.hpp"

#include <gtest/gtest.h>

#include "perfx/base/error.hpp"

namespace perfx {
namespace {

using Steady = std::chrono::steady_clock;

uint64_t nanoseconds(Steady::time_point time) {
    return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

// steady_clock is CLOCK_MONOTONIC, so the kernel's stamps can be checked from outside.
TEST(PerfClock, AStampLiesWithinTheCallAlsoAfterTheRingHasWrapped) {
    std::optional<PerfClock> clock;
    try {
        clock.emplace(CLOCK_MONOTONIC);
    } catch (const Error& error) {
        GTEST_SKIP() << error.what();
    }
    for (int round = 0; round < 2000; round++) {
        const auto before = Steady::now();
        const auto now = clock->now();
        ASSERT_GE(now.steady, before);
        ASSERT_GE(now.perf, nanoseconds(now.steady));
        ASSERT_LE(now.perf, nanoseconds(Steady::now()));
    }
}

TEST(PerfClock, EarlierAndLaterTimesConvert) {
    const PerfClock::Now now{5000, Steady::time_point(std::chrono::nanoseconds(900))};
    EXPECT_EQ(now.convert(now.steady - std::chrono::nanoseconds(300)), 4700U);
    EXPECT_EQ(now.convert(now.steady + std::chrono::nanoseconds(300)), 5300U);
}

}  // namespace
}  // namespace perfx
