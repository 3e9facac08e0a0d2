// SPDX-License-Identifier: GPL-2.0
// The caches together: how long a fetch or an access takes.
#pragma once

#include <array>
#include <cstdint>

#include "ev67/memory/cache.hpp"
#include "ev67/memory/tlb.hpp"
#include "ev67/pipeline/activity.hpp"

namespace ev67 {

class Memory {
public:
    explicit Memory(EventLog& bcache_misses) : bcache_misses_(bcache_misses) {}

    // Lines of different address spaces must not be taken for each other.
    void set_address_space(uint64_t id) { space_ = (id * 0x9e3779b97f4a7c15) >> 44 << 43; }

    bool icache_holds(uint64_t pc) const { return icache_.holds(line(pc)); }

    // Cycles by which a fetch is late. A miss also starts the fill of the next three lines.
    Cycle fetch(uint64_t pc, Cycle when) {
        return icache_.access(line(pc)) ? 0 : fill_icache(pc, when);
    }

    // Cycles by which data is later than on a Dcache hit.
    Cycle access(uint64_t address, Cycle when) {
        return dcache_.access(line(address)) ? 0 : fill_dcache(address, when);
    }

private:
    // The emulator's physical addresses are not known, so all caches go by virtual ones.
    uint64_t line(uint64_t address) const {
        return in_kernel(address) ? address : address ^ space_;
    }
    Cycle from_bcache(uint64_t address, Cycle when);
    Cycle fill_icache(uint64_t pc, Cycle when);
    Cycle fill_dcache(uint64_t address, Cycle when);

    EventLog& bcache_misses_;
    uint64_t space_ = 0;
    std::array<Cycle, 8> miss_done_{};  // The miss address file.
    unsigned next_miss_ = 0;
    PrimaryCache icache_;
    PrimaryCache dcache_;
    Bcache bcache_;
};

}  // namespace ev67
