// SPDX-License-Identifier: GPL-2.0
// From entries to tasks, summaries and timelines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfx/base/error.h"
#include "perfx/vpa-dtl/summary/histogram.hpp"
#include "perfx/vpa-dtl/tests/fake_session.hpp"

namespace perfx::dtl::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::uint32_t kMs = 512'000;
constexpr std::uint64_t kMsInNs = 1'000'000;

std::uint64_t at(std::uint64_t milliseconds) { return Layout().boot_tb + milliseconds * kMs; }

Image one_cpu(const std::vector<Fields>& entries) {
    return make_image({.poll_records = false},
                      [&](Encoder& encoder) { encoder.poll(0, 0, entries); });
}

std::vector<std::int32_t> tids(const FakeSession& session) {
    std::vector<std::int32_t> result;
    result.reserve(session.delivered.size());
    for (const Delivered& entry : session.delivered)
        result.push_back(entry.tid);
    return result;
}

void see(FakeSession& session, std::uint64_t milliseconds, std::int32_t tid) {
    perfx_dtl_trace__advance(session.trace(), milliseconds * kMsInNs);
    perfx_dtl_trace__set_current_task(session.trace(), 0, milliseconds * kMsInNs, {tid, tid});
}

TEST(Tasks, FollowSwitchesAndReachBackFromTheFirst) {
    FakeSession session(
        one_cpu({{.timebase = at(10)}, {.timebase = at(20)}, {.timebase = at(30)}}));
    session.request.tracking = PERFX_DTL_TRACKING_SWITCHES;
    session.start(PERFX_DTL_OUTPUT_SAMPLES);
    perfx_dtl_trace__set_initial_task(session.trace(), 0, {5, 5});
    perfx_dtl_trace__set_initial_task(session.trace(), 0, {6, 6});
    see(session, 15, 6);
    see(session, 25, 7);
    session.finish();
    EXPECT_THAT(tids(session), ElementsAre(5, 6, 7));
}

TEST(Tasks, WithoutSwitchesAreKnownOnlyForIdlingAndOwnUserCode) {
    FakeSession session(one_cpu({{.timebase = at(10)},
                                 {.preempt_reason = 2, .timebase = at(11)},
                                 {.timebase = at(12), .srr0 = 5 << 20, .srr1 = kUserMsr},
                                 {.timebase = at(13), .srr0 = 6 << 20, .srr1 = kUserMsr}}));
    session.start(PERFX_DTL_OUTPUT_SAMPLES);
    see(session, 1, 5);
    session.finish();
    EXPECT_THAT(tids(session), ElementsAre(-1, 0, 5, -1));
}

TEST(Tasks, AreUnknownOnAnotherClock) {
    Image image = one_cpu({{.timebase = at(10)}});
    image.file.other_clock = true;
    FakeSession session(image);
    session.request.tracking = PERFX_DTL_TRACKING_SWITCHES;
    session.start(PERFX_DTL_OUTPUT_SAMPLES);
    see(session, 1, 5);
    session.finish();
    EXPECT_THAT(tids(session), ElementsAre(-1));
    EXPECT_THAT(session.warning(), HasSubstr("--clockid"));
}

// Stolen from 1000 to 1004 ms, running, idle from 1010, stolen from 1019 to 1020, running, and
// stolen from 1095 to 1100: a tenth of the span.
Image three_dispatches() {
    return one_cpu({{7, 4, 8, 1 * kMs, 3 * kMs, 0, at(1004), 0, kKernelText + 0x1010},
                    {3, 2, 8, 1 * kMs, 0, 9 * kMs, at(1020)},
                    {6, 3, 16, 5 * kMs, 0, 0, at(1100), 0, kKernelText + 0x2020}});
}

TEST(Samples, StopAtAFailedCallbackAndReturnItsResultWithoutAMessage) {
    FakeSession session(three_dispatches());
    const perfx_dtl_interval before_all{1, 2};
    session.request.intervals = &before_all;
    session.request.nr_intervals = 1;
    ASSERT_NE(session.start(PERFX_DTL_OUTPUT_TIMELINE_SVG), 0);
    ASSERT_STRNE(perfx_last_error(), "");

    session.delivery_result = 42;
    ASSERT_EQ(session.start(PERFX_DTL_OUTPUT_SAMPLES), 0);
    EXPECT_EQ(perfx_dtl_trace__finish(session.trace(), false), 42);
    EXPECT_EQ(session.delivered.size(), 1U);
    EXPECT_STREQ(perfx_last_error(), "");
}

