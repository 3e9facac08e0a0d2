// SPDX-License-Identifier: GPL-2.0
// Tests enabling and disabling, resets, removals, hangs and the metrics.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <thread>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Prints intervals until the first row has a count, and returns it.
std::optional<uint64_t> next_count(FakeStat& perf) {
    for (int tries = 0; tries < 3000; tries++) {
        if (const auto count = perf.interval().at(0))
            return count;
        std::this_thread::sleep_for(10ms);
    }
    return kNone;
}

// Prints intervals until the first drive has received this many SMART reads, of which the last
// hangs.
void await_hang(FakeStat& perf, size_t reads) {
    while (perf.drive().reads_of(0x02) < reads) {
        ASSERT_EQ(perf.interval().at(0), kNone);
        std::this_thread::sleep_for(1ms);
    }
}

TEST(Windows, OnlyEnabledTimeCounts) {
    FakeStat perf({""});
    perf.open({kReads, "smart_temperature"});
    const auto add = [&](int reads) { perf.drive().apply("2.64.16+=" + std::to_string(reads)); };
    add(1000);
    EXPECT_EQ(perf.interval(), (Printed{kNone, kNone}));
    perf.enable(true);
    add(1);
    perf.enable(false);
    add(1000);
    perf.enable(true);
    add(20);
    perf.enable(true);
    add(300);
    perf.enable(false);
    add(1000);
    EXPECT_EQ(perf.interval(), (Printed{321, 310}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, kNone}));
    EXPECT_EQ(perf.drive().reads_of(0x02), 1U + 4) << "none while disabled";
}

TEST(Windows, AMissedBaselineNeverCountsTheDisabledTime) {
    FakeStat perf({"2.64.16+=100 @2:errno=4"});
    perf.open({kReads});
    perf.enable(true);
    EXPECT_EQ(perf.intervals(2), (Printed{kNone, 100}));
}

TEST(Windows, AMissedLastReadingIsNotCounted) {
    FakeStat perf({"2.64.16+=100 @4:errno=4"});
    perf.session.set_interval({});
    perf.start({kReads});
    perf.enable(false);
    perf.enable(true);
    perf.session.finish();
    EXPECT_EQ(perf.interval(), Printed{kNone});
}

TEST(Faults, AResetCostsOnlyThatDrivesReadingsAndOneMessage) {
    FakeStat perf(
        {"2.64.16+=10 @3:errno=4 @4:status=0x370 @5:errno=5 @7:status=0x4371", "2.64.16+=1"});
    perf.start({kReads});
    EXPECT_EQ(perf.interval(), (Printed{10, 1}));
    for (int i = 0; i < 3; i++)
        EXPECT_EQ(perf.interval(), (Printed{kNone, 1}));
    EXPECT_EQ(perf.interval(), (Printed{40, 1}));
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("nvme0: Get Log Page 0x2 failed")));
    EXPECT_EQ(perf.intervals(2), (Printed{kNone, 20}));
    EXPECT_EQ(perf.warnings.size(), 2U) << "a new outage gets a new message";
}

TEST(Faults, ARemovedDriveIsFoundAgainUnderItsNewNumber) {
    FakeStat perf({"2.64.16+=10 @3:remove", "2.64.16+=1"});
    perf.start({kReads});
    EXPECT_EQ(perf.intervals(4), (Printed{10, kNone, kNone, kNone}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, 1}));
    perf.drive().plug_in_as(5);
    EXPECT_EQ(next_count(perf), 20U);
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("nvme0: the drive was removed")));
}

TEST(Faults, AnotherDriveUnderTheOldNumberIsNotRead) {
    FakeStat perf({"@2:remove", "2.1.2=350"});
    perf.start({"nvme0/smart_temperature/"});
    perf.interval();
    perf.drive(1).plug_in_as(0);
    EXPECT_THAT(perf.intervals(3), Each(kNone));
    EXPECT_THAT(perf.drive(1).received(), IsEmpty());
}

