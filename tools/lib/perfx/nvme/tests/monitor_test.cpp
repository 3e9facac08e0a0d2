// SPDX-License-Identifier: GPL-2.0
// perf nvme top and export, from fake drives to their text.
#include "perfx/nvme/monitor/monitor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "perfx/base/text/escape.hpp"
#include "perfx/nvme/monitor/export.hpp"
#include "perfx/nvme/monitor/top.hpp"
#include "perfx/nvme/tests/fake_host.hpp"

namespace perfx::nvme {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Optional;
using State = DriveReport::State;

// Each round is ten seconds after the last, exactly.
class Rig {
public:
    explicit Rig(const std::vector<std::string>& scripts, Monitor::Settings settings = {})
        : host(std::make_shared<testing::FakeHost>(scripts)), monitor(host, std::move(settings)) {}

    std::vector<DriveReport> round() {
        host->sleep_until(host->now() + 10s);
        monitor.wait_until(monitor.ask() + 1h);
        return collect();
    }

    std::vector<DriveReport> collect() {
        std::vector<DriveReport> reports = monitor.collect();
        time_ += 10s;
        for (DriveReport& report : reports)
            for (Reading& reading : report.readings)
                reading.time = time_;
        return reports;
    }

    // Of the first drive, over one more interval.
    Figures figures() {
        if (time_ == Clock::time_point())
            tracker_.update(round().front());
        return tracker_.update(round().front());
    }

    // Without the labels serial and model.
    std::string exported() {
        std::string out;
        write_prometheus(out, round(), {});
        for (size_t at = 0; (at = out.find(",serial=", at)) != out.npos;)
            out.erase(at, out.find('"', out.find("model=\"", at) + 7) + 1 - at);
        return out;
    }

    std::string table() {
        Top top;
        top.update(round(), {});
        top.update(round(), {});
        return Top::table().lines(top.frame(), 100);
    }

