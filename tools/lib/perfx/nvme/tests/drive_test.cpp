// SPDX-License-Identifier: GPL-2.0
// Tests which commands drives are sent, and the firmware faults that real drives are known for.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <set>

#include "perfx/nvme/events/listing.hpp"
#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> all_events() {
    std::vector<std::string> names;
    for (const Event& event : events())
        names.emplace_back(event.name);
    return names;
}

std::set<std::string> shown_events(FakeStat& perf) {
    std::vector<const Event*> all;
    for (const Event& event : events())
        all.push_back(&event);
    std::set<std::string> shown;
    for (const Listing& listing : list_events(perf.session, perf.session.controllers(), all))
        if (!listing.deprecated)
            shown.insert(listing.event->name);
    return shown;
}

std::set<std::string> shown_logs(const std::string& script) {
    FakeStat perf({script});
    std::set<std::string> prefixes;
    for (const std::string& name : shown_events(perf))
        prefixes.insert(name.substr(0, name.find('_')));
    return prefixes;
}

TEST(InTheField, SmartIsAllZerosWithRae) {
    FakeStat perf({"zero-on-rae"});
    perf.start({"smart_temperature"});
    EXPECT_EQ(perf.interval(), Printed{310});
}

TEST(InTheField, AnAllZeroPageIsNoBaselineAndNoSample) {
    FakeStat perf({"2.64.16=9000 2.64.16+=10 @1:blank @4:blank"});
    perf.start({"smart_host_read_commands", "smart_percent_used"});
    EXPECT_EQ(perf.interval(), (Printed{kNone, 0}));
    EXPECT_EQ(perf.interval(), (Printed{10, 0}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, kNone}));
    EXPECT_EQ(perf.interval(), (Printed{20, 0}));
    EXPECT_THAT(perf.notes, ElementsAre("nvme0: the SMART log is empty"));
}

TEST(InTheField, MediaErrorsHaveAStrayHighBit) {
    FakeStat perf({"2.160.8=12 2.172.1=1 @2:2.160.8=14 @3:2.172.1=0"});
    perf.start({"smart_media_errors", "smart_media_errors/lifetime/", "smart_temperature"});
    EXPECT_EQ(perf.interval(), (Printed{2, 14, 310}));
    EXPECT_EQ(perf.interval(), (Printed{0, 14, 310}));
}

TEST(InTheField, ZeroKelvinIsNoReading) {
    FakeStat perf({"2.1.2=0 2.64.16+=5"});
    EXPECT_EQ(perf.start({"smart_temperature", "smart_host_read_commands"}), (Errors{0, 0}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, 5}));
    EXPECT_THAT(perf.notes, ElementsAre("nvme0: the drive gave no value for smart_temperature"));
}

// The fake fails a buffer that is unaligned or not zeroed; ASan sees one that is too small.
TEST(InTheField, DrivesWritePastTheBuffer) {
    FakeStat perf({"overrun fdp 22.0.16+=7"});
    perf.start({"smart_temperature", "fdp_hbmw"});
    EXPECT_EQ(perf.interval(), (Printed{310, 7}));
    EXPECT_EQ(perf.interval(), (Printed{310, 7}));
}

TEST(InTheField, OnlyTheWholeErrorLogCanBeRead) {
    for (const char* script : {"whole-error-log", "whole-error-log elpe=255", "elpe=0"}) {
        FakeStat perf({std::string(script) + " 1.0.8+=2"});
        perf.start({"error_count"});
        EXPECT_EQ(perf.interval(), Printed{2}) << script;
    }
}

TEST(InTheField, OneLogFailingSparesTheOthers) {
    FakeStat perf({"whole-error-log elpe=15"});
    EXPECT_EQ(perf.start({"error_count", "smart_temperature"}), (Errors{EOPNOTSUPP, 0}));
    EXPECT_EQ(perf.interval(), (Printed{kNone, 310}));
}

TEST(InTheField, ListingAndCountingRaiseNoErrorCount) {
    const char* features[] = {"endurance", "fdp",        "fdp-off", "zns",
                              "log00",     "groups=3,2", "ocp",     "uuids intel thermal"};
    for (unsigned set = 0; set < 1U << std::size(features); set++) {
        std::string script;
        for (size_t i = 0; i < std::size(features); i++)
            script += set >> i & 1 ? std::string(features[i]) + " " : "";
        FakeStat perf({script});
        shown_events(perf);
        auto names = all_events();
        // Without log 00h, only a rejected command can show that the OCP log is missing.
        if (!perf.drive().has("ocp") && !perf.drive().has("log00"))
            std::erase_if(names, [](const std::string& name) { return name.starts_with("ocp_"); });
        perf.start(names);
        perf.interval();
        EXPECT_EQ(perf.drive().rejections(), 0U) << script;
    }
}

