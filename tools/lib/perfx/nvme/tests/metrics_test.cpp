// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/metrics.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfx/nvme/events/metric_rows.hpp"
#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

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

TEST(Metrics, ThrottlingUsesEachDrivesBestLog) {
    FakeStat perf({"ebs", "instance-store", "intel", "ocp log00", "thermal"});
    Strings labels = metric_labels(perf, {"nvme_throttled_time", "nvme_throttle_starts"});
    std::erase_if(labels, [](const std::string& label) { return label.ends_with('/'); });
    EXPECT_THAT(labels, ElementsAre("nvme0/ebs_volume_iops_exceeded_time/nvme_throttled_time",
                                    "nvme0/smart_thm_temp1_trans_count/nvme_throttle_starts",
                                    "nvme1/ebs_instance_iops_exceeded_time/nvme_throttled_time",
                                    "nvme1/smart_thm_temp1_trans_count/nvme_throttle_starts",
                                    "nvme2/smart_thm_temp1_total_time/nvme_throttled_time",
                                    "nvme2/intel_throttle_count/nvme_throttle_starts",
                                    "nvme3/smart_thm_temp1_total_time/nvme_throttled_time",
                                    "nvme3/ocp_thermal_throttling_events/nvme_throttle_starts",
                                    "nvme4/smart_thm_temp1_total_time/nvme_throttled_time",
                                    "nvme4/smart_thm_temp1_trans_count/nvme_throttle_starts"));
    for (const FakeDrive& drive : perf.host->drives)
        EXPECT_EQ(drive.rejections(), 0U);
}

// A row's attribute has room for one metric.
TEST(Metrics, EachSourceStandsBesideAnEventOfItsOwn) {
    std::set<std::string> events;
    for (const Metric& metric : metrics()) {
        EXPECT_THAT(metric.description, ::testing::Not(HasSubstr(",")));
        for (const Source& source : metric.sources) {
            EXPECT_TRUE(events.insert(source.event).second) << source.event;
            EXPECT_EQ(std::ranges::count(operands_of(source), source.event, &Operand::id), 1);
        }
    }
}

}  // namespace
}  // namespace perfx::nvme::testing
