// SPDX-License-Identifier: GPL-2.0
// From records to slices and steps, and from those to both formats.
#include "perfx/timeline/model/timeline.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "perfx/base/error.hpp"

namespace perfx::timeline {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

constexpr Task kA{1, 1, "a"}, kB{2, 2, "b"}, kC{2, 3, "c"}, kIdle{0, 0, "swapper"};
constexpr std::uint64_t kSecond = kNsPerSecond;

// Notes each slice as "LANE NAME BEGIN-END".
struct Slices {
    explicit Slices(perfx_timeline_switches switches = PERFX_TIMELINE_SWITCHES_OF_CPUS)
        : tracker(switches, [this](const TaskSlice& slice) {
              if (slice.time.length() != 0) {
                  seen.push_back(fmt::format("{} {} {}-{}", slice.lane.id,
                                             slice.task ? slice.task->name : "lost",
                                             slice.time.begin, slice.time.end));
              }
          }) {}

    const std::vector<std::string>& finish() {
        tracker.finish();
        return seen;
    }

    std::vector<std::string> seen;
    TaskTracker tracker;
};

TEST(Tasks, ASwitchThatBothTasksReportCountsOnce) {
    Slices slices;
    slices.tracker.see({5, 0, kA});
    for (const std::uint64_t time : {10, 11})
        slices.tracker.switch_to({time, 0, kA}, kB);
    slices.tracker.switch_to({20, 0, kB}, kIdle);
    EXPECT_THAT(slices.finish(), ElementsAre("0 a 5-10", "0 b 10-20"));
}

TEST(Tasks, TimeWithAMissingSwitchIsNobodys) {
    Slices slices;
    slices.tracker.switch_to({10, 0, kIdle}, kA);
    slices.tracker.switch_to({20, 0, kB}, kC);
    slices.tracker.switch_to({30, 0, kC}, kIdle);
    EXPECT_THAT(slices.finish(), ElementsAre("0 c 20-30"));
}

TEST(Tasks, ReachTheEndsOfTheRecordingUnlessTheyRanElsewhere) {
    Slices slices;
    slices.tracker.see({10, 0, kA});
    slices.tracker.switch_to({20, 0, kA}, kIdle);
    slices.tracker.see({30, 1, kA});
    slices.tracker.see({35, 2, kB});
    slices.tracker.see({40, 1, kA});
    slices.tracker.switch_to({50, 0, kIdle}, kA);
    slices.tracker.see({60, 0, kA});
    EXPECT_THAT(slices.finish(), UnorderedElementsAre("0 a 10-20", "0 swapper 20-50", "0 a 50-60",
                                                      "1 a 30-40", "2 b 10-60"));
}

TEST(Tasks, AnExecSplitsASliceAndAnExitedTaskStillEndsItsOwn) {
    Slices slices;
    slices.tracker.switch_to({10, 0, kIdle}, kA);
    slices.tracker.change({15, 0, {1, 1, "new"}}, PERFX_TIMELINE_EXEC);
    slices.tracker.change({18, 0, {1, 1, "new"}}, PERFX_TIMELINE_EXIT);
    slices.tracker.switch_to({20, 0, {}}, kIdle);
    EXPECT_THAT(slices.finish(), ElementsAre("0 a 10-15", "0 new 15-20"));
}

// As the kernel writes them: the first record after the loss is a little older than the report.
TEST(Tasks, NoSliceCrossesLostRecords) {
    Slices slices;
    slices.tracker.switch_to({10, 0, kIdle}, kA);
    slices.tracker.switch_to({10, 1, kIdle}, kB);
    slices.tracker.see({12, 0, kA});
    slices.tracker.switch_to({49, 0, kA}, kC);
    slices.tracker.change({50, 0, {}}, PERFX_TIMELINE_LOST);
    slices.tracker.see({51, 0, kC});
    slices.tracker.switch_to({60, 0, kC}, kIdle);
    EXPECT_THAT(slices.finish(),
                UnorderedElementsAre("0 a 10-12", "0 lost 12-50", "0 c 51-60", "1 b 10-60"));
}

TEST(Tasks, AThreadRunsFromItsExecOrSwitchToItsSwitchOrExit) {
    Slices slices(PERFX_TIMELINE_SWITCHES_OF_TASKS);
    slices.tracker.change({10, -1, kA}, PERFX_TIMELINE_EXEC);
    slices.tracker.change({12, -1, kB}, PERFX_TIMELINE_FORK);
    slices.tracker.change({15, -1, kB}, PERFX_TIMELINE_SWITCH_IN);
    slices.tracker.change({20, -1, kA}, PERFX_TIMELINE_SWITCH_OUT);
    slices.tracker.change({30, -1, kB}, PERFX_TIMELINE_EXIT);
    slices.tracker.change({40, -1, kA}, PERFX_TIMELINE_SWITCH_IN);
    slices.tracker.see({45, -1, kA});
    EXPECT_THAT(slices.finish(), UnorderedElementsAre("1 a 10-20", "2 b 15-30", "1 a 40-45"));
}

TEST(Tasks, SamplesAloneMakeNoSlice) {
    Slices slices(PERFX_TIMELINE_SWITCHES_NONE);
    slices.tracker.see({10, 0, kA});
    slices.tracker.see({20, 0, kA});
    EXPECT_THAT(slices.finish(), IsEmpty());
}

TEST(Tasks, SlicesOfALaneNeverOverlapWhateverTheRecords) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; round++) {
        const bool cpu_wide = round % 2 == 0;
        std::map<Lane, std::uint64_t> ends;
        TaskTracker tracker(
            cpu_wide ? PERFX_TIMELINE_SWITCHES_OF_CPUS : PERFX_TIMELINE_SWITCHES_OF_TASKS,
            [&](const TaskSlice& slice) {
                if (slice.time.length() == 0)
                    return;
                EXPECT_LE(std::exchange(ends[slice.lane], slice.time.end), slice.time.begin);
            });
        const auto any_task = [&] { return std::array{kA, kB, kIdle, Task{}}[random() % 4]; };
        for (std::uint64_t time = 100; time < 600; time += 10) {
            const Record record{time - random() % 30, static_cast<int>(random() % 2), any_task()};
            if (random() % 3 == 0)
                tracker.see(record);
            else if (cpu_wide && random() % 2 == 0)
                tracker.switch_to(record, any_task());
            else
                tracker.change(record, static_cast<perfx_timeline_change>(random() % 7));
        }
        tracker.finish();
        ASSERT_FALSE(ends.empty());
    }
}

