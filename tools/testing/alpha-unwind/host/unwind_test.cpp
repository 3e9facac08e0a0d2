// SPDX-License-Identifier: GPL-2.0
#include <random>

#include "testing/alpha-unwind/host/fixture.hpp"

namespace perfx::alpha_unwind {
namespace {

TEST_F(Unwind, Leaf) {
    expect_caller_throughout({lda(t0, 3, zero), lda(t0, -1, t0), bne(t0, -1), ret()});
}

TEST_F(Unwind, LeafWithFrameThatUsesFp) {
    expect_caller_throughout({lda(sp, -48, sp), stq(fp, 8, sp), lda(fp, 7, zero), kNop,
                              ldq(fp, 8, sp), lda(sp, 48, sp), ret()});
}

TEST_F(Unwind, FrameHalfBuiltWholeAndHalfGone) { expect_caller_throughout(framed_); }

TEST_F(Unwind, RaAsATemporary) {
    expect_caller_throughout({lda(sp, -32, sp), stq(ra, 16, sp), lda(ra, 8, sp), stq(ra, 0, sp),
                              ldq(ra, 0, sp), ldq(ra, 16, sp), lda(sp, 32, sp), ret()});
}

TEST_F(Unwind, AllocaWithFpSetBeforeRaIsSaved) {
    expect_caller_throughout({lda(sp, -32, sp), stq(fp, 8, sp), mov(sp, fp), stq(ra, 0, sp),
                              subq(sp, t0, sp), jsr(), lda(sp, -64, sp), jsr(), mov(fp, sp),
                              mov(sp, t9), ldq(ra, 0, sp), ldq(fp, 8, sp), lda(sp, 32, t9), ret()});
}

const Code kLargePrologue = {lda(t9, 8, zero),   lda(t8, 4096, sp),  stq(zero, -8192, t8),
                             lda(t9, -1, t9),    lda(t8, -8192, t8), bne(t9, -3),
                             lda(sp, -4112, t8), stq(ra, 0, sp),     jsr()};

TEST_F(Unwind, LargeFrame) {
    expect_caller_throughout(kLargePrologue +
                             Code{ldah(t9, 1, sp), ldq(ra, 0, sp), lda(sp, 16, t9), ret()});
}

TEST_F(Unwind, LargeFrameThatNeverReturns) {
    expect_caller_throughout(kLargePrologue + Code{br(-1)}, 50);
}

TEST_F(Unwind, TailCallToAnotherFrame) {
    expect_caller_throughout(Code{lda(sp, -64, sp), stq(ra, 16, sp), jsr(), ldq(ra, 16, sp),
                                  lda(sp, 64, sp), br(2), kHalt} +
                             framed_);
}

TEST_F(Unwind, TailCallThroughPv) {
    regs_[pv] = at(6);
    expect_caller_throughout(
        {lda(sp, -16, sp), stq(ra, 0, sp), jsr(), ldq(ra, 0, sp), lda(sp, 16, sp), jmp(pv), ret()});
}

TEST_F(Unwind, SwitchThroughPvIsNotTakenForATailCall) {
    regs_[gp] = at(6);
    expect_caller_throughout({kNop, lda(sp, -16, sp), stq(ra, 0, sp), jsr(), addq(gp, zero, pv),
                              jmp(pv), ldq(ra, 0, sp), lda(sp, 16, sp), ret()});
}

TEST_F(Unwind, CallThatDoesNotReturnIsFollowedByAnotherFunction) {
    expect_caller_throughout(Code{kLdgp, lda(sp, -64, sp), kNop, stq(ra, 0, sp), jsr()} + framed_,
                             5);
}

TEST_F(Unwind, CallThatDoesNotReturnIsFollowedByALeaf) {
    expect_caller_throughout({lda(sp, -64, sp), stq(ra, 0, sp), jsr(), kNop, ret()}, 3);
}

TEST_F(Unwind, EndlessLoopWithAlloca) {
    expect_caller_throughout({kLdgp, lda(sp, -32, sp), stq(ra, 0, sp), stq(fp, 8, sp), mov(sp, fp),
                              jsr(), lda(sp, -64, sp), jsr(), br(-1)},
                             20);
}

TEST_F(Unwind, EndlessLoopAfterTheLastCall) {
    expect_caller_throughout({lda(sp, -32, sp), stq(ra, 0, sp), jsr(), kNop, br(-1)}, 10);
}

TEST_F(Unwind, EndlessLeafDoesNotBorrowThePrologueBeforeIt) {
    put(at(0) - 4 * framed_.size(), framed_);
    put(kText, {kNop, kNop, br(-1)});
    pc_ = at(2);
    EXPECT_THAT(callers(), IsEmpty());

    unwinder_.id++;
    regs_[pv] = kText;
    EXPECT_THAT(callers(), ElementsAre(kCaller));
}

TEST_F(Unwind, LeafThatCallsADivisionRoutine) {
    put(kText, {jsr(t9), ret(), lda(sp, -64, sp), kNop, lda(sp, 64, sp), ret(t9)});
    pc_ = at(3);
    regs_[sp] -= 64;
    regs_[t9] = at(1);
    EXPECT_THAT(callers(), ElementsAre(at(1), kCaller));
}

TEST_F(Unwind, TrapFrameLeadsToAnInterruptedLeaf) {
    put(kText, {ldq(ra, 128, sp), lda(sp, 192, sp), kRti, kNop, ret()});
    regs_[ra] = kStale;
    stack_ = {{kTop + 128, kCaller}, {kTop + 192 + 8, at(3)}};
    EXPECT_THAT(callers(), ElementsAre(at(3), kCaller));
}

TEST_F(Unwind, TrapReturnFollowsNoCall) {
    put(kText, {ret(), kNop, kRti});
    regs_[ra] = at(2);
    stack_[kTop + 8] = 0;
    EXPECT_THAT(callers(), IsEmpty());
    unwinder_.trap_return = at(2);
    EXPECT_THAT(callers(), ElementsAre(at(2)));
}

TEST_F(Unwind, SignalHandlersOfBothKinds) {
    for (const auto& [number, context] : {std::pair{103, 0}, {351, 176}}) {
        unwinder_.id++;
        put(kText, {ret(), mov(sp, a0), lda(v0, number, zero), kCallsys, kNop, kNop, ret()});
        regs_[ra] = at(1);
        const uint64_t sc_pc = kTop + context + 16, sc_regs = sc_pc + 16, other_stack = 0x1000;
        stack_ = {{sc_pc, at(5)}, {sc_regs + 8 * ra, kCaller}, {sc_regs + 8 * sp, other_stack}};
        pc_ = kText;
        EXPECT_THAT(callers(), ElementsAre(at(1), at(5), kCaller));
        for (pc_ = at(1); pc_ <= at(4); pc_ += 4)
            EXPECT_THAT(callers(), ElementsAre(at(5), kCaller));
    }
}

TEST_F(Unwind, FunctionWhosePageIsNotMappedYet) {
    EXPECT_THAT(callers(), IsEmpty());
    regs_[pv] = kText;
    EXPECT_THAT(callers(), ElementsAre(kCaller));
}

TEST_F(Unwind, OverwrittenReturnAddressEndsTheChain) {
    put(kText, framed_);
    run_to(at(3));
    for (const uint64_t junk : {0UL, at(1), kCaller + 1, 0x4141414141414140UL}) {
        stack_[kTop - 32] = junk;
        EXPECT_THAT(callers(), IsEmpty()) << junk;
    }
}

TEST_F(Unwind, FramePointerBelowTheStackEndsTheChain) {
    put(kText, {mov(fp, sp), ldq(ra, 0, sp), lda(sp, 16, sp), ret()});
    for (const uint64_t junk : {kTop - 16, kTop + 4}) {
        regs_[fp] = junk;
        EXPECT_THAT(callers(), IsEmpty()) << junk;
    }
}

TEST_F(Unwind, SecondChainUsesTheCachedRule) {
    put(kText, Code(500, kNop) + Code{ret()});
    EXPECT_THAT(callers(), ElementsAre(kCaller));
    EXPECT_GT(unwinder_.code_reads(), 500U);
    EXPECT_THAT(callers(), ElementsAre(kCaller));
    EXPECT_LT(unwinder_.code_reads(), 16U);
}

TEST_F(Unwind, ReplacedCodeIsReadAgain) {
    expect_caller_throughout(framed_);
    pc_ = kText;
    stack_.clear();
    expect_caller_throughout(
        {lda(sp, -48, sp), stq(ra, 0, sp), jsr(), kNop, ldq(ra, 0, sp), lda(sp, 48, sp), ret()});
}

TEST_F(Unwind, MissingPageIsTriedAgain) {
    put(kText - 4, {kNop, br(100)});
    EXPECT_THAT(callers(), IsEmpty());
    put(at(100), {ret()});
    EXPECT_THAT(callers(), ElementsAre(kCaller));
}

// The body is longer than one chain's budget, and each way through it ends at the switch.
TEST_F(Unwind, InterpreterLoopIsCrossedOverSeveralChains) {
    put(kText, Code{kLdgp, lda(sp, -32, sp), stq(ra, 0, sp), jsr(), jmp(t0)} + Code(20000, kNop) +
                   Code{jmp(t0)});
    run_to(at(4));
    pc_ = at(20000);
    for (int chain = 0; chain < 9; chain++)
        callers();
    EXPECT_THAT(callers(), ElementsAre(kCaller));
}

TEST_F(Unwind, DivisionBeforeRaIsSaved) {
    put(kText, {kLdgp, lda(sp, -32, sp), jsr(t9), stq(ra, 0, sp), jsr(), br(-1)});
    pc_ = at(5);
    regs_[sp] -= 32;
    regs_[ra] = kStale;
    stack_[kTop - 32] = kCaller;
    EXPECT_THAT(callers(), ElementsAre(kCaller));
}

TEST_F(Unwind, EntryCodeThatJumpsToItsHandler) {
    put(kText, {stq(ra, 128, sp), ldq(ra, 8, gp), ldq(pv, 16, gp), jmp(pv), ldq(ra, 128, sp),
                lda(sp, 192, sp), kRti, ret()});
    unwinder_.trap_return = at(4);
    stack_[kTop + 192 + 8] = at(7);
    EXPECT_THAT(callers(), ElementsAre(at(7), kCaller));
}

TEST(UnwindRandom, WorkIsBoundedWhateverTheCodeAndStack) {
    const Code alphabet = {lda(sp, -16, sp),
                           lda(sp, 16, sp),
                           stq(ra, 0, sp),
                           ldq(ra, 0, sp),
                           mov(fp, sp),
                           mov(sp, fp),
                           jsr(),
                           jsr(t9),
                           bne(t0, 3),
                           bne(t0, -5),
                           br(7),
                           kNop,
                           ret(),
                           ret(t9),
                           kRti};
    std::mt19937_64 random(1);
    size_t longest = 0;
    for (int round = 0; round < 300; round++) {
        // A short alphabet has no return, and makes every search run to its limit.
        const uint64_t seed = random(), letters = 1 + random() % alphabet.size();
        const auto hash = [&](uint64_t x) { return ((x ^ seed) * 0x9e3779b97f4a7c15) >> 40; };
        Unwinder unwinder({[&](uint64_t pc) { return alphabet[hash(pc) % letters]; },
                           [&](uint64_t slot) { return at(hash(slot)); }});
        const auto chain = unwinder.callers(interrupted(kText, kTop, kTop, kCaller), SIZE_MAX);
        longest = std::max(longest, chain.size());
        ASSERT_LE(unwinder.code_reads(), unsigned{ALPHA_UNWIND_BUDGET});
    }
    EXPECT_GT(longest, 1U);
}

}  // namespace
}  // namespace perfx::alpha_unwind
