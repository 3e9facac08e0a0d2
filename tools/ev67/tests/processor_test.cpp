// SPDX-License-Identifier: GPL-2.0
// The pipeline and the counters together: when interrupts come, and the truth.
#include "ev67/processor.hpp"

#include <gmock/gmock.h>

#include <memory>
#include <set>
#include <sstream>

#include "ev67/tests/assembler.hpp"
#include "ev67/tests/counter_rig.hpp"

namespace ev67::testing {
namespace {

struct Machine {
    explicit Machine(const std::string& settings = "") : options(options_of(settings)) {}

    void start(uint64_t select, uint64_t values) {
        cpu->wrperfmon(kLogging, 0);
        cpu->wrperfmon(kSelect, select);
        cpu->wrperfmon(kWrite, 3);
        cpu->wrperfmon(kEnableAndWrite, values | 3);
    }
    void step(uint64_t at, uint32_t word = kFiller, uint64_t address = 0) {
        cpu->pipeline().step(at, decode(word), address);
    }

    void call_palcode(uint64_t from, uint64_t to) {
        step(from, kCallSys);
        step(kEmulatorPal, kHwRet);
        step(to);
    }
    std::string interrupt_totals() const {
        std::ostringstream out;
        cpu->interrupt_log().write_row(out, 0);
        return out.str();
    }

    // Runs a loop of 16 instructions, one a cycle, until an interrupt is pending. Returns how many.
    unsigned run(unsigned most = 100000) {
        unsigned count = 0;
        for (; count < most && !cpu->interrupt_pending(); count++) {
            step(pc(), position % 16 == 15 ? bne(1, -16) : addq(1, 1, 1));
            position++;
        }
        return count;
    }
    uint64_t pc() const { return kKernel + position % 16 * 4; }

