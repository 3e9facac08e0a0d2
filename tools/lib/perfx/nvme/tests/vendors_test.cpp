// SPDX-License-Identifier: GPL-2.0
// Tests the vendors' logs. Cases named RealSamples hold values from owners' public reports.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The events' absolute values, times their scales.
Printed lifetime(const std::string& script, Strings names) {
    FakeStat perf({script});
    Strings events;
    for (const std::string& name : names)
        events.push_back(name + "/lifetime/");
    perf.start(events);
    Printed values = perf.interval();
    for (size_t i = 0; i < names.size(); i++)
        if (auto& value = values[i])
            *value *= find_event(names[i])->scale;
    EXPECT_EQ(perf.drive().rejections(), 0U) << script;
    return values;
}

const Strings kAmazonEvents{"ebs_read_ops",
                            "ebs_write_ops",
                            "ebs_read_bytes",
                            "ebs_write_bytes",
                            "ebs_read_time",
                            "ebs_write_time",
                            "ebs_volume_iops_exceeded_time",
                            "ebs_volume_throughput_exceeded_time",
                            "ebs_instance_iops_exceeded_time",
                            "ebs_instance_throughput_exceeded_time",
                            "ebs_queue_length"};

TEST(Amazon, FieldsFollowEachOtherFromByte8) {
    std::string script = "ebs";
    Printed expected;
    for (size_t i = 0; i < kAmazonEvents.size(); i++) {
        script += fmt::format(" d0.{}.8={}", 8 + 8 * i, 0x1122334455667700 + i);
        expected.emplace_back(0x1122334455667700 + i);
    }
    EXPECT_EQ(lifetime(script, kAmazonEvents), expected);
}

TEST(Amazon, RealSamples) {
    EXPECT_EQ(
        lifetime("instance-store d0.8.8=67 d0.24.8=1101824 d0.40.8=4284 d0.88.8=1", kAmazonEvents),
        (Printed{67, 0, 1101824, 0, 4284, 0, kNone, kNone, 0, 0, 1}));

    // A gp3 volume before and after a minute of overload.
    FakeStat perf({"ebs d0.64.8=2219379 @2:d0.56.8=41892491 @2:d0.88.8=2"});
    perf.start({kAmazonEvents.begin() + 6, kAmazonEvents.end()});
    EXPECT_EQ(perf.interval(), (Printed{41892491, 0, 0, 0, 2}));
}

TEST(Amazon, HistogramsTakeTheirBoundsFromThePage) {
    // The read bins of that volume. A count has 4 bytes, and the 4 after it are reserved.
    const std::vector<Bin> reads{{256, 512, 15869},
                                 {512, 1024, 43877},
                                 {1024, 2048, 514},
                                 {2048, 4096, 66},
                                 {4096, 8192, 3}};
    std::string script = "ebs d0.512.8=5 d0.540.4=0xdead d0.2056.8=9999 d0.2080.4=8";
    for (size_t i = 0; i < reads.size(); i++) {
        script += fmt::format(" d0.{}.8={} d0.{}.8={} d0.{}.4={}", 520 + 24 * i, reads[i].lower_us,
                              528 + 24 * i, reads[i].upper_us, 536 + 24 * i, reads[i].count);
    }
    const auto host = std::make_shared<FakeHost>(Strings{script});
    const Page page =
        Drive(host, host->controllers().at(0)).read({{{Log::ebs}, Purpose::watch}}).at(0).page;
    EXPECT_EQ(ebs_histogram(page, false), reads);
    const auto writes = ebs_histogram(page, true);
    ASSERT_EQ(writes.size(), 64U);
    EXPECT_EQ(writes[0].count, 8U);
}

TEST(Amazon, TheLogIsReadAtMostOnceASecond) {
    const auto host = std::make_shared<FakeHost>(Strings{"ebs d0.8.8+=1 @3:errno=4"});
    Drive drive(host, host->controllers().at(0));
    const Spec reads{*find_event("ebs_read_ops")};
    const auto began = host->now();
    Reading last = drive.read({{{Log::ebs}}}).at(0);
    unsigned repeats = 0;
    for (int step = 0; step < 100; step++) {
        host->sleep_until(host->now() + 70ms);
        const Reading reading = drive.read({{{Log::ebs}}}).at(0);
        EXPECT_EQ(reading.repeated, reading.time == last.time);
        EXPECT_EQ(reading.repeated, reading.value(reads) == last.value(reads));
        EXPECT_LE(host->drives[0].reads_of(0xd0), 1U + (host->now() - began) / 1s);
        repeats += reading.repeated;
        last = reading;
    }
    EXPECT_EQ(host->drives[0].reads_of(0xd0), 101U - repeats);
    EXPECT_GE(host->drives[0].reads_of(0xd0), 7U);
}

TEST(Amazon, EachBoundaryOfAWindowGetsAReadingOfItsOwn) {
    FakeStat perf({"ebs"});
    const auto began = perf.host->now();
    perf.open({"ebs_read_ops"});
    perf.drive().apply("d0.8.8+=1000");
    perf.enable(true);
    perf.drive().apply("d0.8.8+=7");
    perf.enable(false);
    EXPECT_EQ(perf.interval(), Printed{7});
    EXPECT_GE(perf.host->now() - began, 2s);
}

