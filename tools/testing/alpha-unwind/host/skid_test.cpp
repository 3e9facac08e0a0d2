// SPDX-License-Identifier: GPL-2.0
// The callers of an instruction whose interrupt came some instructions later.

#include "testing/alpha-unwind/host/fixture.hpp"

namespace perfx::alpha_unwind {
namespace {

using Chain = std::vector<uint64_t>;

class Skid : public Unwind {
protected:
    // The function at 0 has built its frame, and ra holds `link`.
    void start(const Code& body, uint64_t link) {
        put(kText, Code{lda(sp, -16, sp), stq(ra, 0, sp)} + body);
        run_to(at(2));
        regs_[ra] = link;
    }

    std::optional<Chain> callers_of(uint64_t profiled, uint64_t landed) {
        pc_ = at(landed);
        return unwinder_.callers_of(at(profiled), frame());
    }

    const Code epilogue_ = {ldq(ra, 0, sp), lda(sp, 16, sp), ret()};
    // The function calls a leaf at 9 in a loop. Another leaf follows at 12.
    const Code loop_ =
        Code{kNop, bsr(6), kNop, bne(t0, -3)} + epilogue_ + Code{kNop, kNop, ret(), kNop, ret()};
};

TEST_F(Skid, WithinAFunction) {
    start(loop_, at(4));
    EXPECT_EQ(callers_of(0, 5), Chain{kCaller});
    EXPECT_EQ(callers_of(4, 2), Chain{kCaller});
    EXPECT_EQ(callers_of(9, 11), (Chain{at(4), kCaller}));
}

TEST_F(Skid, IntoACallee) {
    start(loop_, at(4));
    EXPECT_EQ(callers_of(2, 10), Chain{kCaller});
}

TEST_F(Skid, OutOfAFunctionToItsCaller) {
    start(loop_, at(4));
    EXPECT_EQ(callers_of(10, 5), (Chain{at(4), kCaller}));
    // The leaf has returned and been called again.
    EXPECT_EQ(callers_of(11, 9), (Chain{at(4), kCaller}));
    regs_[ra] = kCaller;
    EXPECT_EQ(callers_of(10, 7), (Chain{at(4), kCaller}));
}

TEST_F(Skid, OutOfAFunctionThatNoCallLeadsToGivesNoCallers) {
    start(loop_, at(4));
    EXPECT_EQ(callers_of(12, 5), std::nullopt);
    EXPECT_EQ(callers_of(12, 10), std::nullopt);
}

TEST_F(Skid, OutOfTwoFunctions) {
    start(Code{bsr(5), kNop} + epilogue_ + Code{lda(sp, -16, sp), stq(ra, 0, sp), bsr(4)} +
              epilogue_ + Code{kNop, ret()},
          at(3));
    EXPECT_EQ(callers_of(13, 4), (Chain{at(10), at(3), kCaller}));
}

TEST_F(Skid, TwoCallsThatMayHaveBeenTheLastNeedRa) {
    start(Code{bne(t0, 3), bsr(6), br(2), bsr(4)} + epilogue_ + Code{kNop, ret()}, at(4));
    EXPECT_EQ(callers_of(9, 6), (Chain{at(4), kCaller}));
    regs_[ra] = kCaller;
    EXPECT_EQ(callers_of(9, 7), std::nullopt);
}

TEST_F(Skid, CallThroughTheGotButNotThroughAPointer) {
    const Code rest = Code{jsr(), kReloadGp, lda(gp, 0x1000, gp)} + epilogue_ + Code{kNop, ret()};
    stack_[at(4) + 0x1000 + 8] = at(9);
    start(Code{ldq(pv, 8, gp)} + rest, at(4));
    EXPECT_EQ(callers_of(9, 6), (Chain{at(4), kCaller}));
    put(at(2), {ldq(pv, 8, a0)});
    EXPECT_EQ(callers_of(9, 6), std::nullopt);
}

TEST_F(Skid, ThroughASwitchButNotIntoTheLeafAfterIt) {
    start(Code{kNop, bsr(7), jmp(t0), kNop, br(-4)} + epilogue_ + Code{kNop, ret()}, at(4));
    EXPECT_EQ(callers_of(4, 5), Chain{kCaller});
    EXPECT_EQ(callers_of(4, 10), Chain{kCaller});
    EXPECT_EQ(callers_of(10, 7), (Chain{at(4), kCaller}));
}

}  // namespace
}  // namespace perfx::alpha_unwind