TEST(Faults, AHungDriveIsWaitedForOnceAndNotAskedAgain) {
    FakeStat perf({"2.64.16+=10 @2:hang=600000", "2.64.16+=1"});
    perf.start({kReads});
    // The healthy drive is disabled while the timeout is short, so that it can never be late.
    perf.enable(false, 1);
    perf.session.set_interval(2ms);
    await_hang(perf, 2);
    perf.session.set_interval(1h);
    perf.enable(true);
    // If each of these intervals waited for its minute, the hang would end and give a count.
    for (int i = 0; i < 1000; i++)
        ASSERT_EQ(perf.interval(), (Printed{kNone, 1}));
    EXPECT_EQ(perf.drive().reads_of(0x02), 2U);
    perf.drive().apply("2.64.16+=500");
    perf.drive().release();
    // The late answer, and perhaps a new one.
    EXPECT_THAT(next_count(perf), ::testing::AnyOf(510U, 520U));
}

TEST(Faults, ADriveThatIsAlwaysLateIsStillCounted) {
    FakeStat perf({"2.64.16+=10 @2-999:hang=600000"}, {1min, 1ms});
    perf.start({kReads});
    for (size_t reads = 2; reads < 7; reads++) {
        await_hang(perf, reads);
        std::this_thread::sleep_for(2ms);  // This makes the answer later than the timeout.
        perf.drive().release();
        EXPECT_EQ(next_count(perf), 10U);
    }
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("nvme0: the drive did not answer in time")));
}

TEST(Faults, AnswersThatMissAShortIntervalGetNoWarning) {
    FakeStat perf({"2.64.16+=10"});
    perf.start({kReads});
    for (int round = 0; round < 5; round++) {
        perf.drive().apply("hang=600000");
        perf.session.set_interval(1ms);
        await_hang(perf, perf.drive().reads_of(0x02) + 1);
        std::this_thread::sleep_for(1ms);  // This makes the answer late.
        perf.drive().release();
        EXPECT_THAT(next_count(perf), ::testing::AnyOf(10U, 20U));
        perf.session.set_interval(1h);
        // The last interval of a run waits until the drive has caught up.
        perf.session.sample(true);
        perf.interval();
    }
    EXPECT_THAT(perf.warnings, IsEmpty());
    EXPECT_THAT(perf.notes, ElementsAre(HasSubstr("longer than half an interval")));
}

TEST(Faults, TheKernelsCountersGoOnWhileTheDriveHangs) {
    FakeStat perf({"block stat.9=32 stat.1+=5 @2:hang=600000"});
    perf.open({kReads, "block_in_flight", "block_read_ios"});
    perf.session.start();
    perf.enable(false, 1);
    perf.session.set_interval(2ms);
    await_hang(perf, 2);
    perf.session.set_interval(1h);
    perf.enable(true);
    EXPECT_EQ(perf.interval(), (Printed{kNone, 32, 5}));
}

TEST(Faults, ATransientTransportErrorIsNeverFinal) {
    FakeStat perf({"2.64.16+=10 @2-7:status=0x22"});
    perf.start({kReads});
    EXPECT_THAT(perf.intervals(6), Each(kNone));
    EXPECT_EQ(perf.intervals(2), (Printed{70, 10}));
    EXPECT_EQ(perf.warnings.size(), 1U);
}

TEST(Faults, WithoutABaselineTheOpenFailsIfNothingElseIsCounted) {
    FakeStat perf({"@1:status=0x370"});
    EXPECT_EQ(perf.start({kReads}), Errors{EAGAIN});
    FakeStat hung({"@1:hang=600000"}, {50ms, 50ms});
    EXPECT_EQ(hung.start({kReads}), Errors{EAGAIN});
    EXPECT_THAT(hung.open_errors, ElementsAre("nvme0: the drive did not answer in time"));
}

TEST(Faults, OtherwiseCountingStartsWithTheFirstGoodReading) {
    FakeStat perf({"2.64.16=9000 2.64.16+=10 @1:status=0x370"});
    EXPECT_EQ(perf.start({kReads}, false), Errors{0});
    EXPECT_EQ(perf.intervals(2), (Printed{kNone, 10}));
    EXPECT_EQ(perf.warnings.size(), 1U);
}

TEST(Faults, ALaterRunOutlivesItsDrive) {
    FakeStat perf({"@3:remove"});
    perf.start({"smart_temperature"});
    EXPECT_EQ(perf.interval(), Printed{310});
    EXPECT_EQ(perf.start({"smart_temperature"}), Errors{0});
    EXPECT_EQ(perf.interval(), Printed{kNone});
}

}  // namespace
}  // namespace perfx::nvme::testing