// A timeline that writes to memory.
class Drawing {
public:
    explicit Drawing(perfx_timeline_format format, perfx_timeline_request request = {})
        : out_(open_memstream(&text_, &size_)) {
        request.format = format;
        request.out = out_;
        request.width = 1426;  // This leaves 1000 columns.
        timeline_.emplace(request);
    }
    ~Drawing() {
        std::fclose(out_);
        std::free(text_);
    }

    Timeline* operator->() { return &*timeline_; }
    void start(Range span, Range times = kAllTime,
               perfx_timeline_switches switches = PERFX_TIMELINE_SWITCHES_NONE) {
        timeline_->extend_span(span);
        timeline_->start(times, switches);
    }
    std::string written() {
        std::fflush(out_);
        return {text_, size_};
    }
    std::string finish() {
        timeline_->finish();
        return written();
    }

private:
    char* text_ = nullptr;
    std::size_t size_ = 0;
    std::FILE* out_;
    std::optional<Timeline> timeline_;
};

// The counter events of a trace, each from its time on.
std::vector<std::string> values_in(std::string_view json) {
    std::vector<std::string> values;
    for (std::size_t at = 0; (at = json.find(R"("ph": "C")", at)) != json.npos;) {
        at = json.find(R"("ts": )", at) + 6;
        values.emplace_back(json.substr(at, json.find('}', at) - at));
        std::erase(values.back(), '"');
    }
    return values;
}

