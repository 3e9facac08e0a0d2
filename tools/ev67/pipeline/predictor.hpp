// SPDX-License-Identifier: GPL-2.0
// The 21264's tournament branch predictor (HRM 2.1.1.2), and its prediction of jumps.
#pragma once

#include <array>
#include <cstdint>

namespace ev67 {

class BranchPredictor {
public:
    // The last 12 outcomes. A wrong path extends a copy of its own.
    using History = uint16_t;
    static History extended(History history, bool taken) { return (history << 1 | taken) & 0xfff; }
    History history() const { return history_; }

    bool predict(uint64_t pc, History history) const {
        return chooser_[history] >= 2 ? global_[history] >= 2
                                      : local_[local_history_[row(pc)]] >= 4;
    }

    // Learns an outcome. Returns whether it was predicted.
    bool resolve(uint64_t pc, bool taken) {
        uint16_t& pattern = local_history_[row(pc)];
        const bool local_right = (local_[pattern] >= 4) == taken;
        const bool global_right = (global_[history_] >= 2) == taken;
        const bool right = chooser_[history_] >= 2 ? global_right : local_right;
        if (local_right != global_right)
            nudge(chooser_[history_], global_right, 3);
        nudge(local_[pattern], taken, 7);
        nudge(global_[history_], taken, 3);
        pattern = (pattern << 1 | taken) & 0x3ff;
        history_ = extended(history_, taken);
        return right;
    }

private:
    static unsigned row(uint64_t pc) { return pc >> 2 & 0x3ff; }
    static void nudge(uint16_t& counter, bool up, unsigned top) {
        counter += (up & (counter < top)) - (!up & (counter > 0));
    }

    std::array<uint16_t, 1024> local_history_{};
    std::array<uint16_t, 1024> local_{};
    std::array<uint16_t, 4096> global_{};
    std::array<uint16_t, 4096> chooser_{};
    History history_ = 0;
};

// A jump is expected to go where it went last time.
class JumpPredictor {
public:
    uint64_t predict(uint64_t pc) const { return targets_[row(pc)]; }
    void learn(uint64_t pc, uint64_t target) { targets_[row(pc)] = target; }

private:
    static unsigned row(uint64_t pc) { return pc >> 4 & 0xfff; }
    std::array<uint64_t, 4096> targets_{};
};

// Deeper calls overwrite the oldest entries.
class ReturnStack {
public:
    void push(uint64_t pc) { entries_[++top_ % entries_.size()] = pc; }
    uint64_t pop() { return entries_[top_-- % entries_.size()]; }

private:
    std::array<uint64_t, 32> entries_{};
    unsigned top_ = 0;
};

}  // namespace ev67