TEST(Summary, SplitsStolenTimeAndCountsMoves) {
    const std::string text = FakeSession(three_dispatches()).run(PERFX_DTL_OUTPUT_SUMMARY);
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
    FakeSession session(three_dispatches());
    perfx_dtl_interval range{1004 * kMsInNs, 1020 * kMsInNs};
    session.request.intervals = &range;
    session.request.nr_intervals = 1;
    EXPECT_THAT(session.run(PERFX_DTL_OUTPUT_SUMMARY), HasSubstr("2 dispatches"));
    range = {range.start + 1, range.end - 1};
    EXPECT_THAT(session.run(PERFX_DTL_OUTPUT_SUMMARY), HasSubstr("0 dispatches"));
}

// One entry at 1000 ms, and then a poll of `count` entries a millisecond apart, from 1050 ms on.
std::string summary_of_poll(std::uint64_t count,
                            const std::vector<perfx_dtl_interval>& ranges = {}) {
    std::vector<Fields> entries{{.timebase = at(1000)}};
    for (std::uint64_t i = 0; i < count; i++)
        entries.push_back({.timebase = at(1050 + i)});
    FakeSession session(one_cpu(entries));
    session.request.intervals = ranges.data();
    session.request.nr_intervals = ranges.size();
    session.start(PERFX_DTL_OUTPUT_SUMMARY);
    const perfx_dtl_poll poll{2000 * kMsInNs, 96, 48 * count, {0, 0}, 0};
    perfx_dtl_trace__poll(session.trace(), &poll);
    return session.finish();
}

TEST(Summary, OnlyAPollOf84EntriesMayHaveLostSome) {
    EXPECT_THAT(summary_of_poll(83), HasSubstr("No sign"));
    EXPECT_THAT(summary_of_poll(84), ContainsRegex("may be lost .* 1 +50.0 ms"));
}

TEST(Summary, RangesWithinAnotherChangeNothing) {
    const std::string text = summary_of_poll(84, {{1000 * kMsInNs, 1133 * kMsInNs},
                                                  {1010 * kMsInNs, 1020 * kMsInNs},
                                                  {1100 * kMsInNs, 1110 * kMsInNs}});
    EXPECT_THAT(text, HasSubstr("85 dispatches on 1 CPU in 133 ms"));
    EXPECT_THAT(text, ContainsRegex("may be lost .* 1 +50.0 ms"));
}

// Ticks are 1.95 ns apart, so none falls in the third nanosecond after one.
TEST(Summary, ARangeBetweenTwoTicksSelectsNothing) {
    const std::uint64_t time = 1020 * kMsInNs + 2;
    EXPECT_THAT(summary_of_poll(84, {{time, time}}),
                ContainsRegex("^No dispatches.\n[^\n]*\n\nLoss\n  No sign of any.\n$"));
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
    std::string json = FakeSession(three_dispatches()).run(PERFX_DTL_OUTPUT_TIMELINE_JSON);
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
    FakeSession session(three_dispatches());
    session.comm = "<b>&\"\x1b\xff";
    session.request.tracking = PERFX_DTL_TRACKING_SWITCHES;
    session.start(PERFX_DTL_OUTPUT_TIMELINE_SVG);
    see(session, 1, 5);
    const std::string svg = session.finish();
    EXPECT_THAT(svg, HasSubstr("&lt;b&gt;&amp;&quot;\\x1b\\xff"));
    EXPECT_THAT(svg, Not(HasSubstr("<b>")));
}

TEST(Timeline, RefusesToDrawNothing) {
    FakeSession session(one_cpu({}));
    EXPECT_NE(session.start(PERFX_DTL_OUTPUT_TIMELINE_SVG), 0);
    EXPECT_THAT(perfx_last_error(), HasSubstr("nothing to draw"));
}

}  // namespace
}  // namespace perfx::dtl::testing
