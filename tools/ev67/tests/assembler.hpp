// SPDX-License-Identifier: GPL-2.0
// Instruction words, from the formats in the Alpha Architecture Handbook's section 3.3.
#pragma once

#include <cstdint>

namespace ev67::testing {

constexpr uint32_t format(uint32_t opcode, uint32_t ra, uint32_t rb, uint32_t rest) {
    return opcode << 26 | ra << 21 | rb << 16 | rest;
}
constexpr uint32_t addq(uint32_t a, uint32_t b, uint32_t c) {
    return format(0x10, a, b, 0x400 | c);
}
constexpr uint32_t mulq(uint32_t a, uint32_t b, uint32_t c) {
    return format(0x13, a, b, 0x400 | c);
}
constexpr uint32_t cmoveq(uint32_t a, uint32_t b, uint32_t c) {
    return format(0x11, a, b, 0x480 | c);
}
constexpr uint32_t ldq(uint32_t a, uint32_t b) { return format(0x29, a, b, 0); }
constexpr uint32_t stq(uint32_t a, uint32_t b) { return format(0x2d, a, b, 0); }
constexpr uint32_t stb(uint32_t a, uint32_t b) { return format(0x0e, a, b, 0); }
constexpr uint32_t bne(uint32_t a, int displacement) {
    return format(0x3d, a, 0, displacement & 0x1fffff);
}
constexpr uint32_t br(int displacement) { return format(0x30, 31, 0, displacement & 0x1fffff); }
constexpr uint32_t bsr(int displacement) { return format(0x34, 26, 0, displacement & 0x1fffff); }

constexpr uint32_t kFiller = addq(31, 31, 1);
constexpr uint32_t kJmp = 0x6bfb0000, kRet = 0x6bfa8001, kUnop = 0x2ffe0000;
constexpr uint32_t kCallSys = 0x83, kHwRet = 0x7bf78000;

}  // namespace ev67::testing
