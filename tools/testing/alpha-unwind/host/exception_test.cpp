// SPDX-License-Identifier: GPL-2.0
// Code that exceptions run: landing pads, cold parts, and the function that enters a handler.

#include "testing/alpha-unwind/host/fixture.hpp"

namespace perfx::alpha_unwind {
namespace {

class Exception : public Unwind {
protected:
    Exception() { unwinder_.calls_reload_gp = true; }

    // Puts a function with a frame of 48 bytes at `entry`, called directly from kCaller.
    void enter(uint64_t entry, const Code& body) {
        put(entry, Code{kLdgp, lda(sp, -48, sp), stq(ra, 0, sp)} + body);
        put(kCaller - 4, {bsr(static_cast<int>(entry - kCaller + 4) / 4), kReloadGp, kHalt});
        pc_ = entry;
        run_to(entry + 12);
        regs_[ra] = kStale;
    }

    // The caller's pc and sp.
    std::optional<std::pair<uint64_t, uint64_t>> caller_at(uint64_t index) {
        pc_ = at(index);
        alpha_frame next = frame();
        if (!unwinder_.step(next))
            return {};
        return std::pair<uint64_t, uint64_t>{next.pc, next.regs[ALPHA_UNWIND_SP]};
    }

    const std::pair<uint64_t, uint64_t> right_ = {kCaller, kTop};
    const Code epilogue_ = {ldq(ra, 0, sp), lda(sp, 48, sp), ret()};
};

TEST_F(Exception, LandingPadAfterTheEpilogue) {
    enter(kText, epilogue_ + Code{kReloadGp, kNop, jsr(), kNop, kLdgp});
    EXPECT_EQ(caller_at(7), right_);
}

// A function with another frame precedes the cold part at 7. That ends in a call, and another
// function's cold part follows, which branches to its epilogue at 11.
class ColdPart : public Exception {
protected:
    void lay_out(uint32_t last_call) {
        put(kText,
            framed_ + Code{kNop, last_call, kNop, br(1), ldq(ra, 0, sp), lda(sp, 96, sp), ret()});
        put(at(2), {kNop});
        enter(at(20), Code{bne(t0, 4)} + epilogue_ + Code{br(-20)});
    }
};

TEST_F(ColdPart, HasTheFrameOfTheFunctionThatBranchesToIt) {
    for (const uint32_t last_call : {jsr(), bsr(100)}) {
        unwinder_.id++;
        regs_[sp] = kTop;
        regs_[ra] = kCaller;
        lay_out(last_call);
        EXPECT_EQ(caller_at(7), right_);
    }
}

TEST_F(ColdPart, BorrowsNoFrameIfItsFunctionWasCalledThroughAPointer) {
    lay_out(jsr());
    put(kCaller - 4, {jsr()});
    EXPECT_EQ(caller_at(7), std::nullopt);
}

TEST_F(ColdPart, ItsLastCallIsReportedByItsOwnAddress) {
    lay_out(jsr());
    put(at(100), {ret()});
    pc_ = at(100);
    regs_[ra] = at(9);
    EXPECT_THAT(callers(), ElementsAre(at(8), kCaller));
}

// As _Unwind_Resume() ends: the saved ra has been overwritten, and at holds the frames' size.
class Resume : public Exception {
protected:
    Resume() {
        enter(kText, {kNop, ldq(ra, 0, sp), addq(sp, at_reg, t9), lda(sp, 48, t9), ret()});
        stack_[kTop - 48] = kStale;
    }
};

TEST_F(Resume, FindsTheCopyOfItsReturnAddress) {
    EXPECT_EQ(caller_at(3), std::nullopt);
    stack_[kTop - 16] = kCaller;
    EXPECT_EQ(caller_at(3), right_);
}

TEST_F(Resume, RefusesTwoCallsOfItself) {
    put(at(10), {bsr(-10)});
    stack_[kTop - 16] = kCaller;
    stack_[kTop - 8] = at(11);
    EXPECT_EQ(caller_at(3), std::nullopt);
}

TEST_F(Resume, DoesNotUseTheHandlersFpForTheCaller) {
    put(kCaller, {kReloadGp, mov(fp, sp), ldq(ra, 0, sp), lda(sp, 16, sp), ret()});
    stack_[kTop - 16] = kCaller;
    pc_ = at(3);
    EXPECT_THAT(callers(), ElementsAre(kCaller));
    regs_[fp] = kTop;
    EXPECT_THAT(callers(), ElementsAre(kCaller, kStale));
}

TEST_F(Resume, DoesNotReportTheHandlerAsItsCaller) {
    regs_[t9] = kTop;
    EXPECT_EQ(caller_at(6), std::nullopt);
    EXPECT_EQ(caller_at(7), std::nullopt);
}

}  // namespace
}  // namespace perfx::alpha_unwind
