// SPDX-License-Identifier: GPL-2.0
// Time, charged to the instruction that caused it rather than the one that waited.
#pragma once

#include <vector>

#include "perfx/profileme/rows.hpp"

namespace perfx::profileme {

// The least that an abort costs, in cycles. HRM table 2-1.
constexpr double mispredict_penalty = 7, trap_penalty = 13;

// In cycles of retire delay. Over all of a section's instructions, total() adds up to its time.
struct Cost {
    const Site* site = nullptr;
    const Tally* tally = nullptr;
    double own = 0;
    // Its part of the time in the handlers of these traps.
    double dtb_handler = 0;
    double unaligned_handler = 0;
    // What the instructions after a mispredicted branch or jump waited to be fetched.
    double refetch = 0;

    [[nodiscard]] double total() const { return own + dtb_handler + unaligned_handler + refetch; }
};

// In a section without time, `own` is the least that the instruction's traps cost, and all else 0.
// The greatest comes first.
std::vector<Cost> costs_of(const Section& section, const Profile& profile);

}  // namespace perfx::profileme
