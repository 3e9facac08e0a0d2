// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/analysis.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "perfx/profileme/decode/disassembler.hpp"
#include "perfx/profileme/decode/palcode.hpp"
#include "perfx/profileme/report/wording.hpp"
#include "perfx/profileme/tests/analyser.hpp"

namespace perfx::profileme {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Analyser, EachSampleWeighsItsOwnPeriod) {
    code = {kBeqOverOne};
    add(0, 1, {.period = 900});
    add(0, 1, {.i_stat = kTrp | kMis, .period = 100});
    EXPECT_EQ(known("executions", 0).value, 1000);
    EXPECT_DOUBLE_EQ(known("mispredict", 0).value, 0.1);
}

TEST_F(Analyser, AConditionalMoveIsFetchedTwiceAndANoOpNeverRetires) {
    code = {kCmovne, kUnop};
    add(0, 10, {.delay = 1});
    add(4, 5, {.flags = kKilledBm});
    EXPECT_EQ(known("executions", 0).value, 5000);
    EXPECT_EQ(known("cycles", 0).value, 2);
    EXPECT_FALSE(figure("executions", 4));
}

TEST_F(Analyser, AJumpThatTrapsWasMispredictedWhateverTheTrapType) {
    code = {kJsr};
    for (std::uint64_t type = 0; type < 16; type++)
        add(0, 1, {.i_stat = trap_type(type), .flags = 0});
    add(0, 48);
    EXPECT_EQ(known("executions", 0).value, 64000);
    EXPECT_EQ(known("mispredict", 0).value, 0.25);
    EXPECT_EQ(sum_of(section()).traps.size(), 1U);
}

TEST_F(Analyser, AFunctionsRatesAreOfItsBranchesAndAccesses) {
    code = {kLdqT0, kAddqT0, kBeqOverOne};
    add(0, 40);
    add(0, 10, {.i_stat = trap_type(6)});
    add(4, 500, {.i_stat = kIcm, .flags = kVal | kStalled});
    add(8, 45);
    add(8, 5, {.i_stat = kTrp | kMis});
    add(8, 400, {.i_stat = kIcm, .flags = kKilledBm | kStalled});
    EXPECT_EQ(known("dtb").value, 0.25);
    EXPECT_EQ(known("mispredict").value, 0.1);
    EXPECT_EQ(known("early").value, 0.4);
    EXPECT_DOUBLE_EQ(known("stall").value, 500.0 / 600);
    EXPECT_DOUBLE_EQ(known("icache").value, 500.0 / 600);
}

TEST_F(Analyser, WithoutTheCodeOnlyAnInstructionHasAMispredictRate) {
    add(0, 30);
    add(0, 10, {.i_stat = kTrp | kMis});
    add(4, 30);
    EXPECT_EQ(known("mispredict", 0).value, 0.25);
    EXPECT_FALSE(figure("mispredict"));
}

TEST_F(Analyser, TrapsAreCountedByKind) {
    code = {kLdqT0};
    for (const std::uint64_t i_stat : {trap_type(0), trap_type(0) | kLso, trap_type(2),
                                       trap_type(5), trap_type(7), trap_type(9)}) {
        add(0, 1, {.i_stat = i_stat});
    }
    add(0x8581, 1);
    std::vector<std::string_view> kinds;
    for (const TrapTally& trap : sum_of(section()).traps)
        kinds.push_back(trap_key(trap.kind));
    EXPECT_THAT(kinds, ElementsAre("replay", "order-replay", "unaligned", "dtb-double-miss",
                                   "dstream-fault", "other", "itb-miss"));
}

TEST_F(Analyser, FiguresFromFewerThan25SamplesAreMarked) {
    code = {kAddqT0, kAddqT0, kAddqT0};
    add(0, 24, {.delay = 1});
    add(4, 25, {.delay = 1});
    add(8, 99, {.delay = 1});
    add(8, 1, {.delay = 500});
    EXPECT_TRUE(known("executions", 0).few && known("time", 0).few && known("stall", 0).few);
    EXPECT_FALSE(known("executions", 4).few || known("time", 4).few || known("stall", 4).few);
    EXPECT_TRUE(known("time", 8).few) << "one sample holds most of its time";
    EXPECT_EQ(known("executions", 4).error, 5000);
}

