// SPDX-License-Identifier: GPL-2.0
// The words are GNU as's; the latencies are those of HRM table 2-4.
#include "ev67/pipeline/instruction.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace ev67 {
namespace {

struct Case {
    const char* text;
    uint32_t word;
    Kind kind;
    int source_a, source_b, result, latency, operand;
};

TEST(Decode, EachClassOfInstruction) {
    const std::vector<Case> cases{
        {"addq $1,$2,$3", 0x40220403, Kind::operate, 1, 2, 3, 1, 0},
        {"addq $1,8,$3", 0x40211403, Kind::operate, 1, 31, 3, 1, 0},
        {"lda $1,8($2)", 0x20220008, Kind::operate, 31, 2, 1, 1, 0},
        {"mulq $1,$2,$3", 0x4c220403, Kind::operate, 1, 2, 3, 7, 0},
        {"cmovne $1,$2,$3", 0x442204c3, Kind::conditional_move, 1, 2, 3, 1, 0},
        {"cmovlbs $1,$2,$3", 0x44220283, Kind::conditional_move, 1, 2, 3, 1, 0},
        {"implver $3", 0x47e03d83, Kind::operate, 31, 31, 3, 1, 0},
        {"sextb $2,$3", 0x73e20003, Kind::operate, 31, 2, 3, 1, 0},
        {"ctpop $2,$3", 0x73e20603, Kind::operate, 31, 2, 3, 3, 0},
        {"addt $f1,$f2,$f3", 0x58221403, Kind::operate, 33, 34, 35, 4, 0},
        {"divs $f1,$f2,$f3", 0x58221063, Kind::operate, 33, 34, 35, 12, 0},
        {"divt $f1,$f2,$f3", 0x58221463, Kind::operate, 33, 34, 35, 15, 0},
        {"sqrts $f2,$f3", 0x53e21163, Kind::operate, 63, 34, 35, 18, 0},
        {"sqrtt $f2,$f3", 0x53e21563, Kind::operate, 63, 34, 35, 33, 0},
        {"fcmoveq $f1,$f2,$f3", 0x5c220543, Kind::conditional_move, 33, 34, 35, 4, 0},
        {"itoft $1,$f3", 0x503f0483, Kind::operate, 1, 63, 35, 4, 0},
        {"ftoit $f1,$3", 0x703f0e03, Kind::operate, 33, 31, 3, 3, 0},
        {"unop", 0x2ffe0000, Kind::nop, 31, 31, kDiscard, 1, 0},
        {"nop", 0x47ff041f, Kind::nop, 31, 31, kDiscard, 1, 0},
        {"trapb", 0x60000000, Kind::nop, 31, 31, kDiscard, 1, 0},
        {"ldbu $1,0($2)", 0x28220000, Kind::load, 31, 2, 1, 3, 1},
        {"ldl $1,0($2)", 0xa0220000, Kind::load, 31, 2, 1, 3, 4},
        {"ldt $f1,0($2)", 0x8c220000, Kind::load, 31, 2, 33, 4, 8},
        {"ldq_l $31,0($2)", 0xafe20000, Kind::load, 31, 2, kDiscard, 3, 8},
        {"ldl $31,0($2)", 0xa3e20000, Kind::prefetch, 31, 2, kDiscard, 3, 4},
        {"stw $1,0($2)", 0x34220000, Kind::store, 1, 2, kDiscard, 3, 2},
        {"stq_c $1,0($2)", 0xbc220000, Kind::store, 1, 2, 1, 3, 8},
        {"bne $1,.-4", 0xf43ffffe, Kind::conditional_branch, 1, 31, kDiscard, 1, -2},
        {"fbeq $f1,.+8", 0xc4200001, Kind::conditional_branch, 33, 31, kDiscard, 1, 1},
        {"br .+4", 0xc3e00000, Kind::branch, 31, 31, kDiscard, 1, 0},
        {"bsr $26,.+16", 0xd3400003, Kind::branch_to_subroutine, 31, 31, 26, 1, 3},
        {"jmp ($27)", 0x6bfb0000, Kind::jump, 31, 27, kDiscard, 3, 0},
        {"jsr $26,($27)", 0x6b5b4000, Kind::jump_to_subroutine, 31, 27, 26, 3, 0},
        {"ret", 0x6bfa8001, Kind::subroutine_return, 31, 26, kDiscard, 3, 0},
        {"callsys", 0x00000083, Kind::pal_transfer, 31, 31, kDiscard, 3, 0},
    };
    for (const Case& c : cases) {
        const Instruction in = decode(c.word);
        EXPECT_EQ(in.kind, c.kind) << c.text;
        EXPECT_EQ((std::vector<int>{in.source_a, in.source_b, in.result,
                                    static_cast<int>(in.latency), in.operand}),
                  (std::vector{c.source_a, c.source_b, c.result, c.latency, c.operand}))
            << c.text;
    }
}

TEST(Decode, AnyWordNamesRegistersThatExist) {
    for (uint64_t word = 0; word <= UINT32_MAX; word += 65521) {
        const Instruction in = decode(word);
        ASSERT_TRUE(in.source_a < kDiscard && in.source_b < kDiscard && in.result <= kDiscard)
            << word;
    }
}

}  // namespace
}  // namespace ev67
