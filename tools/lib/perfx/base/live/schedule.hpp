// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <chrono>

namespace perfx::live {

using Clock = std::chrono::steady_clock;

// The end of the interval after the one that ended at `last`. Intervals do not drift. After a
// stop they start afresh from `now`, since a burst of short ones would give meaningless rates.
inline Clock::time_point next_tick(Clock::time_point last, Clock::duration interval,
                                   Clock::time_point now = Clock::now()) {
    return (now - last > interval / 2 ? now : last) + interval;
}

}  // namespace perfx::live
