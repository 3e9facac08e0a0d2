// SPDX-License-Identifier: GPL-2.0
// Where the emulator's PALcode is shown on the chip. The chip gives each trap and each CALL_PAL a
// short entry slot. DEC's PALcode branches out of it early, to shared space, where an address no
// longer says which flow is running.
#pragma once

#include <cstdint>

#include "ev67/host.hpp"

namespace ev67 {

// The address of the instruction `offset` bytes into the flow whose slot is at `entry`. Both are
// relative to PAL_BASE, and bit 0 of `offset`, the PALmode bit, is kept.
constexpr uint64_t pal_flow_pc(uint64_t entry, uint64_t offset) {
    // A DS10's firmware leaves its slots after 5 to 12 instructions. The fewest is the hardest case
    // for a tool that names PAL time.
    constexpr uint64_t kBytesInSlot = 5 * 4;
    // The traps' slots are below those of the calls (HRM 6.8). Shared space begins at 0x4000 with
    // the emulator's own subroutines, and the rest of each flow has a place of its own after them.
    constexpr uint64_t kFirstCall = 0x2000, kRestOfTraps = 0x5000, kRestOfCalls = 0x6000;
    if (offset < kBytesInSlot)
        return kPalBase + entry + offset;
    const uint64_t rest =
        entry < kFirstCall ? kRestOfTraps + entry : kRestOfCalls + entry - kFirstCall;
    return kPalBase + rest + offset - kBytesInSlot;
}

}  // namespace ev67
