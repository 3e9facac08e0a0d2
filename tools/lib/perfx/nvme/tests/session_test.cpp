// SPDX-License-Identifier: GPL-2.0
// Time: enabling and disabling, resets, removals and hangs; and the metrics.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <thread>

#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/tests/rig.hpp"

namespace perfx::nvme::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Errors = std::vector<int>;
using Strings = std::vector<std::string>;

constexpr auto kNone = kNotCounted;
constexpr const char* kReads = "smart_host_read_commands";

// Waits out a late answer.
std::optional<uint64_t> next_count(Rig& rig) {
    for (int tries = 0; tries < 3000; tries++) {
        if (const auto count = rig.interval().at(0))
            return count;
        std::this_thread::sleep_for(10ms);
    }
    return kNone;
}

TEST(Windows, OnlyEnabledTimeCounts) {
    Rig rig({""});
    rig.open({kReads, "smart_temperature"});
    const auto add = [&](int reads) { rig.drive().apply("2.64.16+=" + std::to_string(reads)); };
    add(1000);
    EXPECT_EQ(rig.interval(), (Printed{kNone, kNone}));
    rig.enable(true);
    add(1);
    rig.enable(false);
    add(1000);
    rig.enable(true);
    add(20);
    rig.enable(true);
    add(300);
    rig.enable(false);
    add(1000);
    EXPECT_EQ(rig.interval(), (Printed{321, 310}));
    EXPECT_EQ(rig.interval(), (Printed{kNone, kNone}));
    EXPECT_EQ(rig.drive().reads_of(0x02), 1U + 4) << "none while disabled";
}

TEST(Windows, AMissedBaselineNeverCountsTheDisabledTime) {
    Rig rig({"2.64.16+=100 @2:errno=4"});
    rig.open({kReads});
    rig.enable(true);
    EXPECT_EQ(rig.intervals(2), (Printed{kNone, 100}));
}

TEST(Windows, AMissedLastReadingIsNotCounted) {
    Rig rig({"2.64.16+=100 @4:errno=4"});
    rig.session.set_interval({});
    rig.start({kReads});
    rig.enable(false);
    rig.enable(true);
    rig.session.finish();
    EXPECT_EQ(rig.interval(), Printed{kNone});
}

TEST(Faults, AResetCostsOnlyThatDrivesReadingsAndOneMessage) {
    Rig rig({"2.64.16+=10 @3:errno=4 @4:status=0x370 @5:errno=5 @7:status=0x4371", "2.64.16+=1"});
    rig.start({kReads});
    EXPECT_EQ(rig.interval(), (Printed{10, 1}));
    for (int i = 0; i < 3; i++)
        EXPECT_EQ(rig.interval(), (Printed{kNone, 1}));
    EXPECT_EQ(rig.interval(), (Printed{40, 1}));
    EXPECT_THAT(rig.warnings, ElementsAre(HasSubstr("nvme0: Get Log Page 0x2 failed")));
    EXPECT_EQ(rig.intervals(2), (Printed{kNone, 20}));
    EXPECT_EQ(rig.warnings.size(), 2U) << "a new spell gets a new message";
}

TEST(Faults, ARemovedDriveIsFoundAgainUnderItsNewNumber) {
    Rig rig({"2.64.16+=10 @3:remove", "2.64.16+=1"});
    rig.start({kReads});
    EXPECT_EQ(rig.intervals(4), (Printed{10, kNone, kNone, kNone}));
    EXPECT_EQ(rig.interval(), (Printed{kNone, 1}));
    rig.drive().plug_in_as(5);
    EXPECT_EQ(next_count(rig), 20U);
    EXPECT_THAT(rig.warnings, ElementsAre(HasSubstr("nvme0: the drive was removed")));
}

TEST(Faults, AnotherDriveUnderTheOldNumberIsNotRead) {
    Rig rig({"@2:remove", "2.1.2=350"});
    rig.start({"nvme0/smart_temperature/"});
    rig.interval();
    rig.drive(1).plug_in_as(0);
    EXPECT_THAT(rig.intervals(3), Each(kNone));
    EXPECT_THAT(rig.drive(1).received(), IsEmpty());
}

TEST(Faults, AHungDriveIsWaitedForOnceAndNotAskedAgain) {
    Rig rig({"2.64.16+=10 @2:hang=600000", "2.64.16+=1"}, {1min, 1s});
    rig.start({kReads});
    // Were each of these to wait, the test would outlast the hang.
    for (int i = 0; i < 1000; i++)
        ASSERT_EQ(rig.interval(), (Printed{kNone, 1}));
    EXPECT_EQ(rig.drive().reads_of(0x02), 2U);
    rig.drive().apply("2.64.16+=500");
    rig.drive().release();
    // The late answer, and perhaps a new one.
    EXPECT_THAT(next_count(rig), ::testing::AnyOf(510U, 520U));
    EXPECT_THAT(rig.warnings, ElementsAre(HasSubstr("nvme0: the drive did not answer in time")));
}

TEST(Faults, ADriveThatIsAlwaysLateIsStillCounted) {
    Rig rig({"2.64.16+=10 @2-999:hang=30"}, {1min, 1ms});
    rig.start({kReads});
    for (int i = 0; i < 5; i++)
        EXPECT_THAT(next_count(rig), ::testing::AnyOf(10U, 20U));
    EXPECT_LE(rig.warnings.size(), 1U);
}

