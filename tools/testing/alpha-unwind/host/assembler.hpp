// SPDX-License-Identifier: GPL-2.0
// Instructions, encoded from the Alpha Architecture Handbook's formats.
#pragma once

#include <cstdint>

namespace perfx::alpha_unwind::assembler {

enum Register : uint32_t {
    v0 = 0,
    t0 = 1,
    fp = 15,
    a0 = 16,
    t8 = 22,
    t9 = 23,
    ra = 26,
    pv = 27,
    at_reg = 28,
    gp = 29,
    sp = 30,
    zero = 31,
};

constexpr uint32_t memory(uint32_t op, Register a, int offset, Register b) {
    return op << 26 | a << 21 | b << 16 | (offset & 0xffff);
}

// Distances are in instructions, from the branch itself.
constexpr uint32_t relative(uint32_t op, Register a, int distance) {
    return op << 26 | a << 21 | ((distance - 1) & 0x1fffff);
}

constexpr uint32_t operate(uint32_t op, uint32_t function, Register a, Register b, Register c) {
    return op << 26 | a << 21 | b << 16 | function << 5 | c;
}

constexpr uint32_t lda(Register a, int offset, Register b) { return memory(0x08, a, offset, b); }
constexpr uint32_t ldah(Register a, int offset, Register b) { return memory(0x09, a, offset, b); }
constexpr uint32_t ldq(Register a, int offset, Register b) { return memory(0x29, a, offset, b); }
constexpr uint32_t stq(Register a, int offset, Register b) { return memory(0x2d, a, offset, b); }
constexpr uint32_t mov(Register from, Register to) { return operate(0x11, 0x20, zero, from, to); }
constexpr uint32_t addq(Register a, Register b, Register c) { return operate(0x10, 0x20, a, b, c); }
constexpr uint32_t subq(Register a, Register b, Register c) { return operate(0x10, 0x29, a, b, c); }
constexpr uint32_t br(int distance) { return relative(0x30, zero, distance); }
constexpr uint32_t bsr(int distance) { return relative(0x34, ra, distance); }
constexpr uint32_t bne(Register a, int distance) { return relative(0x3d, a, distance); }
constexpr uint32_t jmp(Register target) { return memory(0x1a, zero, 0, target); }
constexpr uint32_t jsr(Register link = ra) { return memory(0x1a, link, 0x4000, pv); }
constexpr uint32_t ret(Register link = ra) { return memory(0x1a, zero, 0x8001, link); }

constexpr uint32_t kNop = mov(zero, zero), kLdgp = ldah(gp, 2, pv), kReloadGp = ldah(gp, 0, ra);
constexpr uint32_t kHalt = 0x00, kRti = 0x3f, kCallsys = 0x83;

}  // namespace perfx::alpha_unwind::assembler
