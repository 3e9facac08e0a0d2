// SPDX-License-Identifier: GPL-2.0
// What the timing model needs to know about an Alpha instruction.
#pragma once

#include <cstdint>

namespace ev67 {

enum class Kind : uint8_t {
    Operate,
    ConditionalMove,  // Fetched as two instructions (HRM 2.6).
    Nop,              // Squashed before it is mapped; never retires.
    Load,
    Store,
    Prefetch,
    ConditionalBranch,
    Branch,
    BranchToSubroutine,
    Jump,
    JumpToSubroutine,
    Return,
    PalTransfer,  // CALL_PAL and HW_RET.
};

// Registers 0 to 31 are the integer ones, 32 to 63 the floating-point ones.
constexpr uint8_t kZero = 31;
constexpr uint8_t kFloat = 32;
constexpr uint8_t kDiscard = 64;     // Where results for R31 and F31 go.
constexpr uint8_t kPalScratch = 65;  // A shadow register, for the TB miss flows.
constexpr uint8_t kRegisterCount = 66;

// Eight bytes, so that translated code can carry it as one constant.
struct Instruction {
    Kind kind = Kind::Operate;
    uint8_t source_a = kZero;
    uint8_t source_b = kZero;
    uint8_t result = kDiscard;
    uint32_t latency : 8 = 1;
    // A branch's displacement in instructions, or the size of a memory access in bytes.
    int32_t operand : 24 = 0;

    bool accesses_memory() const { return kind >= Kind::Load && kind <= Kind::Prefetch; }
    bool transfers_control() const { return kind >= Kind::ConditionalBranch; }
    uint64_t branch_target(uint64_t pc) const { return pc + 4 + int64_t{operand} * 4; }
};
static_assert(sizeof(Instruction) == sizeof(uint64_t));

Instruction decode(uint32_t word);

}  // namespace ev67
