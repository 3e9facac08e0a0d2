// SPDX-License-Identifier: GPL-2.0
// Stores that have not retired yet, and the loads that must wait for them (HRM 2.11).
#pragma once

#include <array>
#include <cstdint>

#include "ev67/pipeline/activity.hpp"

namespace ev67 {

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
