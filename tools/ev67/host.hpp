// SPDX-License-Identifier: GPL-2.0
// What the model needs from the emulator around it.
#pragma once

#include <cstdint>
#include <string>

namespace ev67 {

class Host {
public:
    virtual ~Host() = default;

    // The 8 KB page that holds pc, or null if the processor could not fetch from it now.
    virtual const uint8_t* code_page(uint64_t pc) = 0;
    // Where a PALmode pc of the emulator's own PALcode would be on the chip.
    virtual uint64_t chip_pal_pc(uint64_t pc) = 0;
    // Software broke a rule of the hardware.
    virtual void restriction_broken(const std::string& message) = 0;
};

// The chip's PALcode, as the model places it. Its own TB miss flows use these addresses.
constexpr uint64_t kPalBase = 0x8000;

}  // namespace ev67
