// SPDX-License-Identifier: GPL-2.0
// What the timing model needs to know about an Alpha instruction.
#pragma once

#include <array>
#include <cstdint>

namespace ev67 {

enum class Kind : uint8_t {
    operate,
    conditional_move,  // Fetched as two instructions (HRM 2.6).
    nop,               // Squashed before it is mapped; never retires.
    load,
    store,
    prefetch,
    conditional_branch,
    branch,
    branch_to_subroutine,
    jump,
    jump_to_subroutine,
    subroutine_return,
    pal_transfer,  // CALL_PAL and HW_RET.
};

constexpr bool accesses_memory(Kind kind) { return kind >= Kind::load && kind <= Kind::prefetch; }
constexpr bool transfers_control(Kind kind) { return kind >= Kind::conditional_branch; }

// Registers 0 to 31 are the integer ones, 32 to 63 the floating-point ones.
constexpr uint8_t kZero = 31;
constexpr uint8_t kFloat = 32;
constexpr uint8_t kDiscard = 64;     // Where results for R31 and F31 go.
constexpr uint8_t kPalScratch = 65;  // A shadow register, for the TB miss flows.
constexpr uint8_t kRegisterCount = 66;

// Eight bytes, so that translated code can carry it as one constant.
struct Instruction {
    Kind kind = Kind::operate;
    uint8_t source_a = kZero;
    uint8_t source_b = kZero;
    uint8_t result = kDiscard;
    uint32_t latency : 8 = 1;
    // A branch's displacement in instructions, or the size of a memory access in bytes.
    int32_t operand : 24 = 0;

    bool accesses_memory() const { return ev67::accesses_memory(kind); }
    bool transfers_control() const { return ev67::transfers_control(kind); }
    uint64_t branch_target(uint64_t pc) const { return pc + 4 + int64_t{operand} * 4; }
};
static_assert(sizeof(Instruction) == sizeof(uint64_t));

Instruction decode(uint32_t word);

// Wrong paths are read from memory each time, and meet the same words again and again.
class DecodeCache {
public:
    Instruction decode(uint32_t word) {
        Entry& entry = entries_[word * 0x9e3779b1 >> (32 - kIndexBits)];
        if (entry.word != word) [[unlikely]]
            entry = {word, ev67::decode(word)};
        return entry.instruction;
    }

private:
    static constexpr unsigned kIndexBits = 12;
    struct Entry {
        uint64_t word = ~uint64_t{0};
        Instruction instruction;
    };

    std::array<Entry, 1 << kIndexBits> entries_;
};

}  // namespace ev67
