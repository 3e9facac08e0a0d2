// SPDX-License-Identifier: GPL-2.0
// Alpha assembly in the syntax of GNU objdump, which an Alpha may not have installed.
#pragma once

#include <cstdint>
#include <string>

#include "perfx/profileme/decode/instruction.hpp"

namespace perfx::profileme {

// "ldq t0,8(a0)", "bne t1,120000a40". What is no instruction outside PALcode is ".long 0x...".
std::string disassemble(Instruction instruction, std::uint64_t address);

}  // namespace perfx::profileme
