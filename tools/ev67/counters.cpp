// SPDX-License-Identifier: GPL-2.0
#include "counters.hpp"

#include <algorithm>

namespace ev67 {

// HRM table 5-16, by SL1 and counter.
Counters::Input Counters::window_input(unsigned counter) const {
    static constexpr std::array<std::array<Input, 2>, 4> kInputs{{
        {Input::Retired, Input::Cycles},
        {Input::Cycles, Input::RetireDelay},
        {Input::Retired, Input::BcacheMisses},
        {Input::Cycles, Input::Replays},
    }};
    return kInputs[select_][counter];
}

// What a counter counts outside a window. The retire delay has no total, so in aggregate mode that
// input, which is undefined, counts nothing.
Counters::Input Counters::running_input(unsigned counter) const {
    if (!runs(counter)) {
        return Input::None;
    }
    if (!profileme_) {
        return window_input(counter);
    }
    if (counter == 1 || window_ || frozen_) {
        return Input::None;
    }
    const bool by_cycles = options_.pick == Pick::Input && window_input(0) == Input::Cycles;
    return by_cycles ? Input::Cycles : Input::Fetched;
}

uint64_t Counters::total(Input input) const {
    switch (input) {
        case Input::Fetched:
            return activity_.fetched;
        case Input::Retired:
            return activity_.retires.total();
        case Input::Cycles:
            return activity_.cycles;
        case Input::BcacheMisses:
            return activity_.bcache_misses.total();
        case Input::Replays:
            return activity_.replays.total();
        default:
            return 0;
    }
}

uint64_t Counters::count_in_window(Input input) const {
    const Fetched& profiled = window_->profiled;
    const Cycle open = profiled.window_open(), close = profiled.window_close();
    switch (input) {
        case Input::Retired:
            return activity_.retires.between(open, close);
        case Input::Cycles:
            return profiled.window_length();
        case Input::RetireDelay:
            return profiled.countable_retire_delay();
        case Input::BcacheMisses:
            return activity_.bcache_misses.between(open, close);
        default:
            return activity_.replays.between(open, close);
    }
}

// Brings the counters up to date. Returns whether PCTR0 has just picked an instruction.
bool Counters::settle() {
    bool picked = false;
    for (unsigned counter = 0; counter < 2; counter++) {
        const uint64_t now = total(running_input(counter));
        value_[counter] += now - settled_at_[counter];
        settled_at_[counter] = now;
        if (value_[counter] < kRange) {
            continue;
        }
        value_[counter] %= kRange;
        if (profileme_) {
            picked = true;
        } else {
            requests_.raise(counter, activity_.cycles);
        }
    }
    return picked;
}

// To be called when the counters' inputs may have changed.
void Counters::restart_counting() {
    for (unsigned counter = 0; counter < 2; counter++) {
        settled_at_[counter] = total(running_input(counter));
    }
}

Counters::Horizon Counters::horizon() const {
    Horizon horizon{window_ ? 0 : kNever, requests_.next_arrival()};
    for (unsigned counter = 0; counter < 2; counter++) {
        const Input input = running_input(counter);
        const uint64_t left = kRange - value_[counter];
        if (input == Input::Cycles) {
            horizon.cycle = std::min(horizon.cycle, activity_.cycles + left);
        } else if (input != Input::None) {
            // No other input gains more than two with each fetch.
            horizon.fetched = std::min(horizon.fetched, activity_.fetched + left / 2);
        }
    }
    return horizon;
}

void Counters::observe(const Fetched& instruction) {
    if (window_ && runs(0)) {
        // The rest of the profiled instruction's block and the next block still reach PCTR0.
        if (instruction.block.fetch <= window_->profiled.block.fetch + 1) {
            window_->overcount = std::min(window_->overcount + 1, 7U);
        } else if (activity_.cycles > window_->profiled.window_close()) {
            close_window();
        }
    } else if (settle()) {
        check_latch();
        value_[0] = 0;
        window_ = Window{instruction, last_trap_};
        restart_counting();
    }
    if (instruction.fate >= Fate::BranchMispredicted && instruction.fate <= Fate::Trapped) {
        last_trap_ = instruction;
    }
    requests_.advance_to(activity_.cycles);
}

void Counters::close_window() {
    value_[0] = (value_[0] + window_->overcount + count_in_window(window_input(0))) % kRange;
    if (runs(1)) {
        value_[1] = (value_[1] + count_in_window(window_input(1))) % kRange;
    }
    status_ = status_of(window_->profiled, window_->last_trap, window_->overcount, options_);
    requests_.raise(options_.window_counter, window_->profiled.window_close());
    window_.reset();
    frozen_ = true;
    writes_to_unlatch_ = 2;
    restart_counting();
}

// PCTR0 gains up to eight in a cycle, PCTR1 one.
bool Counters::near_overflow(unsigned counter) const {
    return value_[counter] >= kRange - (counter == 0 ? 8 : 1);
}

void Counters::check_latch() {
    if (writes_to_unlatch_ == 2) {
        complain(
            "PCTR0 was left stopped just past overflow, which can block other interrupts "
            "(restriction 32, HRM D.28)");
    } else if (writes_to_unlatch_ == 1) {
        complain(
            "a stopped PCTR0 was written once, and needs two writes to drop its overflow latch "
            "(restriction 38, HRM D.34)");
    }
}

void Counters::check_other_interrupt() {
    // Software has not had its chance until the counter's own interrupt is delivered.
    if (requests_.on_the_way()) {
        return;
    }
    check_latch();
    for (unsigned counter = 0; counter < 2; counter++) {
        if (!runs(counter) && near_overflow(counter)) {
            complain("PCTR" + std::to_string(counter) +
                     " was left disabled within a cycle of overflow, which can block other "
                     "interrupts (restriction 32, HRM D.28)");
        }
    }
}

void Counters::complain(const std::string& message) {
    if (options_.restrictions == Restrictions::Fail) {
        host_.restriction_broken(message);
    }
}

}  // namespace ev67
