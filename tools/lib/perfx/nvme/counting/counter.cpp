// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/counter.hpp"

#include <algorithm>

namespace perfx::nvme {
namespace {

using TimePoint = std::chrono::steady_clock::time_point;

// No drive counts more than a terabyte a second. The allowance is for counters that are refreshed
// rarely, and so catch up in one step.
constexpr double kMaxPerNanosecond = 1000;
constexpr double kAllowance = 1e15;

// The result is never 0, which would mean "not counted".
uint64_t nanoseconds_between(TimePoint from, TimePoint to) {
    return std::max<int64_t>(std::chrono::nanoseconds(to - from).count(), 1);
}

}  // namespace

// Modulo 2^64, passing 64 bits is an ordinary step, and a step back is an impossible jump.
std::optional<Count> CounterDelta::between(Sample from, Sample to) const {
    const Count change{to.value - from.value, nanoseconds_between(from.time, to.time)};
    if (static_cast<double>(change.value) * scale_ >
        kAllowance + kMaxPerNanosecond * static_cast<double>(change.nanoseconds))
        return std::nullopt;
    return change;
}

std::optional<Count> CounterDelta::advance(Sample sample) {
    const auto step = between(last_, sample);
    const auto resumed =
        before_discontinuity_ ? between(*before_discontinuity_, sample) : std::nullopt;
    const Sample previous = last_;
    last_ = sample;
    if (resumed) {
        // The counter is back above its value before the discontinuity. After a reset it climbs
        // there in ordinary steps. After wrong readings it jumps there, and the jump is left out.
        before_discontinuity_.reset();
        return !step || step->value > resumed->value + since_discontinuity_ ? resumed : step;
    }
    if (step) {
        since_discontinuity_ += step->value;
    } else {
        if (!before_discontinuity_ || since_discontinuity_ != 0)
            before_discontinuity_ = previous;
        since_discontinuity_ = 0;
    }
    return step;
}

void Counter::restart(TimePoint now) {
    since_ = now;
    delta_.reset();
}

void Counter::observe(Sample sample) {
    if (gauge_) {
        pending_.value = sample.value;
        pending_.nanoseconds += nanoseconds_between(since_, sample.time);
        since_ = sample.time;
        overdue_ = false;
    } else if (!delta_) {
        delta_.emplace(sample, scale_);
    } else if (const auto change = delta_->advance(sample)) {
        pending_.value += change->value;
        pending_.nanoseconds += change->nanoseconds;
        overdue_ = false;
    }
}

void Counter::suggest_baseline(Sample sample) {
    if (!gauge_ && !delta_)
        delta_.emplace(sample, scale_);
}

Count Counter::total() {
    if (!overdue_ && pending_.nanoseconds != 0) {
        total_.value += pending_.value;
        total_.nanoseconds += pending_.nanoseconds;
        level_ = pending_.value;
        pending_ = {};
    }
    return total_;
}

}  // namespace perfx::nvme
