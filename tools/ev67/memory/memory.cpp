// SPDX-License-Identifier: GPL-2.0
#include "ev67/memory/memory.hpp"

#include <algorithm>

namespace ev67 {
namespace {

// Beyond a primary cache hit. HRM table 2-4 gives 13 cycles for a load from the Bcache; memory is
// taken to be 160 ns away at 667 MHz.
constexpr Cycle kBcacheDelay = 10;
constexpr Cycle kMemoryDelay = 104;

}  // namespace

Cycle Memory::from_bcache(uint64_t address, Cycle when) {
    if (bcache_.access(line(address)))
        return kBcacheDelay;
    bcache_misses_.add(when + 3);  // HRM 6.10.2.3: windows see misses shifted by three cycles.
    return kMemoryDelay;
}

Cycle Memory::fill_icache(uint64_t pc, Cycle when) {
    for (uint64_t ahead = pc + kLineSize; ahead < pc + 4 * kLineSize; ahead += kLineSize) {
        // The stream does not leave the page that the ITB has translated.
        if (ahead >> kPageShift == pc >> kPageShift)
            icache_.access(line(ahead));
    }
    return from_bcache(pc, when);
}

Cycle Memory::fill_dcache(uint64_t address, Cycle when) {
    Cycle& entry = miss_done_[next_miss_++ % miss_done_.size()];
    const Cycle start = std::max(when, entry);
    entry = start + from_bcache(address, start);
    return entry - when;
}

}  // namespace ev67
