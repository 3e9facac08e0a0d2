// SPDX-License-Identifier: GPL-2.0
// Time by cause, callers, advice on byte accesses, and data.
#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include <map>
#include <random>

#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/analysis/runtime.hpp"
#include "perfx/profileme/tests/analyser.hpp"

namespace perfx::profileme {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

// From GNU as: "ldq_u t0,0(a0)", "extbl t0,a0,t0" and "ldbu t0,0(a0)".
constexpr std::uint32_t kLdqUT0 = 0x2c300000, kExtblT0 = 0x483000c1, kLdbuT0 = 0x28300000;
constexpr auto kUser = static_cast<std::uint64_t>(PERF_CONTEXT_USER);
constexpr std::uint64_t kHeap = 0x40000000, kMegabyte = 1 << 20;

class Diagnoser : public Analyser {
protected:
    Diagnoser() { event = profile.add_event({"event", {}, true, true}); }

    Findings findings() const { return findings_of(section(), profile, SymbolFilter()); }

    // In thousands, which is the period.
    std::map<std::string_view, long> cycles_by_cause() const {
        std::map<std::string_view, long> cycles;
        for (const TimeByCause& cause : time_by_cause(section(), profile))
            if (cause.cycles.total > 0)
                cycles[cause.key] = std::lround(cause.cycles.total / 1000);
        return cycles;
    }

