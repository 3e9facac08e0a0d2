// SPDX-License-Identifier: GPL-2.0
// On the chip, PALcode fills the translation buffers. The emulator does it unseen, so these flows
// stand in for it: about as long as DEC's, and with the same dependence on the page table entry.
#include "ev67/pipeline/pipeline.hpp"

namespace ev67 {
namespace {

// Offsets of the entry points, HRM table 6-8.
constexpr uint64_t kDtbDoubleMissEntry = 0x100, kDtbMissEntry = 0x300, kItbMissEntry = 0x580;
constexpr Cycle kItbMissPenalty = 7;

constexpr Instruction kReadRegister{Kind::operate, kZero, kZero, kPalScratch, 3};
constexpr Instruction kLoadEntry{Kind::load, kZero, kPalScratch, kPalScratch, 3, 8};
constexpr Instruction kCompute{Kind::operate, kPalScratch, kZero, kPalScratch, 1};
constexpr Instruction kWriteRegister{Kind::operate, kPalScratch, kZero, kDiscard, 1};
constexpr Instruction kReturn{Kind::pal_transfer, kPalScratch, kZero, kDiscard, 3};

constexpr std::array kSingleMiss{kReadRegister,  kReadRegister,  kLoadEntry,
                                 kCompute,       kWriteRegister, kWriteRegister,
                                 kWriteRegister, kWriteRegister, kReturn};
constexpr std::array kDoubleMiss{kReadRegister,  kCompute, kCompute,   kLoadEntry,
                                 kCompute,       kCompute, kLoadEntry, kWriteRegister,
                                 kWriteRegister, kReturn};

// In the virtually mapped page table, where Linux puts it.
uint64_t pte_address(uint64_t address) {
    return 0xfffffffe00000000 | (address >> kPageShift << 3 & 0x1ffffffff);
}

}  // namespace

void Pipeline::run_pal_flow(uint64_t entry, std::span<const Instruction> flow, uint64_t pte) {
    uint64_t pc = (kPalBase + entry) | kPalMode;
    for (const Instruction& instruction : flow) {
        const Step step{pc, instruction, pte};
        // The double miss flow walks the upper levels by physical address.
        if (instruction.kind == Kind::load && entry != kDtbDoubleMissEntry &&
            !dtb_.translates(pte)) {
            take_trap(step, Trap::dtb_double_miss);
            run_pal_flow(kDtbDoubleMissEntry, kDoubleMiss, pte_address(pte));
            dtb_.fill(pte);
        }
        execute_alone(step);
        pc += 4;
    }
}

void Pipeline::itb_miss(uint64_t pc) {
    front_.refetch_at(front_.next_fetch() + kItbMissPenalty);
    run_pal_flow(kItbMissEntry, kSingleMiss, pte_address(pc));
    itb_.fill(pc);
}

// The access aborts, and is fetched again after the fill.
void Pipeline::dtb_miss(const Step& step) {
    take_trap(step, Trap::dtb_miss);
    run_pal_flow(kDtbMissEntry, kSingleMiss, pte_address(step.address));
    dtb_.fill(step.address);
}

}  // namespace ev67
