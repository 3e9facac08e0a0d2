// SPDX-License-Identifier: GPL-2.0
// The caches and the ordering of loads and stores: how long an access takes, and whether it
// replays.
#pragma once

#include <array>
#include <cstdint>

#include "activity.hpp"
#include "cache.hpp"
#include "tlb.hpp"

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

// Stores that have not retired yet, and the loads that must wait for them (HRM 2.11).
class StoreQueue {
public:
    struct Store {
        uint64_t address = 0;
        unsigned size = 0;
        Cycle issue = 0;
        Cycle retire = 0;
    };

    void add(const Store& store) { stores_[row(store.address)] = store; }

    // The store in flight that a load issued at this cycle overlaps, if any.
    const Store* overlapping(uint64_t address, unsigned size, Cycle issue) const {
        const Store& store = stores_[row(address)];
        const bool overlaps =
            store.address < address + size && address < store.address + store.size;
        return store.retire > issue && overlaps ? &store : nullptr;
    }

    // The stWait table: a load that once passed a store waits, until the table is next cleared.
    bool load_waits(uint64_t pc, Cycle now) const { return waits_until_[pc / 4 % 1024] > now; }
    void make_load_wait(uint64_t pc, Cycle now) { waits_until_[pc / 4 % 1024] = now | 0x3fff; }

private:
    static unsigned row(uint64_t address) { return address / 8 % 256; }

    std::array<Store, 256> stores_{};
    std::array<Cycle, 1024> waits_until_{};
};

}  // namespace ev67
