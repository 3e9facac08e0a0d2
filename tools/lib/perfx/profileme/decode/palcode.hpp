// SPDX-License-Identifier: GPL-2.0
// PALcode has no symbols, but the chip fixes its entry points.
#pragma once

#include <cstdint>
#include <string>

namespace perfx::profileme {

// Offsets from PAL_BASE, HRM table 6-8.
namespace pal_entry {
constexpr std::uint64_t kDtbDoubleMiss3 = 0x100, kDtbDoubleMiss4 = 0x180;
constexpr std::uint64_t kUnaligned = 0x280, kDtbMiss = 0x300, kItbMiss = 0x580;
constexpr std::uint64_t kSwpipl = 0x2d40, kRti = 0x2fc0;
// Not an entry point: it stands for all code outside the entry slots, which the flows share.
constexpr std::uint64_t kShared = 0;

constexpr bool is_for_dtb_miss(std::uint64_t entry) {
    return entry == kDtbMiss || entry == kDtbDoubleMiss3 || entry == kDtbDoubleMiss4;
}
}  // namespace pal_entry

// PAL_BASE is a multiple of this.
constexpr std::uint64_t kPalBlockSize = 0x8000;

struct PalFlow {
    std::string name;
    // Its offset from PAL_BASE, or pal_entry::kShared.
    std::uint64_t entry = 0;
    // How far into the flow the address is.
    std::uint64_t offset = 0;
};

// Only PALcode's first block has entry slots. `in_later_block` says that `address` is beyond it.
PalFlow pal_flow_at(std::uint64_t address, bool in_later_block = false);

}  // namespace perfx::profileme
