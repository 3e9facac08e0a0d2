// SPDX-License-Identifier: GPL-2.0
// Time, charged to the instruction that caused it rather than the one that waited.
#pragma once

#include <span>
#include <vector>

#include "perfx/profileme/analysis/interval.hpp"
#include "perfx/profileme/analysis/rows.hpp"

namespace perfx::profileme {

struct SampledInstruction {
    const Site* site = nullptr;
    const Tally* tally = nullptr;
    // The fraction of its time that was not spent handling other instructions' traps.
    double own_part = 1;
};

// Consecutive sampled instructions of one function, in order of address.
using Instructions = std::span<const SampledInstruction>;

inline const Function& function_of(Instructions instructions) {
    return *instructions[0].site->function;
}

struct TrapHandler {
    Sum cycles;
    // The traps that led to it.
    Sum traps;
};

// The cost of some instructions together. A section without time counts traps in place of cycles.
struct Cost {
    Tally tally;
    Sum own;
    // Their part of each handler's cycles and traps.
    TrapHandler dtb;
    TrapHandler unaligned;

    [[nodiscard]] Sum total() const { return own + dtb.cycles + unaligned.cycles; }
};

class Costs {
public:
    explicit Costs(const Section& section);

    [[nodiscard]] Instructions instructions() const { return instructions_; }
    // Each function's instructions.
    [[nodiscard]] const std::vector<Instructions>& functions() const { return functions_; }
    [[nodiscard]] const TrapHandler& dtb_handler() const { return dtb_; }
    [[nodiscard]] const TrapHandler& unaligned_handler() const { return unaligned_; }
    [[nodiscard]] const Sum& whole() const { return whole_; }

    [[nodiscard]] Cost of(Instructions instructions) const;
    // The share of the whole, as it would be known from `factor` times as many samples.
    [[nodiscard]] Interval share(const Cost& cost, double factor = 1) const;

private:
    [[nodiscard]] Sum cycles_of(const Tally& tally) const;
    void find_handlers();

    bool has_time_;
    std::vector<SampledInstruction> instructions_;
    std::vector<Instructions> functions_;
    TrapHandler dtb_;
    TrapHandler unaligned_;
    Sum whole_;
};

}  // namespace perfx::profileme
