// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/throttling.hpp"

#include <gmock/gmock.h>
#include <linux/perf_event.h>

namespace perfx::profileme {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Optional;

constexpr std::uint64_t kTick = 1'000'000, kGap = 10'000;

// What the kernel writes for a thread that would take 100 samples a tick but is allowed `limit`.
// The clock moves in steps of `resolution`.
void run(Throttling& throttling, std::uint64_t start, unsigned ticks, unsigned limit,
         std::uint64_t resolution = 1, std::uint32_t thread = 7) {
    const auto add = [&](std::uint32_t type, std::uint64_t time) {
        throttling.add({type, 0, thread, time / resolution * resolution});
    };
    add(PERF_RECORD_UNTHROTTLE, start);
    for (std::uint64_t tick = start; tick < start + ticks * kTick; tick += kTick) {
        for (unsigned sample = 1; sample < limit; sample++)
            add(PERF_RECORD_SAMPLE, tick + sample * kGap);
        add(PERF_RECORD_THROTTLE, tick + limit * kGap);
        add(PERF_RECORD_SAMPLE, tick + limit * kGap);
        add(PERF_RECORD_UNTHROTTLE, tick + kTick);
    }
}

TEST(Throttling, FindsTheSamplesThatTheLimitWithheld) {
    for (const unsigned limit : {1, 2, 25, 97}) {
        Throttling throttling;
        run(throttling, kTick, 50, limit);
        EXPECT_EQ(throttling.cost().samples, 50 * limit);
        EXPECT_THAT(throttling.cost().missing, Optional(50.0 * (100 - limit))) << limit;
    }
}

TEST(Throttling, KeepsThreadsApart) {
    Throttling throttling;
    throttling.add({PERF_RECORD_THROTTLE, 0, 8, kTick});
    run(throttling, kTick, 10, 25);
    EXPECT_EQ(throttling.cost().throttles, 11);
    EXPECT_THAT(throttling.cost().missing, Optional(750.0));
}

TEST(Throttling, ChargesNothingForSleep) {
    Throttling throttling;
    run(throttling, kTick, 10, 25);
    throttling.add({PERF_RECORD_THROTTLE, 0, 7, 11 * kTick + kGap});
    throttling.add({PERF_RECORD_SAMPLE, 0, 7, 11 * kTick + kGap});
    run(throttling, 5000 * kTick, 10, 25);
    EXPECT_THAT(throttling.cost().missing, Optional(1500.0));
}

TEST(Throttling, DoesNotGuessFromAClockThatCountsTicks) {
    Throttling throttling;
    run(throttling, kTick, 50, 25, kTick);
    EXPECT_EQ(throttling.cost().missing, std::nullopt);
    EXPECT_THAT(describe(throttling.cost()), Contains(HasSubstr("is unknown")));
}

TEST(Throttling, SaysThatItEstimatesAndWhatToDo) {
    EXPECT_TRUE(describe({.throttles = 0, .samples = 9, .missing = {}}).empty());
    const auto text = describe({.throttles = 50, .samples = 1250, .missing = 3749});
    EXPECT_THAT(text,
                Contains(HasSubstr("an estimated 3700 or more samples (at least 75% of all)")));
    EXPECT_THAT(text, Contains(HasSubstr("longer period (-c)")));
}

}  // namespace
}  // namespace perfx::profileme