// A drive writes 1000 bytes in the first second, and 6000 in the next two.
std::string draw_readings(perfx_timeline_format format, Range times, bool is_gauge = false) {
    Drawing drawing(format);
    drawing.start({kSecond, 4 * kSecond}, times);
    const int event = drawing->add_event({"written", "bytes", 1, is_gauge});
    drawing->add_reading(event, kSecond, 0);
    drawing->add_reading(event, 2 * kSecond, 1000);
    drawing->add_reading(event, 4 * kSecond, 6000);
    return drawing.finish();
}

TEST(Counters, ARateCoversTheTimeBeforeItsReading) {
    EXPECT_THAT(values_in(draw_readings(PERFX_TIMELINE_JSON, kAllTime)),
                ElementsAre("1000000.000, args: {bytes/s: 1000",
                            "2000000.000, args: {bytes/s: 3000", "4000000.000, args: {bytes/s: 0"));
    const std::string svg = draw_readings(PERFX_TIMELINE_SVG, kAllTime);
    EXPECT_THAT(svg, HasSubstr(">7000 bytes in all<"));
    // A third of the height for a third of the width, and then all of it.
    EXPECT_THAT(svg, ContainsRegex("class='rate'[^>]*v-14h333v-19h1v-9h666v42z"));
}

TEST(Counters, AWindowKeepsTheRateAndCallsItsTotalAnEstimate) {
    const Range times{3 * kSecond, 9 * kSecond};
    EXPECT_THAT(values_in(draw_readings(PERFX_TIMELINE_JSON, times)),
                ElementsAre("3000000.000, args: {bytes/s: 3000", "4000000.000, args: {bytes/s: 0"));
    EXPECT_THAT(draw_readings(PERFX_TIMELINE_SVG, times), HasSubstr("about 3000 bytes in all"));
}

TEST(Counters, AGaugeKeepsItsLevelAndHasNoTotal) {
    EXPECT_THAT(values_in(draw_readings(PERFX_TIMELINE_JSON, {3 * kSecond, 9 * kSecond}, true)),
                ElementsAre("3000000.000, args: {bytes: 1000", "4000000.000, args: {bytes: 6000"));
    const std::string svg = draw_readings(PERFX_TIMELINE_SVG, kAllTime, true);
    EXPECT_THAT(svg, HasSubstr(">0 to 6000 bytes<"));
    EXPECT_THAT(svg, Not(HasSubstr("in all")));
}

TEST(Counters, ACountBeginsAtItsGroupsPreviousSampleOrAtTheFork) {
    Drawing drawing(PERFX_TIMELINE_JSON);
    drawing.start(kNoTime);
    const int faults = drawing->add_event({"faults", nullptr, 1});
    const int clock = drawing->add_event({"clock", nullptr, 1});
    drawing->add_change({kSecond, -1, kA}, PERFX_TIMELINE_FORK);
    drawing->add_count({3 * kSecond, -1, kA}, {faults, 0, 10});
    // Here the faults have not changed, so only the clock is delivered.
    drawing->add_count({4 * kSecond, -1, kA}, {clock, 0, 0});
    drawing->add_count({5 * kSecond, -1, kA}, {faults, 0, 7});
    // Nothing tells when this thread's first count began.
    drawing->add_count({5 * kSecond, -1, kB}, {faults, 0, 99});
    const std::string json = drawing.finish();
    EXPECT_THAT(json, HasSubstr("\"faults of a 1\""));
    EXPECT_THAT(
        values_in(json),
        ElementsAre("1000000.000, args: {per second: 5", "3000000.000, args: {per second: 0",
                    "3000000.000, args: {per second: 0", "4000000.000, args: {per second: 7",
                    "5000000.000, args: {per second: 0", "4000000.000, args: {per second: 0"));
}

