// SPDX-License-Identifier: GPL-2.0
// Tests what is printed for each sequence of values that a drive gives.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using ::testing::ElementsAre;

// What is printed for the media errors after the first of these values.
Printed changes(const std::vector<uint64_t>& values) {
    std::string script;
    for (size_t i = 0; i < values.size(); i++)
        script += " @" + std::to_string(i + 1) + ":2.160.8=" + std::to_string(values[i]);
    FakeStat perf({script});
    perf.start({"smart_media_errors"});
    return perf.intervals(values.size() - 1);
}

TEST(Counter, PrintsTheChangeNeverTheLifetime) {
    EXPECT_EQ(changes({9000, 9000, 9003, 9010}), (Printed{0, 3, 7}));
}

TEST(Counter, PassesSixtyFourBits) {
    FakeStat perf({"2.160.16=0xfffffffffffffff0 2.160.16+=6"});
    perf.start({"smart_media_errors", "smart_media_errors/lifetime/"});
    EXPECT_EQ(perf.interval(), (Printed{6, 0xfffffffffffffffc}));
    EXPECT_EQ(perf.interval(), (Printed{6, kNone}));
    EXPECT_EQ(perf.interval(), (Printed{6, kNone}));
}

TEST(Counter, CarriesOnAfterARestart) {
    EXPECT_EQ(changes({100, 110, 0, 40, 80, 120, 160}), (Printed{10, kNone, 40, 40, 40, 40}));
}

TEST(Counter, AWrongReadingIsNoChange) {
    EXPECT_EQ(changes({9000, 0, 9005}), (Printed{kNone, 5}));
    EXPECT_EQ(changes({9000, 5, 7, 9005}), (Printed{kNone, 2, 5}));
    EXPECT_EQ(changes({9000, 8999, 9001}), (Printed{kNone, 1}));
    EXPECT_EQ(changes({9000, 1ULL << 60, 9005}), (Printed{kNone, 5}));
    EXPECT_EQ(changes({9000, 50, 20, 9005}), (Printed{kNone, kNone, 5}));
}

