// SPDX-License-Identifier: GPL-2.0
// Loops, as far as the sampled instructions show them, and code that only waits.
#pragma once

#include <vector>

#include "perfx/profileme/analysis/costs.hpp"

namespace perfx::profileme {

// A loop runs from the target of a backward branch that is mostly taken, up to that branch.
std::vector<Instructions> loops_in(Instructions function);

// Whether only another processor, a device or the clock can end the loop.
bool is_spin_loop(Instructions loop);

// Whether the kernel runs this function only while it has nothing to do.
bool is_idle(const Function& function);

}  // namespace perfx::profileme