TEST(Amazon, AVolumesEmptySmartLogIsNotSupported) {
    FakeStat perf({"ebs"});
    EXPECT_THAT(perf.start({"smart_critical_warning", "smart_media_errors", "smart_percent_used",
                            "smart_thm_temp1_total_time"}),
                Each(EOPNOTSUPP));
}

TEST(Amazon, AWrongMagicNumberEndsTheReading) {
    FakeStat perf({"ebs d0.0.4=0x12345678"});
    for (int run = 0; run < 2; run++)
        EXPECT_EQ(perf.start({"ebs_read_ops"}), Errors{EOPNOTSUPP});
    EXPECT_EQ(perf.drive().reads_of(0xd0), 1U);
    EXPECT_THAT(perf.notes, ElementsAre(HasSubstr("magic number")));
}

TEST(Vendors, NoOtherDriveIsAskedForTheirLogsEvenByName) {
    for (const char* script :
         {"", "log00 pci=1344:51c3 d0.0.4=0x3c23b510 ca.0.1=0xf4", "ebs pci=1b36:0010",
          "ebs model=Other", "intel pci=8086:f1a8", "intel pci=8086:5845", "intel pci=144d:0a54",
          "intel address=traddr=10.0.0.1", "intel log00 0.808.4=0"}) {
        FakeStat perf({script});
        EXPECT_THAT(perf.start({"ebs_read_ops", "intel_throttle_count"}), Each(EOPNOTSUPP));
        EXPECT_EQ(perf.drive().reads_of(0xd0) + perf.drive().reads_of(0xca), 0U) << script;
    }
}

TEST(Intel, RealSamples) {
    constexpr uint64_t kUnit = 33'554'432;
    const Strings names{"intel_nand_bytes_written", "intel_host_bytes_written",
                        "intel_throttle_percent", "intel_throttle_count"};
    EXPECT_EQ(lifetime("intel ca.137.6=155767 ca.149.6=43768", names),
              (Printed{155767 * kUnit, 43768 * kUnit, 0, 0}));
    EXPECT_EQ(lifetime("intel pci=8086:0953 ca.137.6=224943088 ca.149.6=172365270", names),
              (Printed{224943088 * kUnit, 172365270 * kUnit, 0, 0}));
    EXPECT_EQ(lifetime("intel ca.137.6=40262 ca.149.6=45197", names),
              (Printed{40262 * kUnit, 45197 * kUnit, 0, 0}));
    EXPECT_EQ(lifetime("intel ca.137.6=0 ca.149.6=26008485 ca.102.4=1", names),
              (Printed{kNone, 26008485 * kUnit, 0, 1}));
    EXPECT_EQ(lifetime("intel ca.137.6=0 ca.149.6=0", names), (Printed{kNone, kNone, 0, 0}));

    // The first drive's SMART log agrees to within one unit.
    const Printed both = lifetime("intel ca.149.6=43768 2.48.16=2868426",
                                  {"intel_host_bytes_written", "smart_data_units_written"});
    EXPECT_LT(both[1].value_or(0) - both[0].value_or(kUnit), kUnit);
}

TEST(Intel, EntriesAreFoundByKeyPastHoles) {
    EXPECT_EQ(lifetime("intel ca.132.1=0xf5 ca.137.6=2 ca.144.1=0 ca.96.1=0 ca.101.1=9 "
                       "ca.492.1=0xea ca.497.1=40 ca.498.4=0x01020304",
                       {"intel_nand_bytes_written", "intel_host_bytes_written",
                        "intel_throttle_percent", "intel_throttle_count"}),
              (Printed{kNone, 64 << 20, 40, 0x01020304}));
}

// The fake rejects these logs unless the command has their index.
TEST(Vendors, TheUuidListGivesEachLogsIndex) {
    EXPECT_EQ(lifetime("intel pci=025e:0b60 ocp uuids ca.102.4=6 c0.0.16=77",
                       {"intel_throttle_count", "ocp_physical_media_units_written"}),
              (Printed{6, 77}));
}

TEST(Vendors, WatchingSendsNothingThatIsNotAdvertised) {
    const auto host = std::make_shared<FakeHost>(Strings{"", "uuids", "ocp uuids fdp"});
    std::vector<PageRequest> requests;
    for (const Event& event : events())
        add_request(requests, {event}, Purpose::watch);
    for (const Controller& controller : host->controllers()) {
        Drive(host, controller).read(requests);
        const FakeDrive& fake = host->drives[controller.number];
        EXPECT_EQ(fake.rejections(), 0U);
        EXPECT_EQ(fake.reads_of(0xc0), fake.has("ocp") ? 1U : 0U);
        EXPECT_EQ(fake.reads_of(0x22), fake.has("fdp") ? 1U : 0U);
    }
}

TEST(Ocp, RealSamplesGiveTheEnduranceEstimateInEitherUnit) {
    const auto estimate = [](const std::string& field) {
        return lifetime("ocp c0.494.2=2 c0.176.16=" + field, {"ocp_endurance_estimate"}).at(0);
    };
    EXPECT_EQ(estimate("16896000000000000"), 16'896'000'000'000'000U);
    EXPECT_EQ(estimate("20100000"), 20'100'000'000'000'000U);
    for (const char* unknown : {"0", "7008", "50000000000"})
        EXPECT_EQ(estimate(unknown), kNone) << unknown;
}

}  // namespace
}  // namespace perfx::nvme::testing