TEST(InTheField, PollingSendsOneCommandForEachLogAndInterval) {
    FakeStat perf({"fdp ocp zns log00", "fdp ocp zns log00"});
    auto names = all_events();
    names.insert(names.end(), {"fdp_mbe/endgid=1/", "fdp_mbe/nsid=1/", "zns_nrzid/nsid=2/"});
    perf.start(names);
    const size_t at_start = perf.drive().received().size();
    perf.intervals(5);
    perf.session.finish();
    perf.enable(false);
    perf.interval();
    EXPECT_EQ(perf.drive().received().size(), at_start + 5 * size_t{6});
    for (const uint8_t lid : {0x01, 0x02, 0x09, 0x22, 0xbf, 0xc0})
        EXPECT_EQ(perf.drive(1).reads_of(lid), 1U + 5) << int{lid};
}

TEST(InTheField, AnEmptyErrorEntryIsNoCountAndNoBaseline) {
    FakeStat perf({"2.176.16=1"});
    perf.start({"error_count", "error_count/lifetime/", "smart_num_err_log_entries/lifetime/"});
    EXPECT_EQ(perf.interval(), (Printed{kNone, kNone, 1}));
    perf.drive().apply("1.0.8=57");
    EXPECT_EQ(perf.interval(), (Printed{kNone, 57, 1}));
    perf.drive().apply("1.0.8=0");  // A reset empties the log.
    EXPECT_EQ(perf.interval(), (Printed{kNone, kNone, 1}));
    perf.drive().apply("1.0.8=58");
    EXPECT_EQ(perf.interval(), (Printed{1, 58, 1}));
}

TEST(Harm, ARejectedCommandIsNeverRepeated) {
    FakeStat perf({""});
    for (int run = 0; run < 3; run++) {
        EXPECT_EQ(perf.start({"ocp_unaligned_io", "ocp_total_nuse", "smart_num_err_log_entries"}),
                  (Errors{EOPNOTSUPP, EOPNOTSUPP, 0}));
        EXPECT_EQ(perf.interval().at(2), 0U) << "the try is no part of the count";
    }
    EXPECT_EQ(perf.drive().reads_of(0xc0), 1U);

    FakeStat later({"@3:status=0x4109"});
    later.start({"smart_temperature"});
    EXPECT_EQ(later.intervals(4), (Printed{310, kNone, kNone, kNone}));
    EXPECT_EQ(later.drive().reads_of(0x02), 3U);
    EXPECT_THAT(later.warnings, ElementsAre(HasSubstr("status 0x4109 and will not be sent again")));
}

TEST(Harm, ACommandThatKeepsFailingIsGivenUp) {
    FakeStat perf({"@2:status=6 @4-99:status=6"});
    perf.start({"smart_temperature"});
    EXPECT_EQ(perf.intervals(2), (Printed{kNone, 310}));
    EXPECT_THAT(perf.intervals(10), Each(kNone));
    EXPECT_EQ(perf.drive().reads_of(0x02), 3U + 3);
}

TEST(Harm, TheChangedZoneListIsNotCleared) {
    FakeStat perf({"zns bf.0.2=9"});
    shown_events(perf);
    perf.start({"zns_nrzid"});
    EXPECT_EQ(perf.intervals(2), (Printed{9, 9}));
    EXPECT_EQ(perf.drive().field(0xbf, 0, 2), 9U);
}

TEST(Support, ComesFromIdentifyAndLog00) {
    using Logs = std::set<std::string>;
    EXPECT_EQ(shown_logs(""), (Logs{"error", "smart"}));
    EXPECT_EQ(shown_logs("fdp-off"), (Logs{"endurance", "error", "smart"}));
    EXPECT_EQ(shown_logs("fdp zns"), (Logs{"endurance", "error", "fdp", "smart", "zns"}));
    EXPECT_EQ(shown_logs("ocp"), (Logs{"error", "smart"}));
    EXPECT_EQ(shown_logs("ocp log00"), (Logs{"error", "ocp", "smart"}));
    EXPECT_EQ(shown_logs("foreign-c0 log00"), (Logs{"error", "smart"}));
    EXPECT_EQ(shown_logs("endurance log00 0.36.4=0"), (Logs{"error", "smart"}));
    EXPECT_EQ(shown_logs("ocp uuids"), (Logs{"error", "ocp", "smart"}));
    EXPECT_EQ(shown_logs("intel thermal"), (Logs{"error", "identify", "intel", "smart"}));
    EXPECT_EQ(shown_logs("ebs"), (Logs{"ebs", "error", "identify"}));
    EXPECT_EQ(shown_logs("block diag"), (Logs{"block", "error", "host", "smart"}));
    EXPECT_EQ(shown_logs("type=admin"), (Logs{"error"}));
    EXPECT_EQ(shown_logs("unprivileged"),
              (Logs{"endurance", "error", "fdp", "identify", "ocp", "smart", "zns"}));
}