    DataReport data(std::string_view key = "time") const {
        return data_report(section(), DataRegions(profile), SymbolFilter(), key, 0);
    }
    void map_anonymous(std::uint64_t start, std::uint64_t size) {
        regions.push_back({DataKind::anonymous, "", "", 0, start, start + size});
    }
    void miss_at(std::uint64_t address, int times = 1) {
        add(0, times, {.delay = 3, .i_stat = trap_type(6), .address = address});
    }
};

TEST_F(Diagnoser, EachCycleGoesToItsCause) {
    code = {kLdqT0, kBeqOverOne, kDivt, kAddqT1};
    library_names = {"__divq"};
    kernel_names = {"do_entUnaUser", "do_idle", "memcpy"};
    // Each trap costs 7 cycles of fetching anew, beside its delay and its handler.
    add(0, 1, {.delay = 3, .i_stat = trap_type(6)});
    add(kPalDtbMiss, 20, {.delay = 1});
    add(0, 2, {.delay = 3, .i_stat = trap_type(5)});
    add(kKernel, 300, {.delay = 1});
    add(0, 4, {.delay = 3, .i_stat = trap_type(0)});
    add(0, 5, {.delay = 3, .i_stat = trap_type(7)});
    add(4, 10, {.delay = 1, .i_stat = kTrp | kMis});
    add(0, 2, {.delay = 100});
    add(0, 100, {.delay = 3});
    add(8, 4, {.delay = 15});
    add(kLibrary, 2, {.delay = 15});
    add(kKernel + kFunctionSize, 9, {.delay = 1});
    add(kKernel + 2 * kFunctionSize, 1, {.delay = 111});
    add(12, 1000, {.delay = 1});
    EXPECT_THAT(cycles_by_cause(),
                ElementsAre(Pair("divide", 90), Pair("dtb-miss", 30), Pair("idle", 9),
                            Pair("mispredict", 70), Pair("other-trap", 50), Pair("replay", 40),
                            Pair("slow-load", 200), Pair("unaligned", 320),
                            Pair("unknown-wait", 111), Pair("work", 1310)));
}

TEST_F(Diagnoser, TheCausesAddUpToTheWhole) {
    std::mt19937 random(1);
    const std::uint64_t i_stats[] = {0, 0, kTrp | kMis, trap_type(0), trap_type(5), trap_type(6)};
    kernel_names = {"entUna", "restore_all"};
    for (int i = 0; i < 32; i++)
        code.push_back(std::array{kLdqT0, kBeqOverOne, kJsr, kDivt, kAddqT0}.at(random() % 5));
    for (int i = 0; i < 2000; i++) {
        const std::uint64_t pcs[] = {random() % 32 * 4, kKernel, kKernel + kFunctionSize,
                                     kPalDtbMiss, 0x8281};
        add(pcs[random() % 5], 1, {.delay = random() % 20, .i_stat = i_stats[random() % 6]});
    }
    double shares = 0;
    for (const TimeByCause& cause : time_by_cause(section(), profile))
        shares += cause.share.value;
    EXPECT_NEAR(shares, 1, 1e-9);
}

TEST(SoftwareDivision, IsKnownByTheWholeName) {
    const auto operation = [](const char* name) {
        return software_division({Mode::user, "", name});
    };
    EXPECT_EQ(operation("__remqu@@GLIBC_2.0"), "%");
    EXPECT_EQ(operation("__divl"), "/");
    for (const char* other : {"__divdc3", "__div", "__remove", "remq", ""})
        EXPECT_EQ(operation(other), "") << other;
}

TEST_F(Diagnoser, ADivisionIsOneFindingThatNamesTheCallsFromOutsideLibc) {
    code = {kJsr, kAddqT1, kJsr, kAddqT1};
    library_names = {"__remqu", "qsort"};
    add(kLibrary, 300, {.delay = 1, .chain = {kUser, kLibrary, 4}});
    add(kLibrary + 4, 100, {.delay = 1, .chain = {kUser, kLibrary + 4, kLibrary + 0x110, 12}});
    add(kLibrary, 50, {.delay = 1, .chain = {kUser, kLibrary}});
    // This chain begins at the interrupted instruction, and not at the profiled one.
    add(kLibrary, 50, {.delay = 1, .chain = {kUser, kLibrary + 0x110, 12}});
    ASSERT_THAT(findings().narrow, SizeIs(1));
    const Finding finding = findings().narrow[0];
    EXPECT_THAT(finding.causes.at(0).explanation, HasSubstr("integer '%'"));
    EXPECT_EQ(std::pair(finding.callers.known, finding.callers.samples), std::pair(400UL, 500UL));
    ASSERT_THAT(finding.callers.largest, SizeIs(2));
    EXPECT_EQ(finding.callers.largest[0].site->address, 0U);
    EXPECT_DOUBLE_EQ(finding.callers.largest[0].part.value, 0.75);
    EXPECT_EQ(finding.callers.largest[1].site->address, 8U);
}

TEST_F(Diagnoser, ByteSequencesAreNamedWhereTheyCostTimeAndTheProgramHasNoByteLoad) {
    code = {kLdqUT0, kExtblT0, kAddqT1, kLdbuT0};
    add(8, 10000, {.delay = 1});
    add(0, 20, {.delay = 1});
    add(4, 20, {.delay = 1});
    EXPECT_THAT(findings().suggestions, IsEmpty());
    add(0, 200, {.delay = 1});
    add(4, 200, {.delay = 1});
    EXPECT_THAT(findings().suggestions.at(0).text, HasSubstr("-mcpu=ev67"));
    add(12, 1);
    EXPECT_THAT(findings().suggestions, IsEmpty());
}

TEST_F(Diagnoser, ExtractingAByteOfARegisterIsNoByteAccess) {
    code = {kLdqT0, kExtblT0};
    add(0, 200, {.delay = 1});
    add(4, 200, {.delay = 1});
    EXPECT_THAT(findings().suggestions, IsEmpty());
}

TEST_F(Diagnoser, DataIsRankedByItsTimeWithTheHandlersOrByItsMisses) {
    code = {kLdqT0};
    regions = {{DataKind::symbol, "waited_for", "prog", 0, 0x1000, 0x2000},
               {DataKind::symbol, "missed", "prog", 0, 0x2000, 0x3000}};
    add(0, 30, {.delay = 100, .address = 0x1008});
    miss_at(0x2008, 90);
    miss_at(0, 10);
    add(0, 500, {.flags = 0, .address = 0x2008});
    add(kPalDtbMiss, 1000, {.delay = 1});
    const DataReport report = data();
    ASSERT_THAT(report.regions, SizeIs(2));
    EXPECT_EQ(report.all.samples, 130U);
    // Of 5000 cycles, each miss has 3 of its own, 7 of fetching anew and 10 of the handler.
    EXPECT_DOUBLE_EQ(report.regions[0].time.value().value, 0.6);
    EXPECT_DOUBLE_EQ(report.regions[1].time.value().value, 0.36);
    EXPECT_DOUBLE_EQ(report.without_address.time.value().value, 0.04);
    EXPECT_EQ(data("dtb").regions[0].region.symbol, "missed");
}

TEST_F(Diagnoser, AFindingNamesTheDataOfEachCause) {
    code = {kLdqT0};
    regions = {{DataKind::symbol, "waited_for", "prog", 0, 0x1000, 0x2000}};
    map_anonymous(kHeap, kMegabyte);
    add(0, 100, {.delay = 14, .address = 0x1008});
    miss_at(0x1008, 2);
    miss_at(kHeap, 200);
    const Finding finding = findings().narrow.at(0);
    ASSERT_THAT(finding.causes, SizeIs(2));
    ASSERT_THAT(finding.causes[0].data, SizeIs(1));
    EXPECT_EQ(finding.causes[0].data[0].region.start, kHeap);
    EXPECT_EQ(finding.causes[0].data[0].of, 202U);
    EXPECT_EQ(finding.causes[1].data.at(0).region.symbol, "waited_for");
}

TEST_F(Diagnoser, AMappingThatGrowsIsOneRowAndItsNeighbourAnother) {
    code = {kLdqT0};
    map_anonymous(kHeap, kMegabyte);
    miss_at(kHeap);
    map_anonymous(kHeap, 2 * kMegabyte);
    miss_at(kHeap + kMegabyte);
    map_anonymous(kHeap + 2 * kMegabyte, kMegabyte);
    miss_at(kHeap + 2 * kMegabyte);
    const DataReport report = data();
    ASSERT_THAT(report.regions, SizeIs(2));
    EXPECT_EQ(report.regions[0].tally.samples, 2U);
    EXPECT_EQ(report.regions[0].region.end, kHeap + 2 * kMegabyte);
}

TEST_F(Diagnoser, RangesOfPagesFindATableInsideAMappingAndSplitNoEvenSpread) {
    std::mt19937 random(1);
    code = {kLdqT0};
    profile.keep({.pages = [](const Function&) { return true; }});
    map_anonymous(kHeap, 64 * kMegabyte);
    for (int i = 0; i < 500; i++)
        miss_at(kHeap + random() % (64 * kMegabyte));
    EXPECT_THAT(data().ranges, IsEmpty());
    for (int i = 0; i < 2000; i++)
        miss_at(kHeap + 20 * kMegabyte + random() % (2 * kMegabyte));
    const auto ranges = data().ranges;
    ASSERT_THAT(ranges, SizeIs(3));
    // The table has 8 samples on each page, and the rest one on every sixteenth.
    EXPECT_NEAR(ranges[0].tally.lowest, kHeap + 20 * kMegabyte, 3 * kPageSize);
    EXPECT_NEAR(ranges[0].tally.highest, kHeap + 22 * kMegabyte, 3 * kPageSize);
}

}  // namespace
}  // namespace perfx::profileme