    std::shared_ptr<testing::FakeHost> host;
    Monitor monitor;

private:
    Tracker tracker_;
    Clock::time_point time_{};
};

std::vector<std::string> words(const Figures& figures) {
    std::vector<std::string> found;
    for (const Warning& warning : figures.warnings)
        found.push_back(warning.word);
    return found;
}

auto has_sample(const std::string& name, const std::string& value, const std::string& more = "") {
    return HasSubstr("\nperf_nvme_" + name + R"({device="nvme0")" + more + "} " + value + "\n");
}

TEST(Top, RatesFollowIostatsFormulas) {
    Rig rig(
        {"block stat.1+=2000 stat.3+=16000 stat.4+=500 stat.8=4294967290 stat.8+=30000 "
         "stat.5+=100 stat.7+=204800 stat.10+=2500 stat.11+=30500 stat.9=7"});
    const Figures figures = rig.figures();
    EXPECT_EQ(figures.read.iops, 200);
    EXPECT_EQ(figures.read.bytes_per_second, 819'200);
    EXPECT_THAT(figures.read.latency_seconds, Optional(DoubleEq(0.00025)));
    EXPECT_EQ(figures.write.iops, 10);
    EXPECT_EQ(figures.write.bytes_per_second, 10 << 20);
    EXPECT_THAT(figures.write.latency_seconds, Optional(DoubleEq(0.3)));
    EXPECT_THAT(figures.queue_depth, Optional(DoubleEq(3.05)));
    EXPECT_EQ(figures.busy_ratio, 0.25);
    EXPECT_EQ(figures.in_flight, 7);
    EXPECT_THAT(words(figures), IsEmpty());
}

TEST(Top, AnIdleDriveHasNoLatencyAndAStalledOneNoEmptyQueue) {
    EXPECT_EQ(Rig({"block"}).figures().read.latency_seconds, std::nullopt);
    EXPECT_THAT(words(Rig({"block @s2:stat.9=1"}).figures()), IsEmpty());
    EXPECT_THAT(Rig({"block stat.9=32"}).table(),
                AllOf(HasSubstr(" 32.0 "), HasSubstr(" stalled ")));
}

TEST(Top, SeveralNamespacesAddUpButHaveNoBusyTime) {
    const Figures figures = Rig({"block=2 stat.1+=10 stat2.1+=30"}).figures();
    EXPECT_EQ(figures.read.iops, 4);
    EXPECT_EQ(figures.busy_ratio, std::nullopt);
}

TEST(Top, WithoutBlockStatisticsRatesComeFromSmartAndANoteSaysSo) {
    const std::string script = "block iostats=0 2.48.16=1 2.48.16+=20 2.80.16+=50";
    const Figures figures = Rig({script}).figures();
    EXPECT_EQ(figures.write.bytes_per_second, 1'024'000);
    EXPECT_EQ(figures.write.iops, 5);
    EXPECT_EQ(figures.queue_depth, std::nullopt);
    EXPECT_THAT(Rig({script}).table(), AllOf(HasSubstr("queue/iostats"), HasSubstr("may lag")));
}

TEST(Top, OnlyADriveThatReportsItsThrottlingCanSayNo) {
    const std::pair<const char*, std::optional<bool>> cases[] = {
        {"", std::nullopt},
        {"thermal", std::nullopt},
        {"thermal 2.224.4+=3", true},
        {"ocp log00 thermal", false},
        {"ocp log00", std::nullopt},
        {"ocp log00 c0.97.1=2", true},
        {"ocp log00 thermal 2.1.2=345", std::nullopt},
        {"ocp log00 unprivileged hwmon", std::nullopt},
        {"intel thermal", false},
        {"intel ca.101.1=40", true},
        {"ebs", false},
    };
    for (const auto& [script, throttled] : cases)
        EXPECT_EQ(Rig({script}).figures().throttled, throttled) << script;
}

TEST(Top, EbsNamesTheLimitAndTheShareOfTheTime) {
    const std::string script = "ebs block d0.56.8+=7000000 d0.80.8+=1000000";
    const Figures figures = Rig({script}).figures();
    EXPECT_EQ(figures.over_limit_ratio, 0.7);
    EXPECT_THAT(words(figures), ElementsAre("volume-iops", "instance-MB/s"));
    EXPECT_EQ(figures.celsius, std::nullopt);
    EXPECT_EQ(figures.wear_percent, std::nullopt);
    EXPECT_THAT(Rig({script}).table(), HasSubstr("over the volume's IOPS limit for 70.0% of"));
}

TEST(Top, WarnsOfHealthAndKeepsWarningOfAReset) {
    EXPECT_THAT(words(Rig({"thermal 2.0.1=9 2.1.2=343 2.5.1=100 2.160.16=2"}).figures()),
                ElementsAre("spare", "read-only", "hot", "media", "worn"));
    Rig rig({"diag diag.resets=5"});
    EXPECT_THAT(words(rig.figures()), IsEmpty());
    rig.host->drives[0].apply("diag.resets=6");
    EXPECT_THAT(words(rig.figures()), ElementsAre("resets"));
    EXPECT_THAT(words(rig.figures()), ElementsAre("resets"));
}

TEST(Top, AnOrdinaryUserGetsLoadAndTemperatureButNoAllClear) {
    const std::string script = "unprivileged hwmon block 2.1.2=310 stat.1+=70";
    EXPECT_THAT(Rig({script, script}).table(),
                AllOf(HasSubstr(" 7.00 "), HasSubstr(" 37C "), Not(HasSubstr("none")),
                      HasSubstr("* all drives: no wear")));
}

TEST(Top, TheWorstRowFits100ColumnsAndStaysText) {
    std::istringstream table(
        Rig({"number=1023 serial=vol0d9d42104245d5125 model=A%1b[2J%0a" + std::string(34, 'M') +
             " block 2.0.1=63 2.5.1=255 2.1.2=400 stat.1+=99999999 stat.3+=9999999999"})
            .table());
    std::vector<std::string> lines;
    for (std::string line; std::getline(table, line); lines.push_back(line))
        EXPECT_LE(text::display_width(line), 100U) << line;
    EXPECT_THAT(lines.at(2),
                AllOf(HasSubstr("5d5125 "), HasSubstr(" 255% "), HasSubstr("A\\x1b[")));
}

TEST(Monitor, AHungDriveKeepsItsBlockCountsAndIsAskedOnlyOnce) {
    Rig rig({"block stat.1+=10 @2:hang=3600000", "block"});
    rig.round();
    rig.monitor.ask();
    // An answer is reported only once, so the hang must have begun before it is collected.
    while (rig.host->drives[0].reads_of(0x02) < 2 || rig.collect()[1].state != State::answered)
        std::this_thread::yield();
    // If a round waited for the hung drive, this one would take an hour.
    const auto reports = rig.round();
    EXPECT_EQ(reports[1].state, State::answered);
    EXPECT_EQ(reports[0].state, State::not_answering);
    EXPECT_EQ(reports[0].value("smart_temperature"), std::nullopt);
    EXPECT_GE(reports[0].value("block_read_ios"), 30);
    EXPECT_THAT(rig.monitor.hung_drives(), ElementsAre("nvme0"));
    EXPECT_EQ(rig.host->drives[0].reads_of(0x02), 2U);
    rig.host->drives[0].release();
    while (rig.round()[0].state != State::answered)
        std::this_thread::yield();
}

TEST(Monitor, ARemovedDriveNeverShowsTheNumbersOfItsSuccessor) {
    Rig rig({"serial=OLD 2.112.16=1", "serial=NEW 2.112.16=2"});
    rig.round();
    rig.host->drives[0].apply("remove");
    rig.host->drives[1].apply("return=0");
    const auto reports = rig.round();
    ASSERT_EQ(reports.size(), 2U);
    EXPECT_EQ(reports[0].controller.serial, "OLD");
    EXPECT_EQ(reports[0].state, State::removed);
    EXPECT_THAT(reports[0].readings, IsEmpty());
    EXPECT_EQ(reports[1].controller.name(), "nvme0");
    EXPECT_EQ(reports[1].value("smart_power_cycles"), 2);
    rig.host->sleep_until(rig.host->now() + 1h);
    EXPECT_EQ(rig.round().size(), 1U);
}

TEST(Monitor, ANamedDriveIsFollowedToItsNewNumber) {
    const std::vector<std::string> scripts{"serial=A", "serial=B"};
    Rig rig(scripts, {.drives = {testing::FakeHost(scripts).controllers()[0]}});
    rig.host->drives[0].apply("return=5");
    rig.host->drives[1].apply("return=0");
    rig.round();
    const auto reports = rig.round();
    ASSERT_EQ(reports.size(), 1U);
    EXPECT_EQ(reports[0].controller.name(), "nvme5");
    EXPECT_EQ(reports[0].state, State::answered);
}

TEST(Monitor, AsksForAnUnlistedOcpLogOnlyIfTold) {
    Rig careful({"ocp", "foreign-c0", ""});
    careful.round();
    for (const auto& drive : careful.host->drives)
        EXPECT_EQ(drive.reads_of(0xc0) + drive.rejections(), 0U);
    Rig told({"ocp", ""}, {.ocp = true});
    told.round();
    EXPECT_THAT(told.exported(),
                HasSubstr("perf_nvme_ocp_media_written_bytes_total{device=\"nvme0\""));
    EXPECT_EQ(told.host->drives[1].rejections(), 1U);
}

TEST(Export, EveryEventHasAMetricWhoseNameTellsItsKindAndUnit) {
    const std::map<std::string, std::string> units{
        {"B", "_bytes"},   {"K", "_celsius"},  {"C", "_celsius"},  {"s", "_seconds"},
        {"h", "_seconds"}, {"ms", "_seconds"}, {"us", "_seconds"}, {"W", "_watts"},
        {"mW", "_watts"},  {"Wh", "_joules"},  {"kWh", "_joules"}, {"", ""}};
    std::set<std::string> missing;
    for (const Event& event : events())
        missing.insert(event.name);
    for (const Exported& exported : exported_events()) {
        const Event& event = named_event(exported.event);
        EXPECT_THAT(exported.name,
                    ::testing::EndsWith(units.at(event.unit) +
                                        (event.kind == Kind::counter ? "_total" : "")));
        EXPECT_EQ(missing.erase(event.name), 1U);
    }
    EXPECT_THAT(missing, ElementsAre("error_count", "zns_nrzid"));
}

TEST(Export, GivesRunningTotalsInBaseUnits) {
    // 000204E2h is 1250 hundredths of a watt.
    EXPECT_THAT(
        Rig({"thermal block 2.1.2=323 2.202.2=300 2.5.1=7 2.48.16=1000 "
             "2.96.16=2 2.128.16=3 2.232.8=5 2.240.4=132322 stat.4=1500"})
            .exported(),
        AllOf(has_sample("up", "1"), has_sample("temperature_celsius", "49.85"),
              has_sample("sensor_temperature_celsius", "26.85", R"(,sensor="2")"),
              has_sample("wear_ratio", "0.07"), has_sample("written_bytes_total", "512000000"),
              has_sample("busy_seconds_total", "120"),
              has_sample("power_on_seconds_total", "10800"),
              has_sample("energy_joules_total", "18000"), has_sample("power_watts", "12.5"),
              has_sample("block_read_time_seconds_total", "1.5"),
              HasSubstr("# TYPE perf_nvme_written_bytes_total counter\n"),
              HasSubstr("# TYPE perf_nvme_wear_ratio gauge\n")));
}

TEST(Export, LeavesOutWhatADriveDoesNotReport) {
    EXPECT_THAT(Rig({""}).exported(), AllOf(Not(HasSubstr("throttling")), Not(HasSubstr("_ebs_"))));
    EXPECT_THAT(Rig({"ebs"}).exported(),
                AllOf(Not(HasSubstr("wear")), Not(HasSubstr("perf_nvme_temperature")),
                      Not(HasSubstr("media_errors"))));
}

TEST(Export, UpSaysWhetherTheDriveAnswered) {
    const auto exported = [](const char* script) { return Rig({script}).exported(); };
    EXPECT_THAT(exported("ebs"), has_sample("up", "1"));
    for (const char* script : {"@1:errno=5", "@1:status=16390", "@1:remove"})
        EXPECT_THAT(exported(script), has_sample("up", "0")) << script;
    EXPECT_THAT(exported("unprivileged hwmon"),
                AllOf(has_sample("up", "1"), has_sample("logs_readable", "0")));
    EXPECT_THAT(exported("unprivileged"),
                AllOf(Not(HasSubstr("perf_nvme_up")), has_sample("logs_readable", "0")));
}

// The read histogram is at 512: the number of bins, then each bin's two bounds and its count.
TEST(Export, EbsHistogramsAreCumulativeAndInSeconds) {
    const std::string script =
        "ebs d0.40.8=2500000 d0.512.8=2 d0.520.8=0 d0.528.8=512 "
        "d0.536.4=15869 d0.544.8=512 d0.560.4=43877 d0.552.8=";
    const std::string name = "ebs_read_latency_seconds_";
    EXPECT_THAT(Rig({script + "1024"}).exported(),
                AllOf(has_sample(name + "bucket", "15869", R"(,le="0.000512")"),
                      has_sample(name + "bucket", "59746", R"(,le="0.001024")"),
                      has_sample(name + "bucket", "59746", R"(,le="+Inf")"),
                      has_sample(name + "count", "59746"), has_sample(name + "sum", "2.5")));
    EXPECT_THAT(Rig({script + "512"}).exported(), Not(HasSubstr(name)));
}

}  // namespace
}  // namespace perfx::nvme
