// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <random>

#include "perfx/profileme/costs.hpp"
#include "perfx/profileme/disassembler.hpp"
#include "perfx/profileme/palcode.hpp"
#include "perfx/profileme/wording.hpp"

namespace perfx::profileme {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// From GNU as.
constexpr std::uint32_t ldq_t0 = 0xa4300008, addq_t0 = 0x40203401, addq_t1 = 0x40403402;
constexpr std::uint32_t cmovne = 0x442204c3, beq_over_one = 0xe4200001, jsr = 0x6b5b4000;
constexpr std::uint32_t unop = 0x2ffe0000, divt = 0x58221463, mulq_t0 = 0x4c220401;

// HRM 5.2.16 and 5.2.22.
constexpr std::uint64_t mis = 1ULL << 40, trp = 1ULL << 39, lso = 1ULL << 38, icm = 1ULL << 33;
constexpr std::uint64_t stalled = 1 << 27, killed_bm = 1 << 26, val = 2;
constexpr std::uint64_t trap_type(std::uint64_t type) { return trp | type << 34; }

constexpr std::uint64_t kernel = 0xfffffc0000300000, pal_dtb_miss = 0x8301;

struct Seen {
    std::uint64_t delay = 0;
    std::uint64_t i_stat = 0;
    std::uint64_t flags = val;
    std::uint64_t period = 1000;
};

// One user function "f" at address 0, and one kernel function.
class Analyser : public testing::Test, Locator {
protected:
    void add(std::uint64_t pmpc, int times, Seen seen = {}) {
        std::array<std::byte, 29> buffer{};
        const auto raw = std::span(buffer).subspan(1);  // Misaligned.
        const std::uint64_t fields[] = {pmpc, seen.i_stat, seen.flags | 0x14 | seen.delay << 6};
        raw[0] = std::byte{1};
        for (unsigned i = 0; i < 24; i++) {
            raw[4 + i] = static_cast<std::byte>(fields[i / 8] >> i % 8 * 8);
        }
        for (; times; times--) {
            profile.add_sample(event_, raw, seen.period, *this);
        }
    }

    const Section& section() const { return *profile.sections().at(0); }

    std::optional<Figure> figure(std::string_view key, std::optional<std::uint64_t> pc = {}) const {
        const auto rows = pc ? instruction_rows(section(), SymbolFilter())
                             : function_rows(section(), SymbolFilter("f"));
        for (const Row& row : rows) {
            for (const Measure* measure : measures_of(section())) {
                if (measure->key == key && (!pc || row.site->address == pc)) {
                    return measure->of(row, sum_of(section()));
                }
            }
        }
        throw std::out_of_range("no such figure");
    }

    Figure known(std::string_view key, std::optional<std::uint64_t> pc = {}) const {
        return figure(key, pc).value_or(Figure{NAN, {}, false});
    }

    std::string first_finding() const {
        const Finding first = findings_of(section(), profile, SymbolFilter()).at(0);
        return location(*first.site) + " " + std::string(first.causes.at(0).key);
    }

    std::vector<std::uint64_t> sorted(std::string_view keys) const {
        auto rows = instruction_rows(section(), SymbolFilter());
        SortOrder(keys).sort(rows, section(), sum_of(section()));
        std::vector<std::uint64_t> addresses(rows.size());
        std::transform(rows.begin(), rows.end(), addresses.begin(),
                       [](const Row& row) { return row.site->address; });
        return addresses;
    }

    std::vector<std::uint32_t> code;
    std::string name = "f";
    Profile profile;

private:
    Place locate(std::uint64_t pc, Mode /*mode*/) override { return {this, pc_ = pc}; }
    Code describe() override {
        if (pc_ >= kernel) {
            return {"vmlinux", "do_entUnaUser", pc_, pc_ - kernel, {}};
        }
        return {"prog", name, pc_, pc_,
                pc_ / 4 < code.size() ? std::optional(Instruction(code[pc_ / 4])) : std::nullopt};
    }

