// SPDX-License-Identifier: GPL-2.0
// Sums of samples. A sample stands for as many fetched instructions as its period.
#pragma once

#include <uapi/linux/alpha_profileme.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "perfx/profileme/instruction.hpp"

namespace perfx::profileme {

struct Sum {
    std::uint64_t samples = 0;
    // The estimate of the true total, and of its variance.
    double total = 0;
    double variance = 0;

    void add(double weight) { *this += {1, weight, weight * weight}; }
    Sum& operator+=(const Sum& other) {
        samples += other.samples;
        total += other.total;
        variance += other.variance;
        return *this;
    }
    friend Sum operator+(Sum left, const Sum& right) { return left += right; }
    // How many samples of one weight would give as good an estimate.
    [[nodiscard]] double effective_samples() const {
        return variance > 0 ? total * total / variance : static_cast<double>(samples);
    }
};

enum class Trap : std::uint8_t {
    branch_mispredict,
    jump_mispredict,
    replay,
    load_store_order,
    unaligned,
    dtb_miss,
    dtb_double_miss,
    dstream_fault,
    fp_disabled,
    illegal_opcode,
    arithmetic,
    mt_fpcr,
    machine_check,
    reset,
    other,
    // These three show on the first instruction of their PALcode.
    itb_miss,
    interrupt,
    istream_violation,
};

// One word, for tables and JSON.
std::string_view trap_key(Trap trap);

// Of one instruction, or of several.
struct Tally {
    // `instruction` is what is at the sample's PC, if that is known.
    void add(const alpha_profileme_sample& sample, double period,
             std::optional<Instruction> instruction);
    Tally& operator+=(const Tally& other);

    [[nodiscard]] Sum trap(Trap kind) const;
    [[nodiscard]] Sum all_traps() const;
    [[nodiscard]] Sum mispredicts() const;
    [[nodiscard]] Sum dtb_misses() const;
    [[nodiscard]] Sum replays() const;

    Sum fetched;
    Sum killed_early;

    // None of the rest counts an early kill, of which little can be trusted.
    Sum mapped;
    Sum killed_late;
    Sum executed;
    Sum map_stalls;
    Sum icache_fills;
    // PCTR1.
    Sum counter;
    // Conditional branches that were predicted right: TAK is undefined for all else.
    Sum predicted;
    Sum taken;
    // In order of kind; most instructions have none.
    std::vector<std::pair<Trap, Sum>> traps;

private:
    Sum& trap_sum(Trap kind);
};

}  // namespace perfx::profileme