TEST(Support, OnlyTheSensorsAndOcpFieldsThatTheDriveHas) {
    FakeStat perf({"2.202.2=300 ocp log00 c0.494.2=3"});
    const auto shown = shown_events(perf);
    EXPECT_TRUE(shown.contains("smart_temp_sensor2"));
    EXPECT_FALSE(shown.contains("smart_temp_sensor1"));
    EXPECT_TRUE(shown.contains("ocp_power_state_change_count"));
    EXPECT_FALSE(shown.contains("ocp_energy_consumed"));
    EXPECT_EQ(perf.start({"smart_temp_sensor1", "smart_temp_sensor2", "ocp_energy_consumed"}),
              (Errors{EOPNOTSUPP, 0, EOPNOTSUPP}));
}

TEST(Support, OcpIsTrustedOnlyWithItsGuid) {
    FakeStat perf({"foreign-c0", "log00", "ocp c0.136.8+=4 @3:c0.511.1=0 @4:c0.511.1=0xaf"});
    EXPECT_EQ(perf.start({"ocp_unaligned_io"}), (Errors{EOPNOTSUPP, EOPNOTSUPP, 0}));
    EXPECT_EQ(perf.drive(1).reads_of(0xc0), 0U);
    EXPECT_EQ(perf.interval().at(2), 4U);
    EXPECT_EQ(perf.interval().at(2), kNone);
    EXPECT_EQ(perf.interval().at(2), 8U);
}

TEST(Support, AThermalCounterNeedsTheLimitThatItCountsFrom) {
    constexpr int kNo = EOPNOTSUPP;
    const std::pair<const char*, Errors> cases[] = {
        {"", {kNo, kNo, kNo, kNo, kNo, kNo}},
        {"thermal", {0, 0, 0, 0, 0, 0}},
        {"thermal ff.266.2=0", {kNo, 0, 0, 0, 0, 0}},
        {"thermal ff.268.2=0", {kNo, kNo, 0, 0, 0, 0}},
        {"thermal ff.322.2=0", {0, 0, kNo, kNo, kNo, kNo}},
        {"thermal tmt=0", {0, 0, kNo, kNo, kNo, kNo}},
        {"thermal tmt=0x160", {0, 0, kNo, kNo, 0, 0}},
        {"2.224.4=7", {kNo, kNo, kNo, 0, kNo, kNo}},
    };
    const Strings names{"smart_warning_temp_time",     "smart_crit_comp_time",
                        "smart_thm_temp1_trans_count", "smart_thm_temp1_total_time",
                        "smart_thm_temp2_trans_count", "smart_thm_temp2_total_time"};
    for (const auto& [script, expected] : cases) {
        FakeStat perf({script});
        EXPECT_EQ(perf.start(names), expected) << script;
        const Printed printed = perf.interval();
        const auto shown = shown_events(perf);
        for (size_t i = 0; i < names.size(); i++) {
            EXPECT_EQ(printed[i] == 0U, expected[i] == 0) << script << ": " << names[i];
            EXPECT_EQ(shown.contains(names[i]), expected[i] == 0) << script << ": " << names[i];
        }
        EXPECT_EQ(perf.drive().rejections(), 0U) << script;
    }
}

TEST(Support, TheLimitsAreAskedForOnceAndOnlyForAThermalCounter) {
    FakeStat perf({"thermal", "thermal"});
    perf.start({"smart_temperature", "nvme1/smart_thm_temp1_total_time/"});
    perf.intervals(3);
    EXPECT_EQ(perf.drive(0).received().size(), 4U);
    EXPECT_EQ(perf.drive(1).received().size(), 4U + 2) << "Identify and Get Features";
}