TEST_F(Analyser, ARateFromFewSamplesSortsAfterSoundOnesAndBeforeZeros) {
    code.assign(4, kBeqOverOne);
    add(0, 100);
    add(4, 1, {.i_stat = kTrp | kMis});
    for (const auto& [pc, mispredicts] : std::map<int, int>{{8, 10}, {12, 30}}) {
        add(pc, 50);
        add(pc, mispredicts, {.i_stat = kTrp | kMis});
    }
    EXPECT_THAT(sorted("mispredict"), ElementsAre(12, 8, 4, 0));
    EXPECT_THAT(sorted("early, Samples"), ElementsAre(0, 12, 8, 4));
}

TEST_F(Analyser, AFigureFromFewerThanFiveSamplesIsUnknownAndDoesNotHeadTheTable) {
    code = {kLdqT0, kAddqT0};
    add(0, 2, {.delay = 95});
    add(4, 100, {.delay = 1});
    EXPECT_TRUE(known("cycles", 0).unknown && known("time", 0).unknown);
    EXPECT_FALSE(known("cycles", 4).unknown);
    EXPECT_THAT(sorted(""), ElementsAre(4, 0));
    ReportOptions options;
    options.grouping = Grouping::instruction;
    EXPECT_THAT(
        report_text(analyse(profile, {}, options), [](const Site&) { return std::nullopt; }),
        testing::Not(HasSubstr("95.00")));
}

TEST_F(Analyser, MoreMissesThanExecutionsAreARateOfOne) {
    code = {kLdqT0};
    add(0, 100);
    add(0, 110, {.i_stat = trap_type(6)});
    EXPECT_EQ(known("dtb", 0).value, 1);
}

TEST_F(Analyser, PalcodeBeyondItsFirstBlockHasNoEntryPoints) {
    for (const std::uint64_t pmpc : {0x10301, 0x8301, 0x10305, 0xc001, 0x40301})
        add(pmpc, 1);
    std::map<std::string, std::uint64_t> samples;
    for (const Row& row : function_rows(section(), SymbolFilter()))
        samples[row.function->name] = row.tally.fetched.samples;
    EXPECT_THAT(samples, ElementsAre(std::pair("PAL DTB miss", 2), std::pair("PAL other", 3)));
}

TEST_F(Analyser, ASymbolsBytesStayText) {
    name = "a\"b\n\x1b[2J";
    add(0, 1, {.delay = 1});
    const Analysis analysis = analyse(profile, {}, ReportOptions());
    const auto no_source = [](const Site&) { return std::nullopt; };
    EXPECT_EQ(report_text(analysis, no_source).find('\x1b'), std::string::npos);
    EXPECT_THAT(report_json(analysis, no_source), HasSubstr(R"("a\"b\u000a\u001b[2J")"));
}

TEST(SymbolFilter, TakesListsPatternsAndNamesWithCommas) {
    const auto matches = [](std::string_view list, const char* symbol) {
        return SymbolFilter(list).matches({Mode::user, "", symbol, 0});
    };
    EXPECT_TRUE(matches("a, b", "b"));
    EXPECT_TRUE(matches("str*", "strlen"));
    EXPECT_TRUE(matches("memcpy", "memcpy@@GLIBC_2.0"));
    EXPECT_TRUE(matches("pair<int, int>::swap", "pair<int, int>::swap"));
    EXPECT_FALSE(matches("main", "domain"));
}

TEST(Palcode, FlowsAreNamedByEntryPoint) {
    EXPECT_EQ(pal_flow_at(0x8308).name, "PAL DTB miss");
    EXPECT_EQ(pal_flow_at(0x8308).offset, 8U);
    EXPECT_EQ(pal_flow_at(0x10680).name, "PAL interrupt");
    EXPECT_EQ(pal_flow_at(0x8000 + 0x2000 + 0x35 * 64).name, "PAL swpipl");
    EXPECT_EQ(pal_flow_at(0x8000 + 0x3000 + 3 * 64).name, "PAL callsys");
    EXPECT_EQ(pal_flow_at(0x8000).name, "PAL other");
}

TEST(Wording, CountsKeepThreeDigits) {
    EXPECT_EQ(short_count(999), "999");
    EXPECT_EQ(short_count(999.6), "1.00k");
    EXPECT_EQ(short_count(99'960), "100k");
    EXPECT_EQ(short_count(999'600), "1.00M");
    EXPECT_EQ(short_count(34.5e9), "34.5G");
}

TEST(Disassembler, WritesBranchTargetsAndWhatIsNoInstruction) {
    EXPECT_EQ(disassemble(Instruction(kBeqOverOne), 0x120000000), "beq t0,120000008");
    EXPECT_EQ(disassemble(Instruction(0x04000000), 0), ".long 0x4000000");
}

}  // namespace
}  // namespace perfx::profileme
