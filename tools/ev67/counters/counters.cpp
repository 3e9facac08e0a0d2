// SPDX-License-Identifier: GPL-2.0
#include "ev67/counters/counters.hpp"

#include <algorithm>

namespace ev67 {

// HRM table 5-16, by SL1 and counter.
Counters::Input Counters::window_input(unsigned counter) const {
    static constexpr std::array<std::array<Input, 2>, 4> kInputs{{
        {Input::retired, Input::cycles},
        {Input::cycles, Input::retire_delay},
        {Input::retired, Input::bcache_misses},
        {Input::cycles, Input::replays},
    }};
    return kInputs[select_][counter];
}

// What a counter counts outside a window. The retire delay has no total, so in aggregate mode that
// input, which is undefined, counts nothing.
Counters::Input Counters::running_input(unsigned counter) const {
    if (!runs(counter))
        return Input::none;
    if (!profileme_)
        return window_input(counter);
    if (counter == 1 || window_ || frozen_)
        return Input::none;
    const bool by_cycles = options_.pick == Pick::input && window_input(0) == Input::cycles;
    return by_cycles ? Input::cycles : Input::fetched;
}

uint64_t Counters::total(Input input) const {
    switch (input) {
        case Input::fetched:
            return activity_.fetched;
        case Input::retired:
            return activity_.retires.total();
        case Input::cycles:
            return activity_.cycles;
        case Input::bcache_misses:
            return activity_.bcache_misses.total();
        case Input::replays:
            return activity_.replays.total();
        default:
            return 0;
    }
}

uint64_t Counters::count_in_window(const Fetched& profiled, Input input, Cycle until) const {
    const Cycle open = profiled.window_open(), close = std::min(profiled.window_close(), until);
    switch (input) {
        case Input::retired:
            return activity_.retires.between(open, close);
        case Input::cycles:
            return std::max(close + 1, open) - open;
        case Input::retire_delay:
            return until > profiled.end ? profiled.countable_retire_delay() : 0;
        case Input::bcache_misses:
            return activity_.bcache_misses.between(open, close);
        default:
            return activity_.replays.between(open, close);
    }
}

// The part of the input's total that comes about after cycle `now`.
uint64_t Counters::count_after(Input input, Cycle now) const {
    switch (input) {
        case Input::retired:
            return activity_.retires.between(now + 1, kNever);
        case Input::cycles:
            return std::max(activity_.cycles, now) - now;
        case Input::bcache_misses:
            return activity_.bcache_misses.between(now + 1, kNever);
        case Input::replays:
            return activity_.replays.between(now + 1, kNever);
        default:
            return 0;
    }
}

// Brings the counters up to date. Returns whether PCTR0 has just picked an instruction.
bool Counters::settle() {
    bool picked = false;
    for (unsigned counter = 0; counter < 2; counter++) {
        const uint64_t now = total(running_input(counter));
        value_[counter] += now - settled_at_[counter];
        settled_at_[counter] = now;
        if (value_[counter] < kRange)
            continue;
        value_[counter] %= kRange;
        wrapped_[counter] = true;
        if (profileme_)
            picked = true;
        else
            requests_.raise(counter, activity_.cycles);
    }
    return picked;
}

// To be called when the counters' inputs may have changed.
void Counters::restart_counting() {
    for (unsigned counter = 0; counter < 2; counter++)
        settled_at_[counter] = total(running_input(counter));
}

Counters::Horizon Counters::horizon() const {
    Horizon horizon{window_ && runs(0) ? 0 : kNever, requests_.next_arrival()};
    for (unsigned counter = 0; counter < 2; counter++) {
        const Input input = running_input(counter);
        const uint64_t left = kRange - value_[counter];
        if (input == Input::cycles) {
            horizon.cycle = std::min(horizon.cycle, activity_.cycles + left);
        } else if (input != Input::none) {
            // No other input gains more than two with each fetch.
            horizon.fetched = std::min(horizon.fetched, activity_.fetched + left / 2);
        }
    }
    return horizon;
}

// Whether all that counts in the window is known. An instruction can miss or replay long before it
// retires, so those inputs must wait for every instruction that was fetched in time.
bool Counters::window_is_over(const Window& window, const Fetched& latest) const {
    const Cycle close = window.profiled.window_close();
    const bool counts_at_issue = window_input(1) >= Input::bcache_misses;
    return activity_.cycles > close && (!counts_at_issue || latest.block.fetch > close);
}

void Counters::observe(const Fetched& instruction) {
    if (window_ && runs(0)) {
        // The rest of the profiled instruction's block and the next block still reach PCTR0.
        if (instruction.block.fetch <= window_->profiled.block.fetch + 1)
            window_->overcount = std::min(window_->overcount + 1, 7U);
        else if (window_is_over(*window_, instruction))
            close_window(*window_);
    } else if (settle()) {
        check_latch(0);
        value_[0] = 0;
        window_ = Window{instruction, last_trap_};
        picks_++;
        window_->profiled.end += options_.window_stretch;
        restart_counting();
    }
    remember_trap(instruction);
    requests_.advance_to(activity_.cycles);
}

void Counters::close_window(const Window& window) {
    const bool garbled =
        window.profiled.fate == Fate::killed_early && options_.early_kill_pc == EarlyKillPc::wrong;
    just_closed_ = JustClosed{window, value_, status_};
    value_[0] += window.overcount;
    for (unsigned counter = 0; counter < 2; counter++) {
        if (runs(counter)) {
            const uint64_t count = garbled
                                       ? random_.up_to(63)
                                       : count_in_window(window.profiled, window_input(counter));
            value_[counter] = (value_[counter] + count) % kRange;
        }
    }
    status_ = status_of(window.profiled, window.last_trap, window.overcount, options_, random_);
    requests_.raise(options_.window_counter, window.profiled.window_close());
    window_.reset();
    frozen_ = true;
    writes_to_unlatch_[0] = 2;
    restart_counting();
}

bool Counters::near_overflow(unsigned counter) const {
    return value_[counter] >= kRange - kMostInACycle[counter];
}

bool Counters::just_past_overflow(unsigned counter) const {
    return wrapped_[counter] && value_[counter] < kMostInACycle[counter];
}

void Counters::check_latch(unsigned counter) {
    if (writes_to_unlatch_[counter] == 2) {
        complain(counter,
                 "was left stopped just past overflow, which can block other interrupts "
                 "(restriction 32, HRM D.28)");
    } else if (writes_to_unlatch_[counter] == 1) {
        complain(counter,
                 "was written once after it stopped, and needs two writes to drop its overflow "
                 "latch (restriction 38, HRM D.34)");
    }
}

void Counters::check_other_interrupt() {
    // Software cannot reload a counter before that counter's interrupt is delivered.
    if (requests_.on_the_way())
        return;
    for (unsigned counter = 0; counter < 2; counter++) {
        check_latch(counter);
        if (!runs(counter) && (near_overflow(counter) || just_past_overflow(counter))) {
            complain(counter,
                     "was left disabled within a cycle of overflow, which can block other "
                     "interrupts (restriction 32, HRM D.28)");
        }
    }
}

void Counters::complain(unsigned counter, const std::string& what) {
    if (options_.restrictions == Restrictions::fail)
        host_.restriction_broken("PCTR" + std::to_string(counter) + " " + what);
}

}  // namespace ev67
