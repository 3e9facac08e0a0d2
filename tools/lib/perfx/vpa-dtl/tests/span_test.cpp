// SPDX-License-Identifier: GPL-2.0
// The time of which stolen time is a share, and times of day.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "perfx/base/error.hpp"
#include "perfx/vpa-dtl/decode/wall_clock.hpp"
#include "perfx/vpa-dtl/tests/fake_session.hpp"

namespace perfx::dtl::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::uint64_t kMs = 512'000;
constexpr std::uint64_t kMsInNs = 1'000'000;
constexpr std::uint64_t kSecond = 1'000'000'000;

std::uint64_t at(std::uint64_t milliseconds) { return Layout().boot_tb + milliseconds * kMs; }

// Two idle CPUs, with the waits of the two entries of PowerVM's that the kernel documents.
Image idle_cpus(bool polls) {
    return make_image({.poll_records = polls}, [](Encoder& encoder) {
        const Fields first[] = {{3, 2, 0, 4854, 139, 511'842'115, at(5000)}};
        const Fields second[] = {{10, 2, 0, 236, 0, 133'864'583, at(5000) + 50'622}};
        encoder.poll(0, 5001 * kMsInNs, first);
        encoder.poll(1, 5001 * kMsInNs, second);
    });
}

TEST(Span, WithoutPollsBeginsWithTheFirstWait) {
    EXPECT_THAT(FakeSession(idle_cpus(false)).run(PERFX_DTL_OUTPUT_SUMMARY),
                HasSubstr("in 1.00 s, from 4.000298 to 5.000098\n10.2 us stolen, 0.0% of"));
}

TEST(Span, RunsFromAPeriodBeforeTheFirstPollToTheLast) {
    EXPECT_THAT(FakeSession(idle_cpus(true)).run(PERFX_DTL_OUTPUT_SUMMARY),
                HasSubstr("in 10.0 ms, from 4.991000 to 5.001000\n"));
}

Image one_preemption(std::uint64_t config, std::uint64_t poll_ms = 5002) {
    return make_image({.config = config}, [&](Encoder& encoder) {
        const Fields entries[] = {{.enqueue_to_dispatch = 5 * kMs, .timebase = at(5000)}};
        encoder.poll(0, poll_ms * kMsInNs, entries);
    });
}

TEST(Span, IgnoresAPollWhoseTimeIsDamaged) {
    EXPECT_THAT(FakeSession(one_preemption(7, 900'000)).run(PERFX_DTL_OUTPUT_SUMMARY),
                HasSubstr("from 4.995000 to 5.000000\n"));
}

TEST(Span, OfAPartialLogTakesInTheOtherRecordsAndTheSilentCpus) {
    FakeSession session(one_preemption(2));
    perfx_dtl_trace__add_cpu(session.trace(), 3);
    session.start(PERFX_DTL_OUTPUT_SUMMARY);
    perfx_dtl_trace__note_record(session.trace(), 4000 * kMsInNs, /*after_start=*/false);
    perfx_dtl_trace__note_record(session.trace(), 4900 * kMsInNs, /*after_start=*/true);
    perfx_dtl_trace__note_record(session.trace(), 5160 * kMsInNs, /*after_start=*/false);
    EXPECT_THAT(session.finish(), HasSubstr("on 2 CPUs in 250 ms, from 4.900000 to 5.150000\n"
                                            "5.00 ms stolen, 1.0% of"));
}

// CPU 1 logs 100 entries, which are more than its ring holds. CPU 0 goes on for a second.
Image overrun(bool read_in_time) {
    return make_image({.ring_size = 4096}, [&](Encoder& encoder) {
        for (std::uint64_t ms = 1; ms <= 1000; ms++) {
            const Fields entries[] = {{.timebase = at(1000 + ms)}};
            for (std::uint32_t cpu = 0; cpu < (ms <= 100 ? 2 : 1); cpu++) {
                encoder.poll(cpu, (1000 + ms) * kMsInNs, entries);
                if (cpu == 0 || read_in_time)
                    encoder.drain(cpu);
            }
        }
        encoder.lose_lap(1);
    });
}

TEST(FullRing, IsReportedByEveryOutput) {
    for (const auto output : {PERFX_DTL_OUTPUT_SAMPLES, PERFX_DTL_OUTPUT_SUMMARY}) {
        FakeSession session(overrun(false));
        session.run(output);
        EXPECT_THAT(session.warning(), HasSubstr("trace of CPU 1 ends with a full AUX ring"));
    }
    FakeSession session(overrun(false));
    session.request.view.interval_ms = 500;
    EXPECT_THAT(session.run(PERFX_DTL_OUTPUT_INTERVALS),
                ::testing::ContainsRegex("\n +1.500000 [^\n]*trace stopped\n"));
}

TEST(FullRing, IsNotACpuThatFallsSilent) {
    FakeSession session(overrun(true));
    session.run(PERFX_DTL_OUTPUT_SUMMARY);
    EXPECT_THAT(session.warning(), Not(HasSubstr("full AUX ring")));
}

// The trace runs for ten minutes from 2026-03-01 23:55:00 UTC, which is 1000 s after the boot.
class TimesOfDay : public ::testing::Test {
protected:
    TimesOfDay() { use_zone("UTC0"); }

    static void use_zone(const char* zone) {
        setenv("TZ", zone, 1);
        tzset();
    }
    std::string convert(const char* times) const { return wall_.convert(times, 1600 * kSecond); }

    WallClock wall_{1000 * kSecond, 1'772'409'300 * kSecond};
};

TEST_F(TimesOfDay, BecomeSeconds) {
    EXPECT_EQ(convert("23:55:07,23:56:00.25"), "1007.000000000,1060.250000000");
    EXPECT_EQ(convert(" 23:56 , 1100.5  23:58,"), "1060.000000000,1100.5 1180.000000000,");
    EXPECT_EQ(convert(",2026-03-02 00:01:00"), ",1360.000000000");
}

TEST_F(TimesOfDay, AloneAreTheRangeOfTheirLastDigit) {
    EXPECT_EQ(convert("23:56"), "1060.000000000,1120.000000000");
    EXPECT_EQ(convert("2026-03-01T23:55:07"), "1007.000000000,1008.000000000");
    EXPECT_EQ(convert("23:55:07.2"), "1007.200000000,1007.300000000");
}

TEST_F(TimesOfDay, AreOnTheDayNearestToTheTrace) {
    EXPECT_EQ(convert("23:50,0:02"), "700.000000000,1420.000000000");
    EXPECT_EQ(convert("00:01,00:30"), "1360.000000000,3100.000000000");
    EXPECT_EQ(convert("20:00,21:00"), "0.000000001,0.000000001");
}

TEST_F(TimesOfDay, AreInTheReadersZone) {
    use_zone("IST-5:30");
    EXPECT_EQ(convert("05:25:07,"), "1007.000000000,");
    EXPECT_EQ(wall_.date_and_time(1007 * kSecond), "2026-03-02 05:25:07 +0530");
}

TEST_F(TimesOfDay, ThatAreMalformedAreRefused) {
    for (const char* times : {"24:00", "23:5", "23:55:60", "23:55:07.", "23:55pm", ":",
                              "23:58,23:56", "2026-02-30T10:00", "23:55,23:56,23:57"}) {
        EXPECT_THROW(convert(times), Error) << times;
    }
}

}  // namespace
}  // namespace perfx::dtl::testing