std::string draw_tracepoint(const std::vector<perfx_timeline_field>& fields, std::string_view raw,
                            bool big_endian) {
    Drawing drawing(PERFX_TIMELINE_JSON);
    drawing.start(kNoTime);
    const bool swapped = big_endian != (std::endian::native == std::endian::big);
    const int event =
        drawing->add_event({"x:y", nullptr, 1, false, true, swapped, fields.data(), fields.size()});
    // On the heap, so that a read beyond the end is caught.
    const std::vector<char> bytes(raw.begin(), raw.end());
    drawing->add_sample(event, {1, 0, kA},
                        {.raw = bytes.data(), .raw_size = static_cast<std::uint32_t>(raw.size())});
    return drawing.finish();
}

TEST(Fields, AreReadInTheRecordingsByteOrderAndWithinTheData) {
    using namespace std::literals;
    constexpr auto kText = PERFX_TIMELINE_FIELD_TEXT;
    const std::vector<perfx_timeline_field> fields{
        {"u", 0, 2},
        {"s", 0, 2, 0, PERFX_TIMELINE_FIELD_SIGNED},
        {"p", 0, 2, 0, PERFX_TIMELINE_FIELD_POINTER},
        {"list", 0, 2, 1},
        {"abs", 2, 4, 1, kText, PERFX_TIMELINE_FIELD_DATA_LOC},
        {"outside", 2, 4, 1, kText, PERFX_TIMELINE_FIELD_REL_LOC},
        {"task", 6, 2, 1, kText},
        {"beyond", 6, 4},
        {"large", 0, 8}};
    const std::string expected =
        R"("u": 65534, "s": -2, "p": "0xfffe", "list": [{}], "abs": "\"x", )"
        R"("field_task": "\"x", "large": "{}"}})";
    EXPECT_THAT(draw_tracepoint(fields, "\xff\xfe\0\2\0\6\"x"sv, true),
                HasSubstr(fmt::format(fmt::runtime(expected), "255, 254", "0xfffe000200062278")));
    EXPECT_THAT(draw_tracepoint(fields, "\xfe\xff\6\0\2\0\"x"sv, false),
                HasSubstr(fmt::format(fmt::runtime(expected), "254, 255", "0x782200020006fffe")));
}

TEST(Selection, TakesListsAsPeopleAndPidofWriteThem) {
    const Selection selection(
        {.cpus = "1, 04 - 6", .pids = "7 2\n9,", .comms = "b,a-name-of-more-than-15"});
    EXPECT_TRUE(selection.has({0, 5, kB}));
    EXPECT_TRUE(selection.has({0, 1, {9, 10, "a-name-of-more-"}}));
    EXPECT_FALSE(selection.has({0, 3, kB}));
    EXPECT_FALSE(selection.has({0, 5, kC}));
    EXPECT_FALSE(selection.has({0, 5, {1, 1, "b"}}));
}

TEST(Selection, RefusesMalformedLists) {
    for (const char* list :
         {"", " ", "1,", "-1", "0-", "3-1", "8192", "99999999999", "1-2-3", "1 2"})
        EXPECT_THROW(Selection({.cpus = list}), Error) << list;
    for (const char* list : {"", ",", "-1", "fio", "1x", "99999999999"})
        EXPECT_THROW(Selection({.pids = list}), Error) << list;
    EXPECT_THROW(Selection({.comms = "a,,b"}), Error);
}

TEST(Output, ReadingsDoNotHideASelectionThatMatchesNothing) {
    Drawing drawing(PERFX_TIMELINE_JSON, {.comms = "b"});
    drawing.start(kNoTime);
    drawing->add_sample(drawing->add_event({"clock", nullptr, 1}), {1, 0, kA}, {});
    drawing->add_reading(drawing->add_event({"heat", "K", 1, true}), 2, 300);
    EXPECT_THAT([&] { drawing.finish(); },
                ThrowsMessage<Error>(HasSubstr("nothing matches --comm b")));
}