TEST(Faults, WithoutABaselineTheOpenFailsIfNothingElseIsCounted) {
    Rig rig({"@1:status=0x370"});
    EXPECT_EQ(rig.start({kReads}), Errors{EAGAIN});
    Rig hung({"@1:hang=600000"}, {50ms, 50ms});
    EXPECT_EQ(hung.start({kReads}), Errors{EAGAIN});
    EXPECT_THAT(hung.refusals, ElementsAre("nvme0: the drive did not answer in time"));
}

TEST(Faults, OtherwiseCountingStartsWithTheFirstGoodReading) {
    Rig rig({"2.64.16=9000 2.64.16+=10 @1:status=0x370"});
    EXPECT_EQ(rig.start({kReads}, false), Errors{0});
    EXPECT_EQ(rig.intervals(2), (Printed{kNone, 10}));
    EXPECT_EQ(rig.warnings.size(), 1U);
}

TEST(Faults, ALaterRunOutlivesItsDrive) {
    Rig rig({"@3:remove"});
    rig.start({"smart_temperature"});
    EXPECT_EQ(rig.interval(), Printed{310});
    EXPECT_EQ(rig.start({"smart_temperature"}), Errors{0});
    EXPECT_EQ(rig.interval(), Printed{kNone});
}

Strings metric_labels(Rig& rig, const Strings& items, const std::set<unsigned>& ocp_named = {}) {
    Strings labels;
    try {
        for (const Row& row : metric_rows(rig.session, items, ocp_named)) {
            labels.push_back(row.label.value_or("") +
                             (row.metric ? metrics()[row.metric - 1].name : ""));
        }
    } catch (const ParseError& error) {
        labels.push_back(error.message);
    }
    return labels;
}

std::optional<double> value_of(size_t metric, const char* event, Count count,
                               const char* previous_event = "fdp_mbe", Count previous = {}) {
    return evaluate(metrics()[metric], {*find_event(event), count},
                    Measure{*find_event(previous_event), previous});
}

TEST(Metrics, TheGroupHasEachMetricOnce) {
    Rig rig({"", "ocp log00"});
    EXPECT_THAT(metric_labels(rig, {"NVMe:nvme1", "nvme_read_iops:nvme_FAKE1"}),
                ElementsAre("nvme1/smart_temperature/nvme_temperature_celsius",
                            "nvme1/smart_host_read_commands/nvme_read_iops",
                            "nvme1/smart_host_write_commands/nvme_write_iops",
                            "nvme1/smart_data_units_read/nvme_read_bandwidth",
                            "nvme1/smart_data_units_written/nvme_write_bandwidth",
                            "nvme1/ocp_physical_media_units_written/nvme_write_amplification"));
    EXPECT_THAT(metric_labels(rig, {"nvme_iops"}), ElementsAre(HasSubstr("`nvme_iops'")));
}

TEST(Metrics, AmplificationUsesEachDrivesBestLog) {
    Rig rig({"fdp ocp log00", "fdp-off ocp log00", "endurance ocp", ""});
    EXPECT_THAT(metric_labels(rig, {"nvme_write_amplification"}),
                ElementsAre("nvme0/fdp_hbmw/", "nvme0/fdp_mbmw/nvme_write_amplification",
                            "nvme1/smart_data_units_written/",
                            "nvme1/ocp_physical_media_units_written/nvme_write_amplification",
                            "nvme2/endurance_data_units_written/",
                            "nvme2/endurance_media_units_written/nvme_write_amplification"));
    EXPECT_THAT(rig.notes, ElementsAre(HasSubstr("nvme3: no write amplification")));
    EXPECT_EQ(rig.drive(2).reads_of(0xc0), 0U);
    EXPECT_THAT(metric_labels(rig, {"nvme_write_amplification:nvme2"}, {2}).at(1),
                HasSubstr("ocp_physical"));
    EXPECT_THAT(metric_labels(rig, {"nvme_write_amplification:nvme3"}),
                ElementsAre(HasSubstr("advertises no FDP, OCP or Endurance Group log")));
}

TEST(Metrics, Values) {
    constexpr uint64_t kTwoSeconds = 2'000'000'000;
    EXPECT_NEAR(value_of(0, "smart_temperature", {250, 1}).value_or(0), -23.15, 1e-9);
    EXPECT_EQ(value_of(0, "smart_temperature", {0, 0}), kNone);
    EXPECT_EQ(value_of(1, kReads, {3000, kTwoSeconds}), 1500);
    EXPECT_EQ(value_of(3, "smart_data_units_read", {1000, kTwoSeconds}), 256);
    EXPECT_EQ(value_of(5, "fdp_mbmw", {10, 1}, "fdp_hbmw", {4, 1}), 2.5);
    EXPECT_EQ(value_of(5, "ocp_physical_media_units_written", {102'400'000, 1},
                       "smart_data_units_written", {100, 1}),
              2);
}

TEST(Metrics, NoRatioFromCoarseStaleOrMismatchedCounts) {
    const char* media = "endurance_media_units_written";
    const char* host = "endurance_data_units_written";
    EXPECT_EQ(value_of(5, media, {30, 1}, host, {10, 1}), 3);
    EXPECT_EQ(value_of(5, media, {30, 1}, host, {9, 1}), kNone);
    EXPECT_EQ(value_of(5, "fdp_mbmw", {10, 1}, "fdp_hbmw", {0, 1}), kNone);
    EXPECT_EQ(value_of(5, "fdp_mbmw", {0, 1}, "fdp_hbmw", {10, 1}), kNone);
    EXPECT_EQ(value_of(5, "fdp_mbmw", {20, 2}, "fdp_hbmw", {10, 1}), kNone);
}

}  // namespace
}  // namespace perfx::nvme::testing
