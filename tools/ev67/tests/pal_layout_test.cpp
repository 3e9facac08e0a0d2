// SPDX-License-Identifier: GPL-2.0
// Entry points: HRM table 6-8 for traps, and 6.8.1 for calls.
#include "ev67/pipeline/pal_layout.hpp"

#include <gmock/gmock.h>

#include <set>

namespace ev67 {
namespace {

TEST(PalLayout, AFlowBeginsAtItsEntryPoint) {
    EXPECT_EQ(pal_flow_pc(0x680, 1), 0x8681U);   // An interrupt.
    EXPECT_EQ(pal_flow_pc(0x280, 17), 0x8291U);  // The fifth instruction of an unaligned trap.
    EXPECT_EQ(pal_flow_pc(0x2fc0, 1), 0xafc1U);  // rti.
}

TEST(PalLayout, EachLaterInstructionHasItsOwnPlaceInSharedSpace) {
    std::set<uint64_t> seen;
    const auto check_slot = [&](uint64_t entry, uint64_t size) {
        for (uint64_t offset = 21; offset < size; offset += 4) {
            const uint64_t pc = pal_flow_pc(entry, offset);
            EXPECT_TRUE(pc >= 0xc000 && pc < 0x10000 && pc % 4 == 1) << std::hex << pc;
            EXPECT_TRUE(seen.insert(pc).second) << std::hex << pc;
        }
    };
    for (uint64_t entry = 0x100; entry < 0x800; entry += 0x80)
        check_slot(entry, 0x80);
    for (uint64_t entry = 0x2000; entry < 0x4000; entry += 0x40)
        check_slot(entry, 0x40);
}

}  // namespace
}  // namespace ev67