    FakeHost host;
    Options options;
    std::unique_ptr<Processor> cpu = std::make_unique<Processor>(host, options, 0);
    uint64_t position = 0;
};

TEST(Processor, CountsOnlyWhileACounterIsEnabled) {
    Machine m;
    EXPECT_FALSE(m.cpu->counting());
    m.start(0, 0);
    EXPECT_TRUE(m.cpu->counting());
    m.run(1001);  // The last is still executing.
    m.cpu->wrperfmon(kEnable, 3);
    EXPECT_EQ(m.cpu->wrperfmon(kRead, 0) >> 28, 1000U);
    m.cpu->wrperfmon(kDisable, 3);
    EXPECT_FALSE(m.cpu->counting());
}

// Ten dependent multiplies are fetched in three cycles, and take seventy.
TEST(Processor, OnlyTheCallsThatChangeSomethingWaitForThePipeline) {
    for (uint64_t function = 0; function <= 10; function++) {
        Machine m;
        m.start(0, 0);
        for (uint64_t i = 0; i <= 10; i++)
            m.step(kKernel + 4 * i, mulq(1, 1, 1));
        EXPECT_EQ(m.cpu->wrperfmon(kRead, 0) >> 28, 0U);
        m.cpu->wrperfmon(function, 0);
        const bool waits = std::set<uint64_t>{0, 1, 2, 3, 6, 7}.contains(function);
        EXPECT_EQ(m.cpu->wrperfmon(kRead, 0) >> 28, waits ? 10U : 0U) << function;
        EXPECT_THAT(m.interrupt_totals(), ::testing::EndsWith(waits ? ",5\n" : ",4\n"));
    }
}

TEST(Processor, ProfileMeNamesEveryInstructionOfALoop) {
    Machine m;
    std::map<uint64_t, int> samples;
    for (int i = 0; i < 800; i++) {
        m.start(0x14, pctr0_below(100 + i % 37));
        m.run();
        m.cpu->take_interrupt(m.pc());
        samples[m.cpu->wrperfmon(kPmpc, 0)]++;
    }
    EXPECT_EQ(samples.size(), 16U);
    for (const auto& [pc, count] : samples)
        EXPECT_NEAR(count, 50, 25) << std::hex << pc;
    EXPECT_THAT(m.host.complaints, ::testing::IsEmpty());
}

// How many instructions run before the interrupt of an overflow at the 1000th.
unsigned interrupt_after(const std::string& settings) {
    Machine m(settings);
    m.start(0, pctr0_below(1000));
    return m.run();
}

TEST(Timing, AnInterruptIsAFewCyclesLate) {
    EXPECT_GT(interrupt_after(""), 1001U);
    EXPECT_LT(interrupt_after(""), 1010U);
}

TEST(Timing, InterruptDelayIsSeededAndBounded) {
    std::set<unsigned> seen;
    for (int seed = 0; seed < 8; seed++) {
        const std::string settings = "interrupt-delay=500\nseed=" + std::to_string(seed);
        seen.insert(interrupt_after(settings));
        EXPECT_TRUE(seen.contains(interrupt_after(settings)));
    }
    EXPECT_GT(seen.size(), 5U);
    EXPECT_LT(*seen.rbegin(), 1600U);
}

TEST(Timing, AHeldInterruptComesWithTheNextWrperfmon) {
    Machine m("hold-percent=100");
    m.start(0, pctr0_below(1000));
    EXPECT_EQ(m.run(5000), 5000U);
    m.step(kEmulatorPal);
    m.step(kEmulatorPal + 4);
    EXPECT_FALSE(m.cpu->interrupt_pending());
    m.cpu->wrperfmon(kDisable, 3);
    EXPECT_TRUE(m.cpu->interrupt_pending());
}

TEST(Timing, AHeldInterruptComesInTheEnd) {
    EXPECT_NEAR(interrupt_after("hold-percent=100"), 52000, 3000);
}

TEST(Timing, AHeldInterruptWaitsForItsOccasion) {
    for (const std::string occasion : {"entry", "exit", "switch"}) {
        Machine m("hold-percent=100\nhold-until=" + occasion);
        m.start(0, pctr0_below(1000));
        EXPECT_EQ(m.run(5000), 5000U);
        if (occasion != "entry")
            m.call_palcode(kText, kKernel);
        if (occasion != "exit")
            m.call_palcode(kKernel, kText);
        m.cpu->flush_tlbs(occasion == "switch" ? 0 : 1);
        EXPECT_FALSE(m.cpu->interrupt_pending()) << occasion;

        m.call_palcode(kText, kKernel);
        m.call_palcode(kKernel, kText);
        m.cpu->flush_tlbs(2);
        EXPECT_TRUE(m.cpu->interrupt_pending()) << occasion;
    }
}

TEST(Timing, StrayInterruptsFollowDisabling) {
    Machine m("stray-percent=25");
    int strays = 0;
    for (int i = 0; i < 1000; i++) {
        m.cpu->wrperfmon(kDisable, 3);
        if (m.cpu->interrupt_pending()) {
            m.cpu->take_interrupt(kKernel);
            strays++;
        }
    }
    EXPECT_NEAR(strays, 250, 50);
}

TEST(Processor, StormLimitCountsCounterInterruptsSinceAnyOther) {
    Machine m("storm-limit=3");
    m.cpu->take_interrupt(kKernel);
    m.cpu->take_interrupt(kKernel);
    m.cpu->other_interrupt(kKernel);
    m.cpu->take_interrupt(kKernel);
    m.cpu->take_interrupt(kKernel);
    EXPECT_THAT(m.host.complaints, ::testing::IsEmpty());
    m.cpu->take_interrupt(kKernel);
    EXPECT_THAT(m.host.complaints, ::testing::ElementsAre(::testing::HasSubstr("storm-limit")));
}

// The handler disables the counters, and runs through the interrupted PC.
TEST(InterruptLog, CountsInstructionsFromEntryToReturn) {
    Machine m("interrupts=unused");
    m.start(0, pctr0_below(1000));
    m.run();
    m.cpu->take_interrupt(kKernel);
    m.cpu->wrperfmon(kDisable, 3);
    m.step(kEmulatorPal, kHwRet);
    m.position = 0;
    m.run(100);
    EXPECT_TRUE(m.cpu->counting());
    m.call_palcode(m.pc(), kKernel);
    EXPECT_FALSE(m.cpu->counting());
    EXPECT_EQ(m.interrupt_totals(), "0,1,1,103,0,0,0,0,0,0,1,5\n");
}

TEST(InterruptLog, DoesNotMeasureAHandlerThatIsInterrupted) {
    Machine m("interrupts=unused");
    m.start(0, pctr0_below(1000));
    m.run();
    m.cpu->take_interrupt(kKernel);
    m.step(kEmulatorPal, kHwRet);
    m.cpu->other_interrupt(kKernel + 64);
    m.call_palcode(kKernel + 64, kKernel);
    EXPECT_EQ(m.interrupt_totals(), "0,1,0,0,0,0,0,0,0,0,0,4\n");
}

TEST(InterruptLog, SaysWhatAnInterruptWasPendingAcross) {
    const std::vector<std::pair<void (*)(Machine&), std::string>> cases{
        {[](Machine& m) {
             m.call_palcode(kText, kKernel);
             m.cpu->pipeline().abandon_step();
         },
         "1,0,0,0,0,0"},
        {[](Machine& m) { m.cpu->wrperfmon(kDisable, 3); }, "0,1,1,0,0,0"},
        {[](Machine& m) { m.cpu->wrperfmon(kWrite, 3); }, "0,0,0,1,0,0"},
        {[](Machine& m) { m.cpu->wrperfmon(kSelect, 0x10); }, "0,0,0,0,1,0"},
        {[](Machine& m) { m.cpu->flush_tlbs(1); }, "0,0,0,0,0,1"},
    };
    for (const auto& [event, columns] : cases) {
        Machine m("interrupts=unused");
        m.start(0, pctr0_below(1000));
        m.run();
        event(m);
        m.cpu->take_interrupt(kKernel);
        EXPECT_THAT(m.interrupt_totals(), ::testing::StartsWith("0,1,0,0," + columns + ",0,"));
    }
}

// Eight independent loads miss at once. The first is picked, and its window sees them all.
TEST(Processor, AWindowCountsTheMissesOfYoungerInstructions) {
    Machine m;
    m.start(0x18, 0);
    for (uint64_t pass = 0; pass < 2; pass++) {
        m.cpu->pipeline().redirect(kKernel);
        m.start(0x18, pctr0_below(16));
        const uint64_t before_pick = 0xfffff - (m.cpu->wrperfmon(kRead, 0) >> 28 & 0xfffff);
        uint64_t pc = kKernel;
        for (uint64_t i = 0; i < before_pick; i++, pc += 4)
            m.step(pc, mulq(31, 31, 2));
        for (uint64_t i = 0; i < 8; i++, pc += 4) {
            m.step(pc, i == 0 ? ldq(3, 2) : addq(2, 2, 2), kKernel + 0x10000 + pass * 4096);
            m.step(pc += 4, ldq(4, 2), kKernel + 0x20000 + pass * 4096 + i * 64);
        }
        m.run();
        m.cpu->take_interrupt(m.pc());
    }
    EXPECT_GE(m.cpu->wrperfmon(kRead, 0) >> 6 & 0xfffff, 8U);
}

TEST(Truth, HasARowForEachPcWithPalcodeWhereTheChipHasIt) {
    Machine m("truth=unused");
    m.start(0, 0);
    m.step(kEmulatorPal, kHwRet);
    m.run(161);
    Truth twice;
    twice.merge(m.cpu->truth());
    twice.merge(m.cpu->truth());
    std::ostringstream out;
    twice.write(out);
    EXPECT_THAT(out.str(),
                ::testing::StartsWith(
                    "pc,fetched,executions,early_kills,late_kills,taken,mispredicts,dtb_misses,"
                    "replays,unaligned,other_traps,map_stalls,icache_fills,retire_delay,cycles,"
                    "squared_retire_delay,charged_cycles,handler_cycles,refetch_cycles,dcache_miss_"
                    "cycles,bcache_miss_cycles\n"
                    "0x8681,2,2,0,0,0,0,0,0,0,0,0,2,"));
    EXPECT_THAT(out.str(), ::testing::HasSubstr("\n0xfffffc000040003c,20,20,0,0,20,"));
}

TEST(Truth, PutsEachFateInItsColumn) {
    Truth truth;
    const std::vector<Fetched> kinds{instruction(Fate::killed_early),
                                     instruction(Fate::killed_late),
                                     instruction(Fate::jump_mispredicted),
                                     trapping(Trap::dtb_miss),
                                     trapping(Trap::replay),
                                     trapping(Trap::unaligned),
                                     trapping(Trap::dstream_fault)};
    for (size_t kind = 0; kind < kinds.size(); kind++)
        for (size_t i = 0; i <= kind; i++)
            truth.add(kinds[kind], 120);
    std::ostringstream out;
    truth.write(out);
    EXPECT_THAT(out.str(),
                ::testing::HasSubstr("\n0x120001234,28,3,1,2,0,3,4,5,6,7,0,0,252,252,2268,"));
}

}  // namespace
}  // namespace ev67::testing
