// SPDX-License-Identifier: GPL-2.0
// Tests that a row keeps to its own drive while drives leave, return and trade numbers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kFirstDrivesReads = "nvme0/smart_host_read_commands/";

TEST(Identity, ARemovedDrivesRowNeverGoesOnWithALookalike) {
    const std::pair<std::string, std::string> lookalikes[] = {
        {"serial=S", "serial=S"},  // Two subsystems of one gateway.
        {"nqn=N", "nqn=N"},
        {"serial=S nqn=N address=traddr=10.0.0.1", "serial=S nqn=N address=traddr=10.0.0.2"},
        {"serial=S nqn=N", "serial=S nqn=N cntlid=2"},  // Two ports of a PCIe drive.
        {"serial= nqn=", "serial= nqn= cntlid=2"},
    };
    for (const auto& [own, other] : lookalikes) {
        FakeStat perf({own + " 2.64.16=1000 2.64.16+=1 @3:remove", other + " 2.64.16=900000"});
        perf.start({kFirstDrivesReads});
        EXPECT_EQ(perf.intervals(3), (Printed{1, kNone, kNone})) << other;
        perf.drive(1).plug_in_as(0);
        EXPECT_THAT(perf.intervals(2), Each(kNone)) << other;
        EXPECT_EQ(perf.summary(0).value, 1U) << other;
        EXPECT_THAT(perf.drive(1).received(), IsEmpty()) << other;
    }
}

TEST(Identity, NoSourceGivesTheFiguresOfADriveThatTookTheNumber) {
    for (const std::string user : {"", "unprivileged "}) {
        const std::string script = user + "hwmon thermal block diag";
        FakeStat perf({script, script + " 2.1.2=350"});
        perf.start({"nvme0/smart_temperature/", "nvme0/identify_warning_temperature/",
                    "nvme0/block_in_flight/", "nvme0/host_reset_count/"});
        EXPECT_EQ(perf.interval(), (Printed{310, 343, 0, 0}));
        // No reading sees the number unused.
        perf.drive(0).apply("remove");
        perf.drive(1).plug_in_as(0);
        EXPECT_THAT(perf.interval(), Each(kNone));
        EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("nvme0: the drive was removed")));
        perf.drive(0).plug_in_as(1);
        EXPECT_EQ(perf.interval(), (Printed{310, 343, 0, 0}));
    }
}

TEST(Identity, DrivesMayTradeNumbersBeforeTheFirstReading) {
    FakeStat perf({"", "2.1.2=350"});
    perf.session.controllers();
    perf.drive(0).plug_in_as(1);
    perf.drive(1).plug_in_as(0);
    perf.start({"smart_temperature"});
    EXPECT_EQ(perf.interval(), (Printed{310, 350}));
}

// On fabrics, the fake gets a new cntlid and a new local address.
TEST(Identity, ADriveThatLeftAndReturnedBetweenTwoReadingsKeepsItsCount) {
    for (const char* script : {"", "address=traddr=10.0.0.1,trsvcid=4420"}) {
        for (const unsigned number : {0, 5}) {
            FakeStat perf({script});
            perf.session.set_interval({});
            perf.start({kFirstDrivesReads});
            perf.drive().plug_in_as(number);
            perf.drive().apply("2.64.16+=77");
            perf.session.finish();
            EXPECT_EQ(perf.interval(), Printed{77}) << script;
            EXPECT_THAT(perf.warnings, IsEmpty());
        }
    }
}

TEST(Identity, EachOfTwoPathsReturnsToItsOwnRow) {
    for (const std::string second : {"cntlid=2", "address=traddr=10.0.0.2"}) {
        const std::string first = second == "cntlid=2" ? "" : "address=traddr=10.0.0.1";
        FakeStat perf(
            {"serial=S nqn=N 2.64.16+=1 " + first, "serial=S nqn=N 2.64.16+=9 " + second});
        perf.start({kReads});
        perf.drive(0).plug_in_as(1);
        perf.drive(1).plug_in_as(0);
        EXPECT_EQ(perf.interval(), (Printed{1, 9})) << second;
    }
}

TEST(Identity, AControllerIsNoDriveUntilTheKernelHasIdentifiedIt) {
    FakeHost host({"serial=(efault)", ""});
    EXPECT_THAT(host.controllers(), ElementsAre(::testing::Field(&Controller::number, 1U)));
}

TEST(Identity, TooManyOpenFilesIsNoRemoval) {
    FakeStat perf({"unprivileged hwmon block stat.1+=4"});
    perf.start({"smart_temperature", "block_read_ios"});
    perf.host->out_of_descriptors = true;
    EXPECT_THAT(perf.interval(), Each(kNone));
    perf.host->out_of_descriptors = false;
    EXPECT_EQ(perf.interval(), (Printed{310, 4}));
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("Too many open files")));
}

}  // namespace
}  // namespace perfx::nvme::testing
