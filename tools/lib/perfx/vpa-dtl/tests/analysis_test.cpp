// SPDX-License-Identifier: GPL-2.0
// From entries to tasks, summaries and timelines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfx/vpa-dtl/summary/histogram.hpp"
#include "perfx/vpa-dtl/tests/reader.hpp"

namespace perfx::dtl::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::uint32_t ms = 512'000;
constexpr std::uint64_t ms_in_ns = 1'000'000;

std::uint64_t at(std::uint64_t milliseconds) { return Layout().boot_tb + milliseconds * ms; }

Image one_cpu(const std::vector<Fields>& entries) {
    return make_image({.poll_records = false},
                      [&](Encoder& encoder) { encoder.poll(0, 0, entries); });
}

std::vector<std::int32_t> tids(const Reader& reader) {
    std::vector<std::int32_t> result;
    result.reserve(reader.delivered.size());
    for (const Delivered& entry : reader.delivered) {
        result.push_back(entry.tid);
    }
    return result;
}

void see(Reader& reader, std::uint64_t milliseconds, std::int32_t tid) {
    vpa_dtl_trace__advance(reader.trace(), milliseconds * ms_in_ns);
    vpa_dtl_trace__saw_task(reader.trace(), 0, milliseconds * ms_in_ns, {tid, tid});
}

TEST(Tasks, FollowSwitchesAndReachBackFromTheFirst) {
    Reader reader(one_cpu({{.timebase = at(10)}, {.timebase = at(20)}, {.timebase = at(30)}}));
    reader.request.evidence = VPA_DTL_EVIDENCE_SWITCHES;
    reader.start(VPA_DTL_OUTPUT_SAMPLES);
    vpa_dtl_trace__foresee_task(reader.trace(), 0, {5, 5});
    vpa_dtl_trace__foresee_task(reader.trace(), 0, {6, 6});
    see(reader, 15, 6);
    see(reader, 25, 7);
    reader.finish();
    EXPECT_THAT(tids(reader), ElementsAre(5, 6, 7));
}

TEST(Tasks, WithoutSwitchesAreKnownOnlyForIdlingAndOwnUserCode) {
    Reader reader(one_cpu({{.timebase = at(10)},
                           {.preempt_reason = 2, .timebase = at(11)},
                           {.timebase = at(12), .srr0 = 5 << 20, .srr1 = user_msr},
                           {.timebase = at(13), .srr0 = 6 << 20, .srr1 = user_msr}}));
    reader.start(VPA_DTL_OUTPUT_SAMPLES);
    see(reader, 1, 5);
    reader.finish();
    EXPECT_THAT(tids(reader), ElementsAre(-1, 0, 5, -1));
}

TEST(Tasks, AreUnknownOnAnotherClock) {
    Image image = one_cpu({{.timebase = at(10)}});
    image.file.other_clock = true;
    Reader reader(image);
    reader.request.evidence = VPA_DTL_EVIDENCE_SWITCHES;
    reader.start(VPA_DTL_OUTPUT_SAMPLES);
    see(reader, 1, 5);
    reader.finish();
    EXPECT_THAT(tids(reader), ElementsAre(-1));
    EXPECT_THAT(reader.warning(), HasSubstr("--clockid"));
}

// Stolen from 1000 to 1004 ms, running, idle from 1010, stolen from 1019 to 1020, running, and
// stolen from 1095 to 1100: a tenth of the span.
Image three_dispatches() {
    return one_cpu({{7, 4, 8, 1 * ms, 3 * ms, 0, at(1004), 0, kernel_text + 0x1010},
                    {3, 2, 8, 1 * ms, 0, 9 * ms, at(1020)},
                    {6, 3, 16, 5 * ms, 0, 0, at(1100), 0, kernel_text + 0x2020}});
}

TEST(Samples, StopAtTheHostsFailureAndLeaveItsCauseToTheHost) {
    Reader reader(three_dispatches());
    const vpa_dtl_interval before_all{1, 2};
    reader.request.intervals = &before_all;
    reader.request.nr_intervals = 1;
    ASSERT_NE(reader.start(VPA_DTL_OUTPUT_TIMELINE_SVG), 0);
    ASSERT_NE(vpa_dtl_trace__error(reader.trace()), nullptr);

    reader.delivery_result = 42;
    ASSERT_EQ(reader.start(VPA_DTL_OUTPUT_SAMPLES), 0);
    EXPECT_EQ(vpa_dtl_trace__finish(reader.trace(), false), 42);
    EXPECT_EQ(reader.delivered.size(), 1U);
    EXPECT_STREQ(vpa_dtl_trace__error(reader.trace()), nullptr);
}

TEST(Summary, SplitsStolenTimeAndCountsMoves) {
    const std::string text = Reader(three_dispatches()).run(VPA_DTL_OUTPUT_SUMMARY);
    EXPECT_THAT(text, HasSubstr("3 dispatches on 1 CPU in 100 ms, from 1.000000 to 1.100000\n"
                                "10.0 ms stolen, 10.0% of the CPUs' time: 30.0% waiting for "
                                "entitlement, 70.0% for a physical processor\n"));
    EXPECT_THAT(text, ContainsRegex("all +3 +10.0 ms +10.0% +3.00 ms +7.00 ms .* 5.00 ms +1 +2\n"));
    EXPECT_THAT(text, ContainsRegex("H_CEDE +2 +1 +1.00 ms +0 ns +1.00 ms +1.00 ms +9.00 ms\n"));
    EXPECT_THAT(text, ContainsRegex("Symbol\n +1.100000 +0 +5.00 ms .* f2\\+0x20\n +1.004000 "));
    EXPECT_THAT(text, ContainsRegex("1 +50.0% +5.00 ms +1 +\\[k\\] f2 "));
    EXPECT_THAT(text, HasSubstr("No sign of any."));
}

