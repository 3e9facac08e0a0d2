// SPDX-License-Identifier: GPL-2.0
// What is handed to perf's expression parser, and what becomes of its result. The formulas are
// tested in perf test, which has that parser.
#include "perfx/nvme/counting/cells.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

// The numbers that recordings hold.
constexpr uint64_t kCelsius = 1;
constexpr uint64_t kWriteBandwidth = 5;
constexpr uint64_t kAmplification = 6;

constexpr perfx_nvme_style kHumanReadable{true, false, false};
constexpr perfx_nvme_style kMachineReadable{false, false, false};
constexpr uint64_t kSecond = 1'000'000'000;

using Counts = std::map<std::string, perfx_nvme_measure>;

std::map<std::string, double> given;
double result;

perfx_nvme_measure measure(void* counts, const perfx_nvme_attr* attr) {
    EXPECT_EQ(attr->drive, 3U);
    return (*static_cast<Counts*>(counts))[event_from_config(attr->config).name];
}

double evaluate(const char*, const perfx_nvme_variable* variables, size_t count) {
    for (const perfx_nvme_variable& variable : std::span(variables, count))
        given[variable.name] = variable.value;
    return result;
}

std::optional<MetricCell> cell(const char* event, uint64_t metric, Counts counts,
                               perfx_nvme_style style = kHumanReadable, double value = 1) {
    given.clear();
    result = value;
    return metric_cell({3, find_event(event)->config(), 0, metric}, {measure, evaluate, &counts},
                       style);
}

TEST(Cells, AMeanOfLessThanAUnitKeepsItsRate) {
    const char* event = "smart_data_units_written";
    EXPECT_EQ(cell(event, kWriteBandwidth, {{event, {0.25, kSecond, 4}}}).value().title,
              "MB/s  nvme_write_bandwidth");
    EXPECT_THAT(given, ElementsAre(Pair("duration_time", 4), Pair(event, 1)));
}

TEST(Cells, AGaugeIsNotAddedUpOverTheRuns) {
    cell("smart_temperature", kCelsius, {{"smart_temperature", {300.5, kSecond, 4}}});
    EXPECT_EQ(given.at("smart_temperature"), 300.5);
}

TEST(Cells, AColumnNamesItsDrive) {
    EXPECT_EQ(cell("smart_temperature", kCelsius, {}, {false, true, true}).value().title,
              "C  nvme_temperature_celsius [nvme3]");
}

TEST(Cells, OnlyAMetricsOwnEventHasItsCell) {
    EXPECT_FALSE(cell("fdp_mbmw", 0, {}));
    EXPECT_FALSE(cell("fdp_mbmw", kCelsius, {}));
    EXPECT_FALSE(cell("fdp_mbmw", 1000, {}));
}

TEST(Cells, ARatioNeedsBothCountsOverTheSameTime) {
    Counts counts{{"fdp_mbmw", {300, kSecond, 1}}};
    EXPECT_STREQ(cell("fdp_mbmw", kAmplification, counts).value().format, "no reading");
    counts["fdp_hbmw"] = {200, 2 * kSecond, 1};
    EXPECT_STREQ(cell("fdp_mbmw", kAmplification, counts).value().format, "no reading");
    counts["fdp_hbmw"].nanoseconds = kSecond;
    EXPECT_STREQ(cell("fdp_mbmw", kAmplification, counts).value().format, "%8.2f");
    EXPECT_STREQ(cell("fdp_mbmw", kAmplification, counts, kHumanReadable, NAN).value().format,
                 "too coarse a count of writes");
    EXPECT_EQ(cell("fdp_mbmw", kAmplification, counts, kMachineReadable, NAN).value().format,
              nullptr);
}

}  // namespace
}  // namespace perfx::nvme
