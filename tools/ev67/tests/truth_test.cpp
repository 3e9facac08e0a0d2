// SPDX-License-Identifier: GPL-2.0
// Which instruction the truth charges with each cycle.
#include "ev67/truth.hpp"

#include <gmock/gmock.h>

#include <sstream>

namespace ev67::testing {
namespace {

using ::testing::EndsWith;

constexpr uint64_t kUser = 0x120000000, kHandler = 0xfffffc0000300000, kPalcode = 0x8301;

class Charges : public ::testing::Test {
protected:
    // The instruction ends `delay` cycles after the one before.
    void run(uint64_t pc, Cycle delay, Fetched instruction = {}) {
        now_ += delay;
        instruction.pc = pc;
        instruction.end = now_;
        instruction.retire_delay = delay;
        truth.add(instruction, now_);
    }
    void trap(uint64_t pc, Cycle delay, Trap kind) {
        run(pc, delay, {.block = {}, .fate = Fate::trapped, .trap = kind});
    }

    // A row ends in the charged, handler, refetch, Dcache miss and Bcache miss cycles.
    std::string row(uint64_t pc) const {
        std::ostringstream out, start;
        truth.write(out);
        start << "\n0x" << std::hex << pc << ',';
        const std::string rest = out.str().substr(out.str().find(start.str()) + 1);
        return rest.substr(0, rest.find('\n'));
    }

    Truth truth;

private:
    Cycle now_ = 100;
};

TEST_F(Charges, AHandlerGoesToTheAccessThatTrapped) {
    trap(kUser, 10, Trap::dtb_miss);
    run(kPalcode, 20);
    trap(kUser, 10, Trap::unaligned);
    trap(kHandler, 100, Trap::dtb_miss);
    run(kPalcode, 20);
    run(kHandler, 3);
    run(kUser + 4, 1);
    run(kHandler, 5);
    EXPECT_THAT(row(kUser), EndsWith(",163,143,0,0,0"));
    EXPECT_THAT(row(kUser + 4), EndsWith(",1,0,0,0,0"));
    EXPECT_THAT(row(kHandler), EndsWith(",5,0,0,0,0"));
}

TEST_F(Charges, ARefetchGoesToTheBranchAndACacheMissStaysWithTheLoad) {
    run(kUser, 1, {.block = {}, .fate = Fate::branch_mispredicted});
    run(kUser + 4, 0, {.block = {}, .fate = Fate::killed_late});
    // Fetched in the next cycle, it could have retired 7 after that.
    run(kUser + 8, 115, {.block = {}, .miss_delay = 104});
    run(kUser + 8, 4, {.block = {}, .miss_delay = 10});
    EXPECT_THAT(row(kUser), EndsWith(",9,0,8,0,0"));
    EXPECT_THAT(row(kUser + 8), EndsWith(",111,0,0,4,104"));
}

TEST_F(Charges, TheCounterInterruptGoesToNoInstruction) {
    trap(kUser, 10, Trap::unaligned);
    truth.counter_interrupt(kHandler);
    run(kHandler + 64, 2000);
    run(kHandler, 50);
    run(kUser + 4, 1);
    EXPECT_THAT(row(kUser), EndsWith(",60,50,0,0,0"));
    EXPECT_THAT(row(kHandler + 64), EndsWith(",0,0,0,0,0"));
}

}  // namespace
}  // namespace ev67::testing
