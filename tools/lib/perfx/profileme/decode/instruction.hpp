// SPDX-License-Identifier: GPL-2.0
// The fields and classes of Alpha instructions. Formats: Alpha Architecture Handbook, 3.3.
#pragma once

#include <cstdint>
#include <optional>

namespace perfx::profileme {

class Instruction {
public:
    static constexpr unsigned kSize = 4;
    static constexpr unsigned kZeroRegister = 31;

    explicit constexpr Instruction(std::uint32_t word) : word_(word) {}
    // An Alpha's code is little-endian, whichever machine reads it.
    static Instruction from_bytes(const unsigned char bytes[4]) {
        return Instruction(bytes[0] | bytes[1] << 8 | bytes[2] << 16 |
                           std::uint32_t{bytes[3]} << 24);
    }

    [[nodiscard]] std::uint32_t word() const { return word_; }
    [[nodiscard]] unsigned opcode() const { return word_ >> 26; }
    [[nodiscard]] unsigned ra() const { return word_ >> 21 & 31; }
    [[nodiscard]] unsigned rb() const { return word_ >> 16 & 31; }
    [[nodiscard]] unsigned rc() const { return word_ & 31; }
    // In an integer operation, this stands in for Rb.
    [[nodiscard]] std::optional<unsigned> literal() const;
    [[nodiscard]] unsigned integer_function() const { return word_ >> 5 & 0x7f; }
    [[nodiscard]] unsigned float_function() const { return word_ >> 5 & 0x7ff; }
    [[nodiscard]] int displacement() const { return static_cast<std::int16_t>(word_); }

    // BR, BSR or a conditional branch: these have a branch_target().
    [[nodiscard]] bool is_branch() const { return opcode() >= 0x30; }
    [[nodiscard]] bool is_conditional_branch() const;
    [[nodiscard]] std::uint64_t branch_target(std::uint64_t address) const;
    // JMP, JSR, RET or JSR_COROUTINE.
    [[nodiscard]] bool is_jump() const;
    [[nodiscard]] bool is_return() const { return opcode() == 0x1a && (word_ >> 14 & 3) == 2; }

    // A load, store or prefetch.
    [[nodiscard]] bool accesses_memory() const;
    [[nodiscard]] bool is_load() const;
    [[nodiscard]] bool is_conditional_move() const;
    // The 21264 may discard these without retiring them.
    [[nodiscard]] bool is_no_op() const;
    [[nodiscard]] bool is_multiply() const { return opcode() == 0x13; }
    [[nodiscard]] bool is_divide_or_root() const;
    [[nodiscard]] bool is_float_operation() const { return opcode() >= 0x14 && opcode() <= 0x17; }

    // Registers are numbered 0 to 31 for integers, 32 to 63 for floating point.
    [[nodiscard]] std::optional<unsigned> result() const;
    [[nodiscard]] bool reads(unsigned reg) const;

private:
    [[nodiscard]] bool is_integer_operation() const;
    [[nodiscard]] unsigned data_register() const;

    std::uint32_t word_;
};

}  // namespace perfx::profileme