    std::size_t event_ = profile.add_event({"event", {}});
    std::uint64_t pc_ = 0;
};

TEST_F(Analyser, EachSampleWeighsItsOwnPeriod) {
    code = {beq_over_one};
    add(0, 1, {.period = 900});
    add(0, 1, {.i_stat = trp | mis, .period = 100});
    EXPECT_EQ(known("executions", 0).value, 1000);
    EXPECT_DOUBLE_EQ(known("mispredict", 0).value, 0.1);
}

TEST_F(Analyser, AConditionalMoveIsFetchedTwiceAndANoOpNeverRetires) {
    code = {cmovne, unop};
    add(0, 10, {.delay = 1});
    add(4, 5, {.flags = killed_bm});
    EXPECT_EQ(known("executions", 0).value, 5000);
    EXPECT_EQ(known("cycles", 0).value, 2);
    EXPECT_FALSE(figure("executions", 4));
}

TEST_F(Analyser, AJumpThatTrapsWasMispredictedWhateverTheTrapType) {
    code = {jsr};
    for (std::uint64_t type = 0; type < 16; type++) {
        add(0, 1, {.i_stat = trap_type(type), .flags = 0});
    }
    add(0, 48);
    EXPECT_EQ(known("executions", 0).value, 64000);
    EXPECT_EQ(known("mispredict", 0).value, 0.25);
    EXPECT_EQ(sum_of(section()).traps.size(), 1U);
}

TEST_F(Analyser, AFunctionsRatesAreOfItsBranchesAndAccesses) {
    code = {ldq_t0, addq_t0, beq_over_one};
    add(0, 40);
    add(0, 10, {.i_stat = trap_type(6)});
    add(4, 500, {.i_stat = icm, .flags = val | stalled});
    add(8, 45);
    add(8, 5, {.i_stat = trp | mis});
    add(8, 400, {.i_stat = icm, .flags = killed_bm | stalled});
    EXPECT_EQ(known("dtb").value, 0.25);
    EXPECT_EQ(known("mispredict").value, 0.1);
    EXPECT_EQ(known("early").value, 0.4);
    EXPECT_DOUBLE_EQ(known("stall").value, 500.0 / 600);
    EXPECT_DOUBLE_EQ(known("icache").value, 500.0 / 600);
}

TEST_F(Analyser, WithoutTheCodeOnlyAnInstructionHasAMispredictRate) {
    add(0, 30);
    add(0, 10, {.i_stat = trp | mis});
    add(4, 30);
    EXPECT_EQ(known("mispredict", 0).value, 0.25);
    EXPECT_FALSE(figure("mispredict"));
}

TEST_F(Analyser, TrapsAreCountedByKind) {
    code = {ldq_t0};
    for (const std::uint64_t i_stat : {trap_type(0), trap_type(0) | lso, trap_type(2), trap_type(5),
                                       trap_type(7), trap_type(9)}) {
        add(0, 1, {.i_stat = i_stat});
    }
    add(0x8581, 1);
    std::vector<std::string_view> kinds;
    for (const auto& [kind, sum] : sum_of(section()).traps) {
        kinds.push_back(trap_key(kind));
    }
    EXPECT_THAT(kinds, ElementsAre("replay", "order-replay", "unaligned", "dtb-double-miss",
                                   "dstream-fault", "other", "itb-miss"));
}

TEST_F(Analyser, FiguresFromFewerThan25SamplesAreMarked) {
    code = {addq_t0, addq_t0, addq_t0};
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
    code.assign(4, beq_over_one);
    add(0, 100);
    add(4, 1, {.i_stat = trp | mis});
    for (const auto& [pc, mispredicts] : std::map<int, int>{{8, 10}, {12, 30}}) {
        add(pc, 50);
        add(pc, mispredicts, {.i_stat = trp | mis});
    }
    EXPECT_THAT(sorted("mispredict"), ElementsAre(12, 8, 4, 0));
    EXPECT_THAT(sorted("early, Samples"), ElementsAre(0, 12, 8, 4));
}

TEST_F(Analyser, AnUnalignedAccessIsChargedWithTheKernelsWork) {
    code = {ldq_t0, addq_t1};
    add(0, 30, {.delay = 5, .i_stat = trap_type(5)});
    add(4, 300, {.delay = 1});
    add(kernel, 1000, {.delay = 1});
    EXPECT_EQ(first_finding(), "f+0x0 unaligned");
    EXPECT_EQ(known("executions", 0).value, 30000);
}

TEST_F(Analyser, AMispredictIsChargedToTheBranchNotToWhatFollows) {
    code = {beq_over_one, addq_t0, addq_t1};
    add(0, 50);
    add(0, 50, {.delay = 1, .i_stat = trp | mis});
    add(4, 50, {.delay = 3});
    add(8, 100, {.delay = 2});
    EXPECT_EQ(first_finding(), "f+0x0 mispredict");
}

TEST_F(Analyser, AWaitIsTracedToTheLoadThatFeedsIt) {
    code = {ldq_t0, addq_t1, addq_t0};
    add(0, 50);
    add(4, 50);
    add(8, 50, {.delay = 90});
    EXPECT_THAT(findings_of(section(), profile, SymbolFilter()).at(0).causes.at(0).explanation,
                HasSubstr("\"ldq t0,8(a0)\" at f+0x0: the data probably comes from memory"));
}

TEST_F(Analyser, SlowArithmeticAndMereFrequencyAreToldApart) {
    code = {addq_t1, mulq_t0, divt};
    add(0, 100, {.delay = 1});
    EXPECT_EQ(first_finding(), "f+0x0 frequent");
    add(4, 100, {.delay = 7});
    EXPECT_EQ(first_finding(), "f+0x4 latency");
    add(8, 100, {.delay = 15});
    EXPECT_EQ(first_finding(), "f+0x8 divide");
}

TEST_F(Analyser, AFlowOfPalcodeIsOneFinding) {
    add(pal_dtb_miss, 30, {.delay = 1});
    add(pal_dtb_miss + 8, 30, {.delay = 5});
    EXPECT_EQ(first_finding(), "PAL DTB miss+0x0 palcode");
    EXPECT_EQ(findings_of(section(), profile, SymbolFilter()).size(), 1U);
}

TEST_F(Analyser, ChargingMovesTimeAndMakesNone) {
    std::mt19937 random(1);
    const std::uint64_t i_stats[] = {0, 0, trp | mis, trap_type(5), trap_type(6)};
    for (int i = 0; i < 32; i++) {
        code.push_back(std::array{ldq_t0, beq_over_one, jsr}.at(random() % 3));
    }
    for (int i = 0; i < 2000; i++) {
        const std::uint64_t pcs[] = {random() % 32 * 4, kernel, pal_dtb_miss};
        add(pcs[random() % 3], 1, {.delay = random() % 20, .i_stat = i_stats[random() % 5]});
    }
    double charged = 0;
    for (const Cost& cost : costs_of(section(), profile)) {
        EXPECT_GE(cost.own, 0);
        charged += cost.total();
    }
    EXPECT_NEAR(charged, sum_of(section()).counter.total, 1e-3);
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
        return SymbolFilter(list).matches({Mode::User, "", symbol, 0});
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
    EXPECT_EQ(disassemble(Instruction(beq_over_one), 0x120000000), "beq t0,120000008");
    EXPECT_EQ(disassemble(Instruction(0x04000000), 0), ".long 0x4000000");
}

}  // namespace
}  // namespace perfx::profileme