TEST(Output, NamesStayText) {
    const Task task{1, 1, "<b>&\"\x1b\xff"};
    for (const auto& [format, escaped] :
         {std::pair{PERFX_TIMELINE_SVG, "&lt;b&gt;&amp;&quot;\\x1b\\xff"},
          std::pair{PERFX_TIMELINE_JSON, "<b>&\\\"\\u001b\xef\xbf\xbd"}}) {
        Drawing drawing(format);
        drawing.start({1, 9});
        const int event = drawing->add_event({task.name.data(), task.name.data(), 1});
        for (const std::uint64_t time : {1, 9}) {
            drawing->add_sample(event, {time, -1, task}, {.symbol = task.name.data()});
            drawing->add_count({time, -1, task}, {event, 0, 1});
        }
        const std::string text = drawing.finish();
        EXPECT_THAT(text, HasSubstr(escaped));
        EXPECT_THAT(text, Not(HasSubstr("&\"")));
    }
}

// The busy task comes last in each column, after more tasks than a column keeps.
TEST(Picture, ATaskKeepsItsShareAmongThousandsOfBriefOnes) {
    Drawing drawing(PERFX_TIMELINE_SVG);
    drawing.start({1000, 1'001'000}, kAllTime, PERFX_TIMELINE_SWITCHES_OF_CPUS);
    std::string names[2];
    Task running = kA;
    for (std::uint64_t time = 1000; time <= 1'001'000; time += time % 1000 < 400 ? 20 : 600) {
        std::string& name = names[time / 20 % 2] = fmt::format("t{}", time);
        const Task next = time % 1000 < 400 ? Task{9, static_cast<int>(time), name} : kA;
        drawing->add_switch({time, 0, running}, next);
        running = next;
    }
    const std::string svg = drawing.finish();
    EXPECT_THAT(svg, HasSubstr("CPU 0: 100.0% busy"));
    // That is 60% of the row's 25 pixels, in every column.
    EXPECT_THAT(svg, ContainsRegex("<path class='task' fill='#2166ac'[^>]*v-15h1000v15z"));
}

TEST(Picture, OnlyTheBusiestThreadsGetARow) {
    Drawing drawing(PERFX_TIMELINE_SVG);
    drawing.start({1, 2000});
    const int event = drawing->add_event({"clock", nullptr, 1});
    for (int tid = 1; tid <= 2000; tid++)
        for (int sample = 0; sample < (tid == 1500 ? 9 : 1); sample++)
            drawing->add_sample(event, {static_cast<std::uint64_t>(tid), -1, {1, tid, "t"}}, {});
    const std::string svg = drawing.finish();
    EXPECT_THAT(svg, HasSubstr("t 1500: 9 samples"));
    EXPECT_THAT(svg, HasSubstr("1968 other threads: 1968 samples"));
}

TEST(Output, AThreadsRowHasItsLastName) {
    for (const auto& [format, name] : {std::pair{PERFX_TIMELINE_SVG, "<title>new 1: 2 samples"},
                                       std::pair{PERFX_TIMELINE_JSON, R"({"name": "new"})"}}) {
        Drawing drawing(format);
        drawing.start({1, 2});
        const int event = drawing->add_event({"clock", nullptr, 1});
        drawing->add_sample(event, {1, -1, kA}, {});
        drawing->add_sample(event, {2, -1, {1, 1, "new"}}, {});
        EXPECT_THAT(drawing.finish(), HasSubstr(name));
    }
}

TEST(Picture, HasAnAxisForAnySpan) {
    for (const Range span : {Range{5, 5}, Range{5, 6}, Range{1, UINT64_MAX - 1},
                             Range{UINT64_MAX - 9, UINT64_MAX - 1}}) {
        Drawing drawing(PERFX_TIMELINE_SVG);
        drawing.start(span);
        drawing->add_sample(drawing->add_event({"clock", nullptr, 1}), {span.end, 0, kA}, {});
        const std::string svg = drawing.finish();
        EXPECT_THAT(svg, HasSubstr("v5' stroke"));
        EXPECT_LT(svg.size(), 10000U);
    }
}

}  // namespace
}  // namespace perfx::timeline
