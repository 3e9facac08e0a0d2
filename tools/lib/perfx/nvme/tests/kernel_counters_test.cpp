// SPDX-License-Identifier: GPL-2.0
// Tests the block_* and host_* events. Field numbers are those of Documentation/block/stat.rst.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <thread>

#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Block, EachEventIsItsFieldAndNeedsNoPrivilegeAndNoCommand) {
    std::string script = "block unprivileged";
    for (unsigned field = 1; field <= 17; field++)
        script += fmt::format(" stat.{0}=7000 @s2:stat.{0}+={0}", field);
    FakeStat perf({script});
    perf.start({"block_read_ios", "block_read_bytes", "block_read_time", "block_write_ios",
                "block_write_bytes", "block_write_time", "block_in_flight", "block_busy_time",
                "block_queue_time", "block_discard_ios", "block_discard_time", "block_flush_ios",
                "block_flush_time"});
    EXPECT_EQ(perf.interval(), (Printed{1, 3, 4, 5, 7, 8, 7009, 10, 11, 12, 15, 16, 17}));
    EXPECT_THAT(perf.drive().received(), IsEmpty());
}

TEST(Block, AControllerHasTheSumOfItsOwnPaths) {
    const std::string path = "multipath subsys=3 serial=S nqn=N block=2 ";
    FakeStat perf({path + "stat.9=4 stat2.9=2", path + "cntlid=2"});
    perf.start({"block_read_ios", "block_read_ios/nsid=2/", "nvme0/block_in_flight/"});
    perf.drive(0).apply("stat.1+=10");
    perf.drive(0).apply("stat2.1+=1");
    perf.drive(1).apply("stat.1+=500");
    perf.drive(1).apply("stat2.1+=30");
    EXPECT_EQ(perf.interval(), (Printed{11, 530, 1, 30, 6}));
}

TEST(Block, BusyTimesOfSeveralNamespacesAreNotAddedUp) {
    FakeStat perf({"block=2"});
    EXPECT_EQ(perf.start({"block_busy_time", "block_busy_time/nsid=2/"}), (Errors{EOPNOTSUPP, 0}));
    perf.drive().apply("stat.10+=900");
    perf.drive().apply("stat2.10+=800");
    EXPECT_EQ(perf.interval().at(1), 800U);
    EXPECT_THAT(perf.notes, ElementsAre(HasSubstr("nsid=")));
}

TEST(Block, EachDisksTimeWrapsByItself) {
    FakeStat perf({"block=2 stat.4=0xffffff00 stat.4+=100 stat2.4=0xfffffe00 stat2.4+=100"});
    perf.start({"block_read_time"});
    EXPECT_EQ(perf.intervals(6), Printed(6, 200));
}

TEST(Block, SectorsWrapOnA32BitKernel) {
    FakeStat perf({"block stat.7=0xfffffff8 @s2:stat.7=8"});
    perf.start({"block_write_bytes"});
    EXPECT_EQ(perf.interval(), Printed{16});
}

TEST(Block, ALongRunWithoutIntervalsSeesEveryWrap) {
    // The time grows by 2^30 ms at each of 20 looks. The last one also sets a mark.
    FakeStat perf({"block @s2-21:stat.11+=0x40000000 @s21:2.3.1=55"}, {1min, 1min, 1ms});
    perf.session.set_interval({});
    perf.start({"block_queue_time"});
    while (perf.drive().field(0x02, 3, 1) != 55)
        std::this_thread::sleep_for(1ms);
    perf.session.finish();
    EXPECT_EQ(perf.interval(), Printed{uint64_t{5} << 32});
}

TEST(Block, ADiskThatIsMadeAgainCountsFromZeroWithAWarning) {
    FakeStat perf({"block stat.1=50 stat.4=0xf0000000"});
    perf.start({"block_read_ios", "block_read_time"});
    perf.drive().plug_in_as(0);
    perf.drive().apply("stat.1=70");
    perf.drive().apply("stat.4=9");
    EXPECT_EQ(perf.interval(), (Printed{70, 9}));
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("a disk was removed")));
}

TEST(Block, StatisticsThatAreOffOrMissingAreNotZeros) {
    FakeStat perf({"block iostats=0", "", "block @s2:iostats=0"});
    EXPECT_EQ(perf.start({"block_read_ios"}), (Errors{EOPNOTSUPP, EOPNOTSUPP, 0}));
    EXPECT_EQ(perf.interval().at(2), kNone);
    EXPECT_THAT(perf.warnings, ElementsAre(HasSubstr("queue/iostats")));
}

TEST(Diagnostics, AreThereWhereTheKernelHasThem) {
    const std::string steps = " diag.resets+=1 diag.reconnects+=2 diag.errors+=3 diag.retries+=4";
    FakeStat perf({"diag unprivileged address=traddr=10.0.0.1" + steps, "diag" + steps, ""});
    EXPECT_EQ(perf.start({"host_reset_count", "host_reconnect_count"}),
              (Errors{0, 0, EOPNOTSUPP, 0, EOPNOTSUPP, EOPNOTSUPP}));
    EXPECT_EQ(perf.interval(), (Printed{1, 1, kNone, 2, kNone, kNone}));
    perf.start({"nvme0/host_command_errors/", "nvme0/host_command_retries/"});
    EXPECT_EQ(perf.interval(), (Printed{3, 4}));
}

TEST(Diagnostics, ACounterThatRootClearsCarriesOn) {
    FakeStat perf({"diag diag.errors=40"});
    perf.start({"host_command_errors"});
    perf.drive().apply("diag.errors=0");
    EXPECT_EQ(perf.interval(), Printed{0});
    perf.drive().apply("diag.errors=3");
    EXPECT_EQ(perf.interval(), Printed{3});
}

}  // namespace
}  // namespace perfx::nvme::testing
