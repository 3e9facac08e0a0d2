// SPDX-License-Identifier: GPL-2.0
// PALcode has no symbols, but the chip fixes its entry points.
#pragma once

#include <cstdint>
#include <string>

namespace perfx::profileme {

// Offsets from PAL_BASE, HRM table 6-8.
namespace pal_entry {
constexpr std::uint64_t dtb_double_miss_3 = 0x100, dtb_double_miss_4 = 0x180;
constexpr std::uint64_t unaligned = 0x280, dtb_miss = 0x300;
}  // namespace pal_entry

struct PalFlow {
    std::string name;
    // Its offset from PAL_BASE; 0 for code that is near no entry point.
    std::uint64_t entry = 0;
    // How far into the flow the address is.
    std::uint64_t offset = 0;
};

PalFlow pal_flow_at(std::uint64_t address);

}  // namespace perfx::profileme
