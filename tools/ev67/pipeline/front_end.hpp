// SPDX-License-Identifier: GPL-2.0
// When instructions are fetched and mapped (HRM 2.1.1, 2.2).
#pragma once

#include <algorithm>
#include <array>

#include "ev67/pipeline/activity.hpp"

namespace ev67 {

// The front end is copyable, so that a wrong path can run on a copy of it.
class FrontEnd {
public:
    const FetchBlock& block() const { return block_; }

    bool begins_block(uint64_t pc) const { return (pc & 0xc) == 0 || block_ended_; }
    void end_block() { block_ended_ = true; }
    void refetch_at(Cycle when) {
        block_ended_ = true;
        resume_ = std::max(resume_, when);
    }

    // Two blocks fit between fetch and map, so a stall there holds up fetching too.
    Cycle next_fetch() const { return std::max({block_.fetch + 1, resume_, previous_map_}); }

    // `last_retire` is when the block before has retired, which frees its slot.
    void begin_block(Cycle icache_delay, Cycle last_retire) {
        const Cycle fetch = next_fetch() + icache_delay;
        slot_free_[slot_] = last_retire + 1;
        slot_ = slot_ + 1 == slot_free_.size() ? 0 : slot_ + 1;
        previous_map_ = block_.map;
        block_ = {fetch, std::max({fetch + 2, block_.map + 1, slot_free_[slot_]}),
                  icache_delay != 0};
        block_ended_ = false;
    }

private:
    FetchBlock block_;
    bool block_ended_ = true;
    Cycle resume_ = 0;
    Cycle previous_map_ = 0;
    unsigned slot_ = 0;
    std::array<Cycle, 20> slot_free_{};  // 80 instructions in flight, in slots of four.
};

}  // namespace ev67