TEST(Summary, IncludesBothEndsOfATimeRange) {
    Reader reader(three_dispatches());
    vpa_dtl_interval range{1004 * ms_in_ns, 1020 * ms_in_ns};
    reader.request.intervals = &range;
    reader.request.nr_intervals = 1;
    EXPECT_THAT(reader.run(VPA_DTL_OUTPUT_SUMMARY), HasSubstr("2 dispatches"));
    range = {range.start + 1, range.end - 1};
    EXPECT_THAT(reader.run(VPA_DTL_OUTPUT_SUMMARY), HasSubstr("No dispatches"));
}

// One entry at 1000 ms, and then a poll of `count` entries a millisecond apart, from 1050 ms on.
std::string summary_of_poll(std::uint64_t count, const std::vector<vpa_dtl_interval>& ranges = {}) {
    std::vector<Fields> entries{{.timebase = at(1000)}};
    for (std::uint64_t i = 0; i < count; i++) {
        entries.push_back({.timebase = at(1050 + i)});
    }
    Reader reader(one_cpu(entries));
    reader.request.intervals = ranges.data();
    reader.request.nr_intervals = ranges.size();
    reader.start(VPA_DTL_OUTPUT_SUMMARY);
    const vpa_dtl_poll poll{2000 * ms_in_ns, 96, 48 * count, {0, 0}, 0};
    vpa_dtl_trace__poll(reader.trace(), &poll);
    return reader.finish();
}

TEST(Summary, OnlyAPollOf84EntriesMayHaveLostSome) {
    EXPECT_THAT(summary_of_poll(83), HasSubstr("No sign"));
    EXPECT_THAT(summary_of_poll(84), ContainsRegex("may be lost .* 1 +50.0 ms"));
}

TEST(Summary, RangesWithinAnotherChangeNothing) {
    const std::string text = summary_of_poll(84, {{1000 * ms_in_ns, 1133 * ms_in_ns},
                                                  {1010 * ms_in_ns, 1020 * ms_in_ns},
                                                  {1100 * ms_in_ns, 1110 * ms_in_ns}});
    EXPECT_THAT(text, HasSubstr("85 dispatches on 1 CPU in 133 ms"));
    EXPECT_THAT(text, ContainsRegex("may be lost .* 1 +50.0 ms"));
}

// Ticks are 1.95 ns apart, so none falls in the third nanosecond after one.
TEST(Summary, ARangeBetweenTwoTicksSelectsNothing) {
    const std::uint64_t time = 1020 * ms_in_ns + 2;
    EXPECT_EQ(summary_of_poll(84, {{time, time}}), "No dispatches.\n\nLoss\n  No sign of any.\n");
}

TEST(Histogram, KeepsItsStatedErrorOverTheWholeRange) {
    for (std::uint64_t value = 0; value < 1ULL << 33; value += value / 37 + 1) {
        Histogram<std::uint32_t> histogram;
        histogram.add(value);
        const auto exact = static_cast<double>(value);
        EXPECT_NEAR(static_cast<double>(histogram.value_at(1)), exact, exact / 128);
    }
}

TEST(Timeline, TellsTheStatesApart) {
    std::string json = Reader(three_dispatches()).run(VPA_DTL_OUTPUT_TIMELINE_JSON);
    std::erase(json, ' ');
    for (const char* slice :
         {"entitlement[^\n]*:1000000.000,.dur.:3000.000",
          "processor[^\n]*:1003000.000,.dur.:1000.000", "running[^\n]*:1004000.000,.dur.:6000.000",
          "idle[^\n]*:1010000.000,.dur.:9000.000", "running[^\n]*:1020000.000,.dur.:75000.000",
          "processor[^\n]*:1095000.000,.dur.:5000.000"}) {
        EXPECT_THAT(json, ContainsRegex(slice));
    }
}

TEST(Timeline, KeepsTaskNamesText) {
    Reader reader(three_dispatches());
    reader.comm = "<b>&\"\x1b\xff";
    reader.request.evidence = VPA_DTL_EVIDENCE_SWITCHES;
    reader.start(VPA_DTL_OUTPUT_TIMELINE_SVG);
    see(reader, 1, 5);
    const std::string svg = reader.finish();
    EXPECT_THAT(svg, HasSubstr("&lt;b&gt;&amp;&quot;\\x1b\\xff"));
    EXPECT_THAT(svg, Not(HasSubstr("<b>")));
}

TEST(Timeline, RefusesToDrawNothing) {
    Reader reader(one_cpu({}));
    EXPECT_NE(reader.start(VPA_DTL_OUTPUT_TIMELINE_SVG), 0);
    EXPECT_THAT(vpa_dtl_trace__error(reader.trace()), HasSubstr("nothing to draw"));
}

}  // namespace
}  // namespace perfx::dtl::testing
