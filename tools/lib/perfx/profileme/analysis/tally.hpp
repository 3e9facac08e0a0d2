// SPDX-License-Identifier: GPL-2.0
// Sums of samples. A sample stands for as many fetched instructions as its period.
#pragma once

#include <uapi/linux/alpha_profileme.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "perfx/profileme/decode/instruction.hpp"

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
    // What is left of `left` without the samples of `right`, which are among its own.
    friend Sum operator-(const Sum& left, const Sum& right) {
        if (left.total <= right.total * (1 + 1e-9) || left.variance <= right.variance)
            return {};
        return {left.samples - std::min(left.samples, right.samples), left.total - right.total,
                left.variance - right.variance};
    }
    // The same samples, each `factor` times as heavy.
    [[nodiscard]] Sum scaled(double factor) const {
        return {samples, total * factor, variance * factor * factor};
    }
    // The weight of a typical sample, where heavy ones count for more.
    [[nodiscard]] double sample_weight() const { return total > 0 ? variance / total : 0; }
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

// The trap's name in tables and JSON.
std::string_view trap_key(Trap trap);

struct TrapTally {
    Trap kind{};
    Sum count;
    // The part of Tally::caused that these traps account for.
    Sum cycles;
};

// The sums of the samples of one instruction, or of several.
struct Tally {
    // `instruction` is what is at the sample's PC, if that is known.
    void add(const alpha_profileme_sample& sample, double period,
             std::optional<Instruction> instruction);
    Tally& operator+=(const Tally& other);

    [[nodiscard]] Sum trap(Trap kind) const;
    [[nodiscard]] Sum trap_cycles(Trap kind) const;
    [[nodiscard]] Sum all_traps() const;
    [[nodiscard]] Sum mispredicts() const;
    [[nodiscard]] Sum dtb_misses() const;
    [[nodiscard]] Sum replays() const;

    Sum fetched;
    Sum killed_early;

    // The sums below leave out early kills, since most of such a record's bits are stale.
    Sum mapped;
    Sum killed_late;
    Sum executed;
    Sum map_stalls;
    Sum icache_fills;
    // The sum of PCTR1.
    Sum counter;
    // Where PCTR1 is the retire delay: the cycles that the instruction caused. They leave out its
    // wait to be fetched after another's mispredict or trap, and hold the wait after its own.
    Sum caused;
    // Of those, the delays too long for a load that hits the Dcache, and the Bcache.
    Sum long_waits;
    Sum memory_waits;
    // Conditional branches that were predicted right: TAK is undefined for all else.
    Sum predicted;
    Sum taken;
    // In order of kind; most instructions have none.
    std::vector<TrapTally> traps;

private:
    TrapTally& trap_tally(Trap kind);
    void add_time(const alpha_profileme_sample& sample, double period, std::optional<Trap> kind);
};

}  // namespace perfx::profileme
