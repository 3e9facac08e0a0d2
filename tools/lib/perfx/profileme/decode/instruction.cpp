// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/decode/instruction.hpp"

#include <uapi/linux/alpha_profileme.h>

namespace perfx::profileme {
namespace {

constexpr unsigned kFirstFloat = 32;
constexpr unsigned kLda = 0x08, kLdah = 0x09, kLdqU = 0x0b, kBr = 0x30, kBsr = 0x34;

}  // namespace

std::optional<unsigned> Instruction::literal() const {
    return word_ & 0x1000 ? std::optional(word_ >> 13 & 0xff) : std::nullopt;
}

bool Instruction::is_conditional_branch() const {
    return is_branch() && opcode() != kBr && opcode() != kBsr;
}

std::uint64_t Instruction::branch_target(std::uint64_t address) const {
    const std::int64_t instructions = static_cast<std::int32_t>(word_ << 11) >> 11;
    return address + kSize + static_cast<std::uint64_t>(instructions) * kSize;
}

bool Instruction::is_jump() const { return alpha_insn_is_jump(word_); }

bool Instruction::accesses_memory() const {
    return alpha_insn_access_of(word_) != ALPHA_ACCESS_NONE;
}

bool Instruction::is_load() const { return alpha_insn_access_of(word_) == ALPHA_ACCESS_LOAD; }

bool Instruction::is_conditional_move() const {
    if (opcode() == 0x17)
        return float_function() >= 0x2a && float_function() <= 0x2f;
    return opcode() == 0x11 && (integer_function() & 0xd) == 4;
}

bool Instruction::is_no_op() const {
    if (opcode() == 0x18)
        return displacement() == 0 || displacement() == 0x400;  // TRAPB, EXCB
    if (opcode() == kLda || opcode() == kLdah || opcode() == kLdqU)
        return ra() == kZeroRegister;
    const bool moves_fpcr = opcode() == 0x17 && (float_function() | 1) == 0x25;
    return (is_integer_operation() || is_float_operation()) && !moves_fpcr && rc() == kZeroRegister;
}

bool Instruction::is_divide_or_root() const {
    const unsigned operation = float_function() & 0xf;
    return opcode() == 0x14 ? operation >= 0xa
                            : (opcode() == 0x15 || opcode() == 0x16) && operation == 3;
}

bool Instruction::is_integer_operation() const {
    return (opcode() >= 0x10 && opcode() <= 0x13) || opcode() == 0x1c;
}

// Ra, of a memory access or a conditional branch.
unsigned Instruction::data_register() const {
    const bool is_float = opcode() >= 0x20 && !(opcode() & 8);
    return ra() + (is_float ? kFirstFloat : 0);
}

std::optional<unsigned> Instruction::result() const {
    unsigned reg = kZeroRegister;
    if (is_load() || opcode() == kLda || opcode() == kLdah)
        reg = data_register();
    else if (is_integer_operation())
        reg = rc();
    else if (is_float_operation())
        reg = kFirstFloat + rc();
    else if (is_jump() || opcode() == kBr || opcode() == kBsr)
        reg = ra();
    return reg % kFirstFloat == kZeroRegister ? std::nullopt : std::optional(reg);
}

bool Instruction::reads(unsigned reg) const {
    if (is_conditional_move() && result() == reg)
        return true;
    if (is_integer_operation()) {
        const bool from_float = opcode() == 0x1c && integer_function() >= 0x70;  // FTOIx
        return reg == ra() + (from_float ? kFirstFloat : 0) || (!literal() && reg == rb());
    }
    if (is_float_operation()) {
        const bool from_integer = opcode() == 0x14 && !is_divide_or_root();  // ITOFx
        return reg == ra() + (from_integer ? 0 : kFirstFloat) || reg == kFirstFloat + rb();
    }
    if (is_conditional_branch())
        return reg == data_register();
    if (alpha_insn_access_of(word_) == ALPHA_ACCESS_STORE && reg == data_register())
        return true;
    return (accesses_memory() || is_jump() || opcode() == kLda || opcode() == kLdah) && reg == rb();
}

}  // namespace perfx::profileme
