// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/metrics.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Strings metric_labels(FakeStat& perf, const Strings& items,
                      const std::set<unsigned>& ocp_named = {}) {
    Strings labels;
    try {
        for (const Row& row : metric_rows(perf.session, items, ocp_named)) {
            labels.push_back(row.label.value_or("") +
                             (row.metric ? metrics()[row.metric - 1].name : ""));
        }
    } catch (const ParseError& error) {
        labels.push_back(error.what());
    }
    return labels;
}

std::optional<double> value_of(size_t metric, const char* event, Count count,
                               const char* previous_event = "fdp_mbe", Count previous = {}) {
    return evaluate(metrics()[metric], {*find_event(event), count},
                    Measure{*find_event(previous_event), previous});
}

TEST(Metrics, TheGroupHasEachMetricOnce) {
    FakeStat perf({"", "ocp log00"});
    EXPECT_THAT(metric_labels(perf, {"NVMe:nvme1", "nvme_read_iops:nvme_FAKE1"}),
                ElementsAre("nvme1/smart_temperature/nvme_temperature_celsius",
                            "nvme1/smart_host_read_commands/nvme_read_iops",
                            "nvme1/smart_host_write_commands/nvme_write_iops",
                            "nvme1/smart_data_units_read/nvme_read_bandwidth",
                            "nvme1/smart_data_units_written/nvme_write_bandwidth",
                            "nvme1/ocp_physical_media_units_written/nvme_write_amplification"));
    EXPECT_THAT(metric_labels(perf, {"nvme_iops"}), ElementsAre(HasSubstr("`nvme_iops'")));
}

TEST(Metrics, AmplificationUsesEachDrivesBestLog) {
    FakeStat perf({"fdp ocp log00", "fdp-off ocp log00", "endurance ocp", ""});
    EXPECT_THAT(metric_labels(perf, {"nvme_write_amplification"}),
                ElementsAre("nvme0/fdp_hbmw/", "nvme0/fdp_mbmw/nvme_write_amplification",
                            "nvme1/smart_data_units_written/",
                            "nvme1/ocp_physical_media_units_written/nvme_write_amplification",
                            "nvme2/endurance_data_units_written/",
                            "nvme2/endurance_media_units_written/nvme_write_amplification"));
    EXPECT_THAT(perf.notes, ElementsAre(HasSubstr("nvme3: no write amplification")));
    EXPECT_EQ(perf.drive(2).reads_of(0xc0), 0U);
    EXPECT_THAT(metric_labels(perf, {"nvme_write_amplification:nvme2"}, {2}).at(1),
                HasSubstr("ocp_physical"));
    EXPECT_THAT(metric_labels(perf, {"nvme_write_amplification:nvme3"}),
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