TEST(Support, EnergyAndPowerAreThereIfTheyAreNotZero) {
    FakeStat perf({"2.232.8=4000 2.232.8+=2 2.240.4=0x204e2", ""});
    EXPECT_EQ(perf.start({"smart_energy_consumed", "smart_power"}),
              (Errors{0, EOPNOTSUPP, 0, EOPNOTSUPP}));
    EXPECT_EQ(perf.interval(), (Printed{2, kNone, 12'500, kNone}));
    // 0.5 W in units of 0.1 mW; a type above the scale; no scale; the reserved scale.
    const std::pair<const char*, std::optional<uint64_t>> cases[] = {
        {"0x11388", 500}, {"0xc204e2", 12'500}, {"0x004e2", kNone}, {"0x304e2", kNone}};
    for (const auto& [field, milliwatts] : cases) {
        perf.drive().apply(std::string("2.240.4=") + field);
        EXPECT_EQ(perf.interval().at(2), milliwatts) << field;
    }
}

TEST(Scope, NsidChoosesANamespacesSmartLog) {
    FakeStat perf({"per-namespace", ""});
    EXPECT_EQ(perf.start({"smart_temperature/nsid=2/"}), (Errors{0, EOPNOTSUPP}));
    EXPECT_EQ(perf.interval().at(0), 312U);
    EXPECT_EQ(perf.drive(1).rejections(), 0U);
}

TEST(Scope, TheEnduranceGroupIsNamedOrFound) {
    const std::pair<const char*, int> cases[] = {
        {"fdp_mbe", 2}, {"fdp_mbe/nsid=1/", 3}, {"endurance_percent_used/endgid=3/", 3}};
    for (const auto& [event, group] : cases) {
        FakeStat perf({"fdp groups=3,2"});
        EXPECT_EQ(perf.start({event}), Errors{0}) << event;
        EXPECT_EQ(perf.drive().received().back().endgid, group) << event;
    }
}

TEST(Scope, AWrongGroupOrNamespaceIsRefusedUnsent) {
    FakeStat perf({"fdp zns"});
    EXPECT_EQ(perf.start({"fdp_mbe/endgid=2/", "zns_nrzid/nsid=1/"}), (Errors{ENODEV, ENODEV}));
    EXPECT_THAT(perf.open_errors,
                ElementsAre("nvme0: there is no endurance group 2; the highest is 1",
                            "nvme0: namespace 1 is not zoned"));
    EXPECT_EQ(perf.drive().rejections(), 0U);
}

TEST(Privilege, TemperaturesComeFromHwmon) {
    for (const std::string lack : {"unprivileged", "no-cap"}) {
        FakeStat perf({lack + " hwmon 2.204.2=250"});
        EXPECT_EQ(perf.start({"smart_temperature", "smart_temp_sensor3", "smart_temp_sensor4",
                              "smart_temperature", "smart_percent_used"}),
                  (Errors{0, 0, EOPNOTSUPP, 0, EOPNOTSUPP}));
        EXPECT_EQ(perf.interval(), (Printed{310, 250, kNone, 310, kNone}));
        EXPECT_EQ(perf.host->hwmon_reads, 2U + 2);
        EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("CAP_SYS_ADMIN")));
    }
}

TEST(Privilege, TheTemperatureLimitsAreTheSameFromHwmon) {
    for (const std::string lack : {"", "unprivileged hwmon"}) {
        FakeStat perf({lack + " thermal", lack + " ff.266.2=343"});
        EXPECT_EQ(perf.start({"identify_warning_temperature", "identify_critical_temperature"}),
                  (Errors{0, 0, 0, EOPNOTSUPP}));
        EXPECT_EQ(perf.interval(), (Printed{343, 343, 358, kNone}));
        EXPECT_EQ(perf.drive().received().size() + perf.host->hwmon_reads, lack.empty() ? 1U : 3U)
            << "they are read once";
    }
}

TEST(Privilege, HwmonsMinus273IsNoReading) {
    FakeStat perf({"unprivileged hwmon 2.1.2=0"});
    EXPECT_EQ(perf.start({"smart_temperature"}), Errors{0});
    EXPECT_EQ(perf.interval(), Printed{kNone});
    EXPECT_THAT(perf.warnings, IsEmpty());
}

TEST(Privilege, OtherwiseTheOpenNamesTheCapability) {
    FakeStat perf({"unprivileged"});
    EXPECT_EQ(perf.start({"smart_temperature", "fdp_mbe"}, false), (Errors{EACCES, EACCES}));
    EXPECT_THAT(perf.open_errors, Each(HasSubstr("CAP_SYS_ADMIN")));
}

}  // namespace
}  // namespace perfx::nvme::testing
