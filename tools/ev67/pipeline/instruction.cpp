// SPDX-License-Identifier: GPL-2.0
#include "ev67/pipeline/instruction.hpp"

#include <array>

namespace ev67 {
namespace {

// Latencies from HRM table 2-4.
constexpr unsigned kIntegerLoad = 3, kFloatLoad = 4, kJump = 3, kMultiply = 7, kMultimedia = 3;
constexpr unsigned kFloatOperate = 4, kInternalRegister = 3;
constexpr unsigned kDivideSingle = 12, kDivideDouble = 15, kRootSingle = 18, kRootDouble = 33;

constexpr unsigned kLdqU = 0x0b, kLdlL = 0x2a, kLdqL = 0x2b, kStlC = 0x2e, kStqC = 0x2f;

struct Fields {
    explicit Fields(uint32_t bits) : word(bits) {}
    unsigned opcode() const { return word >> 26; }
    uint8_t ra() const { return word >> 21 & 31; }
    uint8_t rb() const { return word >> 16 & 31; }
    uint8_t rc() const { return word & 31; }
    uint8_t rb_unless_literal() const { return word & 0x1000 ? kZero : rb(); }
    unsigned function() const { return word >> 5 & 0x7f; }
    int32_t branch_displacement() const { return static_cast<int32_t>(word << 11) >> 11; }
    uint32_t word;
};

uint8_t written(unsigned reg) { return reg % 32 == kZero ? kDiscard : reg; }

Instruction operate(unsigned a, unsigned b, unsigned c, unsigned latency,
                    bool conditional = false) {
    const Kind kind = conditional ? Kind::conditional_move : Kind::operate;
    return {written(c) == kDiscard ? Kind::nop : kind, static_cast<uint8_t>(a),
            static_cast<uint8_t>(b), written(c), latency};
}

Instruction integer_operate(Fields f, unsigned latency) {
    // Opcode 0x11's functions x4 and x6 are the CMOVxx.
    const bool conditional = f.opcode() == 0x11 && (f.function() & 0xd) == 4;
    return operate(f.ra(), f.rb_unless_literal(), f.rc(), latency, conditional);
}

Instruction float_operate(Fields f) {
    const unsigned operation = f.function() & 0xf;
    const bool is_double = f.function() & 0x20;
    unsigned a = kFloat + f.ra(), latency = kFloatOperate;
    if (f.opcode() == 0x14 && operation == 4)  // ITOFx
        a = f.ra();
    else if (f.opcode() == 0x14)
        latency = is_double ? kRootDouble : kRootSingle;
    else if (f.opcode() != 0x17 && operation == 3)
        latency = is_double ? kDivideDouble : kDivideSingle;
    const bool conditional = f.opcode() == 0x17 && f.function() >= 0x2a && f.function() <= 0x2f;
    return operate(a, kFloat + f.rb(), kFloat + f.rc(), latency, conditional);
}

Instruction memory(Fields f) {
    static constexpr std::array<uint8_t, 6> kByteWordSizes{1, 8, 2, 2, 1, 8};  // 0x0a to 0x0f
    const unsigned opcode = f.opcode();
    const bool is_float = opcode >= 0x20 && opcode < 0x28;
    const bool is_store = opcode < 0x20 ? opcode >= 0x0d : opcode & 4;
    const int size = opcode < 0x20 ? kByteWordSizes.at(opcode - 0x0a) : 4 << (opcode & 1);
    const auto data = static_cast<uint8_t>(f.ra() + (is_float ? kFloat : 0));
    if (is_store) {
        const bool conditional = opcode == kStlC || opcode == kStqC;
        return {Kind::store,  data, f.rb(), conditional ? written(data) : kDiscard,
                kIntegerLoad, size};
    }
    if (f.ra() == kZero && opcode == kLdqU)
        return {Kind::nop};
    const bool prefetch = f.ra() == kZero && opcode != kLdlL && opcode != kLdqL;
    return {prefetch ? Kind::prefetch : Kind::load, kZero, f.rb(), written(data),
            is_float ? kFloatLoad : kIntegerLoad,   size};
}

Instruction branch(Fields f) {
    const unsigned opcode = f.opcode();
    if (opcode == 0x30 || opcode == 0x34) {
        return {opcode == 0x30 ? Kind::branch : Kind::branch_to_subroutine,
                kZero,
                kZero,
                written(f.ra()),
                1,
                f.branch_displacement()};
    }
    const auto tested = static_cast<uint8_t>(f.ra() + (opcode < 0x38 ? kFloat : 0));
    return {Kind::conditional_branch, tested, kZero, kDiscard, 1, f.branch_displacement()};
}

Instruction jump(Fields f) {
    static constexpr std::array kByHint{Kind::jump, Kind::jump_to_subroutine,
                                        Kind::subroutine_return, Kind::jump};
    return {kByHint.at(f.word >> 14 & 3), kZero, f.rb(), written(f.ra()), kJump};
}

Instruction miscellaneous(Fields f) {
    const unsigned function = f.word & 0xffff;
    if (function == 0x0000 || function == 0x0400)  // TRAPB, EXCB
        return {Kind::nop};
    const bool writes_ra = function == 0xc000 || function == 0xe000 || function == 0xf000;
    return {Kind::operate, kZero, kZero, writes_ra ? written(f.ra()) : kDiscard, kInternalRegister};
}

}  // namespace

Instruction decode(uint32_t word) {
    const Fields f(word);
    switch (f.opcode()) {
        case 0x00:
        case 0x1e:
            return {Kind::pal_transfer, kZero, kZero, kDiscard, kJump};
        case 0x08:  // LDA
        case 0x09:  // LDAH
            return operate(kZero, f.rb(), f.ra(), 1);
        case 0x0a ... 0x0f:
        case 0x20 ... 0x2f:
            return memory(f);
        case 0x10 ... 0x12:
            return integer_operate(f, 1);
        case 0x13:
            return integer_operate(f, kMultiply);
        case 0x14 ... 0x17:
            return float_operate(f);
        case 0x18:
            return miscellaneous(f);
        case 0x19:  // HW_MFPR
        case 0x1b:  // HW_LD
            return {Kind::operate, kZero, f.rb(), written(f.ra()), kInternalRegister};
        case 0x1a:
            return jump(f);
        case 0x1c:  // Functions 0x70 and 0x78 are FTOIx.
            return f.function() >= 0x70 ? operate(kFloat + f.ra(), kZero, f.rc(), kMultimedia)
                                        : integer_operate(f, f.function() < 2 ? 1 : kMultimedia);
        case 0x1d:  // HW_MTPR
        case 0x1f:  // HW_ST
            return {Kind::operate, f.ra(), f.rb()};
        case 0x30 ... 0x3f:
            return branch(f);
        default:  // Reserved; the emulator reports the trap.
            return {};
    }
}

}  // namespace ev67