TEST(Counter, NoValuesGiveAHugeNumber) {
    EXPECT_TRUE(rc::check([](const std::vector<uint64_t>& values) {
        CounterDelta delta({0, {}}, 512'000);
        for (const uint64_t value : values)
            RC_ASSERT(delta.advance({value, {}}).value_or(Count()).value < 2'000'000'000U);
    }));
}

TEST(Counter, MissedReadingsLoseNothing) {
    EXPECT_TRUE(rc::check([](uint64_t value, const std::vector<std::pair<uint32_t, bool>>& steps) {
        Counter counter(false, 1);
        counter.observe({value, {}});
        uint64_t sum = 0;
        for (const auto& [step, missed] : steps) {
            const Count before = counter.total();
            sum += step;
            counter.expect();
            if (!missed)
                counter.observe({value + sum, {}});
            RC_ASSERT((missed ? counter.total() == before : counter.total().value == sum));
        }
    }));
}

TEST(Counter, ASaturatedCounterShowsNoChange) {
    FakeStat perf({"2.216.4=0xfffffffc 2.216.4+=1"});
    perf.start({"smart_thm_temp1_trans_count", "smart_thm_temp1_trans_count/lifetime/"});
    EXPECT_EQ(perf.interval(), (Printed{1, 0xfffffffe}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, 0xffffffff}));
}

TEST(Counter, ZeroDataUnitsMeanNotReportedOnceThereAreCommands) {
    FakeStat fresh({"@3:2.48.16=8 @3:2.80.16=4"});
    fresh.start({"smart_data_units_written"});
    EXPECT_EQ(fresh.intervals(2), (Printed{0, 8}));

    FakeStat silent({"endurance 2.80.16=4 9.112.16=4"});
    silent.start({"smart_data_units_written", "endurance_media_units_written"});
    EXPECT_EQ(silent.interval(), (Printed{kNone, kNone}));
}

// Intel's drives round data units down, so a new one has write commands but no units.
TEST(Counter, ANewDrivesFirstWritesCount) {
    FakeStat perf({"2.32.16=98 2.64.16=2487 2.80.16=1 @2-9:2.48.16+=20000 @2-9:2.80.16+=80000"});
    perf.start({"smart_data_units_written"});
    EXPECT_EQ(perf.interval(), Printed{20000});

    FakeStat enabled_later({"endurance 9.112.16=1500000 @4:9.64.16=3"});
    enabled_later.open({"endurance_data_units_written"});
    enabled_later.enable(true);
    EXPECT_EQ(enabled_later.intervals(2), (Printed{kNone, 3}));
}

TEST(Counter, AUsedDrivesZeroIsNoBaseline) {
    FakeStat perf({"2.80.16=50000000 @2:2.48.16=900000 @3:2.48.16+=2"});
    perf.start({"smart_data_units_written"});
    EXPECT_EQ(perf.intervals(2), (Printed{kNone, 2}));
}

TEST(Gauge, IsNeverAddedUp) {
    FakeStat perf({"@2:2.1.2=300 @3:2.1.2=250 @4:2.1.2=260 @5:errno=4"});
    perf.start({"smart_temperature"});
    EXPECT_EQ(perf.intervals(4), (Printed{300, 250, 260, kNone}));
    EXPECT_EQ(perf.summary(0).value, 260U);
}

TEST(Gauge, LifetimeMakesOneOfACounter) {
    FakeStat perf({"2.128.16=5000 2.128.16+=1"});
    perf.start({"smart_power_on_hours/lifetime/", "smart_power_on_hours"});
    EXPECT_EQ(perf.interval(), (Printed{5002, 1}));
    EXPECT_EQ(perf.interval(), (Printed{5003, 1}));
    EXPECT_EQ(perf.summary(0).value, 5003U);
    EXPECT_EQ(perf.summary(1).value, 2U);
}

TEST(Gauge, MarkersAreNoReadings) {
    FakeStat perf({"zns ocp bf.0.2=0xffff c0.128.2=0xffff c0.40.8=0xffffffffffffffff"});
    perf.start({"zns_nrzid", "ocp_capacitor_health", "ocp_bad_system_nand_normalized",
                "ocp_bad_system_nand_blocks/lifetime/"});
    EXPECT_THAT(perf.interval(), ElementsAre(kNone, kNone, kNone, kNone));
}

// Offsets and widths are the specifications'. Each field gets a value that fills its width.
TEST(Fields, AreWhereTheSpecificationsPutThem) {
    const struct {
        const char* event;
        const char* log;
        unsigned offset;
        unsigned width;
    } fields[] = {
        {"smart_critical_warning", "2", 0, 1},
        {"smart_avail_spare", "2", 3, 1},
        {"smart_spare_thresh", "2", 4, 1},
        {"smart_percent_used", "2", 5, 1},
        {"smart_endu_grp_crit_warn_sumry", "2", 6, 1},
        {"smart_temp_sensor1", "2", 200, 2},
        {"smart_temp_sensor2", "2", 202, 2},
        {"smart_temp_sensor3", "2", 204, 2},
        {"smart_temp_sensor4", "2", 206, 2},
        {"smart_temp_sensor5", "2", 208, 2},
        {"smart_temp_sensor6", "2", 210, 2},
        {"smart_temp_sensor7", "2", 212, 2},
        {"smart_temp_sensor8", "2", 214, 2},
        {"smart_thm_temp1_trans_count", "2", 216, 4},
        {"smart_thm_temp2_trans_count", "2", 220, 4},
        {"smart_thm_temp1_total_time", "2", 224, 4},
        {"smart_thm_temp2_total_time", "2", 228, 4},
        {"ocp_physical_media_units_written", "c0", 0, 8},
        {"ocp_physical_media_units_read", "c0", 16, 8},
        {"ocp_bad_user_nand_blocks", "c0", 32, 6},
        {"ocp_bad_user_nand_normalized", "c0", 38, 2},
        {"ocp_bad_system_nand_blocks", "c0", 40, 6},
        {"ocp_bad_system_nand_normalized", "c0", 46, 2},
        {"ocp_xor_recovery_count", "c0", 48, 8},
        {"ocp_uncorrectable_read_errors", "c0", 56, 8},
        {"ocp_soft_ecc_errors", "c0", 64, 8},
        {"ocp_end_to_end_detected_errors", "c0", 72, 4},
        {"ocp_end_to_end_corrected_errors", "c0", 76, 4},
        {"ocp_system_data_percent_used", "c0", 80, 1},
        {"ocp_refresh_count", "c0", 81, 7},
        {"ocp_max_user_data_erase_count", "c0", 88, 4},
        {"ocp_min_user_data_erase_count", "c0", 92, 4},
        {"ocp_thermal_throttling_events", "c0", 96, 1},
        {"ocp_thermal_throttling_status", "c0", 97, 1},
        {"ocp_pcie_correctable_errors", "c0", 104, 8},
        {"ocp_incomplete_shutdowns", "c0", 112, 4},
        {"ocp_percent_free_blocks", "c0", 120, 1},
        {"ocp_capacitor_health", "c0", 128, 2},
        {"ocp_unaligned_io", "c0", 136, 8},
        {"ocp_total_nuse", "c0", 152, 8},
        {"ocp_plp_start_count", "c0", 160, 8},
        {"ocp_endurance_estimate", "c0", 176, 8},
        {"ocp_pcie_link_retraining_count", "c0", 192, 8},
        {"ocp_power_state_change_count", "c0", 200, 8},
        {"ocp_max_temperature", "c0", 222, 1},
        {"ocp_avg_user_data_erase_count", "c0", 224, 8},
        {"ocp_max_avg_power", "c0", 262, 2},
        {"ocp_energy_consumed", "c0", 264, 6},
    };
    std::string script = "ocp";
    std::vector<std::string> events;
    Printed expected;
    for (const auto& [event, log, offset, width] : fields) {
        const uint64_t value =
            (0x8877665544332211 + events.size()) << (64 - 8 * width) >> (64 - 8 * width);
        script += std::string(" ") + log + "." + std::to_string(offset) + "." +
                  std::to_string(width) + "=" + std::to_string(value);
        events.push_back(std::string(event) + "/lifetime/");
        expected.emplace_back(value);
    }
    FakeStat perf({script});
    perf.start(events);
    EXPECT_EQ(perf.interval(), expected);
}

}  // namespace
}  // namespace perfx::nvme::testing
