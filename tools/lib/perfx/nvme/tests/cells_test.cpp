// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/cells.hpp"

#include <gtest/gtest.h>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {
namespace {

// The numbers that recordings hold.
constexpr uint64_t kCelsius = 1;
constexpr uint64_t kWriteBandwidth = 5;
constexpr uint64_t kAmplification = 6;

constexpr perfx_nvme_style kHumanReadable{true, false, false};
constexpr perfx_nvme_style kMachineReadable{false, false, false};

perfx_nvme_measure second_of(const char* event, uint64_t metric, double mean, unsigned runs = 1) {
    return {{3, find_event(event)->config(), 0, metric}, mean, 1'000'000'000, runs};
}

TEST(Cells, OnlyAFieldThatNeedsQuotesGetsThem) {
    EXPECT_EQ(csv_field("nvme0/a,b/", ";"), "nvme0/a,b/");
    EXPECT_EQ(csv_field("nvme0/a,b/", ","), R"("nvme0/a,b/")");
    EXPECT_EQ(csv_field(R"(6" disk)", ","), R"("6"" disk")");
}

TEST(Cells, AMeanOfLessThanAUnitKeepsItsRate) {
    const auto quarter = second_of("smart_data_units_written", kWriteBandwidth, 0.25, 4);
    const MetricCell cell = metric_cell(quarter, nullptr, kHumanReadable).value();
    EXPECT_DOUBLE_EQ(cell.value, 0.512 / 4);
    EXPECT_EQ(cell.title, "MB/s  nvme_write_bandwidth");
}

TEST(Cells, AGaugeIsNotAddedUpOverTheRuns) {
    const auto temperature = second_of("smart_temperature", kCelsius, 300, 4);
    EXPECT_NEAR(metric_cell(temperature, nullptr, kHumanReadable).value().value, 26.85, 1e-9);
}

TEST(Cells, AColumnNamesItsDrive) {
    const auto temperature = second_of("smart_temperature", kCelsius, 300);
    EXPECT_EQ(metric_cell(temperature, nullptr, {false, true, true}).value().title,
              "C  nvme_temperature_celsius [nvme3]");
}

TEST(Cells, AmplificationNeedsTheSameDrivesPreviousRow) {
    const auto media = second_of("fdp_mbmw", kAmplification, 300);
    auto host = second_of("fdp_hbmw", 0, 200);
    EXPECT_DOUBLE_EQ(metric_cell(media, &host, kHumanReadable).value().value, 1.5);
    EXPECT_FALSE(metric_cell(host, nullptr, kHumanReadable));
    host.attr.drive++;
    EXPECT_STREQ(metric_cell(media, &host, kHumanReadable).value().format, "too few writes");
    EXPECT_EQ(metric_cell(media, &host, kMachineReadable).value().format, nullptr);
}

}  // namespace
}  // namespace perfx::nvme
