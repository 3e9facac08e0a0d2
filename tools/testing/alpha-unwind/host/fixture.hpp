// SPDX-License-Identifier: GPL-2.0
// For the unit tests: a few instructions in memory, and enough of a processor to run them.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "testing/alpha-unwind/host/assembler.hpp"
#include "testing/alpha-unwind/host/unwinder.hpp"

namespace perfx::alpha_unwind {

using namespace assembler;
using testing::ElementsAre;
using testing::IsEmpty;
using Code = std::vector<uint32_t>;

inline Code operator+(Code code, const Code& more) {
    code.insert(code.end(), more.begin(), more.end());
    return code;
}

// The function under test is called from kCaller, with kTop in sp and kCallerFp in fp. Whatever
// it calls returns at once and leaves kStale in ra, which is a return address too.
constexpr uint64_t kText = 0x10000, kCaller = 0x8004, kStale = 0x9004;
constexpr uint64_t kTop = 0x800000, kCallerFp = 0x800100;

constexpr uint64_t at(uint64_t index) { return kText + 4 * index; }

template <typename Map>
std::optional<typename Map::mapped_type> lookup(const Map& map, uint64_t key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

class Unwind : public testing::Test {
protected:
    Unwind() {
        put(kCaller - 4, {jsr(), kReloadGp, kHalt});
        put(kStale - 4, {jsr(), kReloadGp, kHalt});
        regs_[sp] = kTop;
        regs_[fp] = kCallerFp;
        regs_[ra] = kCaller;
        regs_[t0] = 64;
    }

    void put(uint64_t address, const Code& code) {
        for (const uint32_t insn : code) {
            code_[address] = insn;
            address += 4;
        }
    }

    alpha_frame frame() const {
        alpha_frame frame = interrupted(pc_, regs_[sp], regs_[fp], regs_[ra]);
        frame.regs[ALPHA_UNWIND_T8] = regs_[t8];
        frame.regs[ALPHA_UNWIND_T9] = regs_[t9];
        frame.pv = regs_[pv];
        frame.gp = regs_[gp];
        return frame;
    }

    // Runs one instruction, as the handbook defines it.
    void execute() {
        const uint32_t insn = code_.at(pc_), op = insn >> 26;
        uint64_t &a = regs_[insn >> 21 & 31], &c = regs_[insn & 31];
        const uint64_t b = regs_[insn >> 16 & 31];
        const int64_t offset = static_cast<int16_t>(insn);
        pc_ += 4;
        if (op == 0x08 || op == 0x09)
            a = b + offset * (op == 0x09 ? 65536 : 1);
        else if (op == 0x29)
            a = lookup(stack_, b + offset).value_or(0);
        else if (op == 0x2d)
            stack_[b + offset] = a;
        else if (op == 0x10 || op == 0x11)
            c = (insn >> 5 & 0x7f) == 0x29 ? a - b : a + b;
        else if (op == 0x30 || (op == 0x3d && a != 0))
            pc_ += 4 * offset;
        else if (insn == jsr())
            regs_[ra] = kStale;
        else if (op == 0x1a)
            pc_ = b;
        regs_[zero] = 0;
    }

    void run_to(uint64_t pc) {
        while (pc_ != pc)
            execute();
    }

    // Interrupts the function before each instruction, until it returns or has run so many.
    void expect_caller_throughout(const Code& code, int steps = 1000) {
        put(kText, code);
        for (; steps > 0 && pc_ != kCaller; steps--) {
            SCOPED_TRACE((pc_ - kText) / 4);
            alpha_frame next = frame();
            ASSERT_TRUE(unwinder_.step(next));
            EXPECT_EQ(next.pc, kCaller);
            EXPECT_EQ(next.regs[ALPHA_UNWIND_SP], kTop);
            EXPECT_EQ(next.regs[ALPHA_UNWIND_FP], kCallerFp);
            execute();
        }
    }

    std::vector<uint64_t> callers() { return unwinder_.callers(frame()); }

    const Code framed_ = {lda(sp, -32, sp), stq(ra, 0, sp),  jsr(), kNop,
                          ldq(ra, 0, sp),   lda(sp, 32, sp), ret()};
    std::map<uint64_t, uint32_t> code_;
    std::map<uint64_t, uint64_t> stack_;
    std::array<uint64_t, 32> regs_{};
    uint64_t pc_ = kText;
    // A slot that nothing has written holds a return address of an earlier call.
    Unwinder unwinder_{{[this](uint64_t pc) { return lookup(code_, pc); },
                        [this](uint64_t slot) { return lookup(stack_, slot).value_or(kStale); }}};
};

}  // namespace perfx::alpha_unwind
