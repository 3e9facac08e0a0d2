// SPDX-License-Identifier: GPL-2.0
// The counters' two interrupt requests. Each is raised late, and only delivery clears it.
#pragma once

#include <algorithm>
#include <array>

#include "ev67/options.hpp"
#include "ev67/pipeline/activity.hpp"
#include "ev67/random.hpp"

namespace ev67 {

constexpr Cycle kNever = ~Cycle{0};

class InterruptRequests {
public:
    InterruptRequests(const Options& options, Random& random)
        : options_(options), random_(random) {}

    // A counter overflowed, or a window closed, at this cycle.
    void raise(unsigned counter, Cycle when) {
        const bool held = random_.percent(options_.hold_percent);
        const Cycle delay = held ? kLongestHold : random_.up_to(options_.interrupt_delay);
        arrival_[counter] = std::min(arrival_[counter], when + kLatency + delay);
    }
    void raise_now(unsigned counter) { pending_ |= 1U << counter; }

    Cycle next_arrival() const { return std::min(arrival_[0], arrival_[1]); }
    void advance_to(Cycle now) {
        for (unsigned counter = 0; counter < arrival_.size(); counter++) {
            if (arrival_[counter] <= now) {
                arrival_[counter] = kNever;
                raise_now(counter);
            }
        }
    }
    void let_all_arrive() { advance_to(kNever - 1); }

    bool pending() const { return pending_ != 0; }
    bool on_the_way() const { return pending() || next_arrival() != kNever; }

    // Delivers one pending request, and returns its counter.
    unsigned take() {
        const unsigned counter = pending_ & 1 ? 0 : 1;
        pending_ &= ~(1U << counter);
        return counter;
    }

private:
    static constexpr Cycle kLatency = 3;
    // Short enough for a counter that started half its range below overflow not to come round.
    static constexpr Cycle kLongestHold = 50000;

    const Options& options_;
    Random& random_;
    unsigned pending_ = 0;
    std::array<Cycle, 2> arrival_{kNever, kNever};
};

}  // namespace ev67
