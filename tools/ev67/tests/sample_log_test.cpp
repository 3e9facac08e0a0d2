// SPDX-License-Identifier: GPL-2.0
// What the truth says of a profiled instruction.
#include "ev67/sample_log.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace ev67::testing {
namespace {

constexpr uint64_t kLoad = 0x1000, kPalcode = 0x8301;

Fetched instruction(uint64_t pc, uint64_t address = 0, Fate fate = Fate::retired) {
    return {.pc = pc, .block = {}, .fate = fate, .address = address};
}

std::string rows(const SampleLog& log) {
    std::ostringstream out;
    log.write_rows(out, 0);
    return out.str();
}

TEST(SampleLog, PalcodeAndWrongPathsAreNoSkid) {
    SampleLog log;
    log.picked(instruction(kLoad, 0xa0, Fate::trapped));
    log.fetched(instruction(kLoad, 0, Fate::killed_late));
    log.fetched(instruction(kPalcode));
    log.interrupted(kLoad, 0xa0);
    log.read(kLoad);
    EXPECT_EQ(rows(log), "0,0x1000,0x1000,0xa0,0x1000,0xa0,0\n");
}

TEST(SampleLog, FollowsALoopUpToTheInterrupt) {
    SampleLog log;
    log.picked(instruction(kLoad, 0xa0));
    log.fetched(instruction(kLoad + 4));
    log.fetched(instruction(kLoad, 0xa8));
    log.interrupted(kLoad + 4, 0);
    log.fetched(instruction(kLoad, 0xb0));
    log.read(kLoad);
    EXPECT_EQ(rows(log), "0,0x1000,0x1000,0xa0,0x1004,0xa8,2\n");
}

TEST(SampleLog, HasOneRowForEachPickThatIsRead) {
    SampleLog log;
    log.picked(instruction(kLoad, 0xa0));
    log.picked(instruction(kLoad, 0xa8));
    log.read(kLoad);
    log.read(kLoad);
    EXPECT_EQ(rows(log), "0,0x1000,0x1000,0xa8,0x0,0xa8,0\n");
}

}  // namespace
}  // namespace ev67::testing
