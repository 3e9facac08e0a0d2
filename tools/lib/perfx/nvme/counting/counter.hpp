// SPDX-License-Identifier: GPL-2.0
// Turns one field's readings into the running totals that perf subtracts and prints.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace perfx::nvme {

struct Count {
    uint64_t value = 0;
    // The time that the value covers. When it does not grow, perf prints "not counted".
    uint64_t nanoseconds = 0;

    bool operator==(const Count&) const = default;
};

struct Sample {
    uint64_t value;
    std::chrono::steady_clock::time_point time;
};

// Computes the changes of a drive's counter, which may be reset or briefly give a wrong value.
class CounterDelta {
public:
    CounterDelta(Sample baseline, uint32_t scale) : scale_(scale), last_(baseline) {}

    // The change, or nothing if the counter stepped back or jumped further than a drive can count.
    std::optional<Count> advance(Sample sample);

private:
    std::optional<Count> between(Sample from, Sample to) const;

    uint32_t scale_;
    Sample last_;
    std::optional<Sample> before_discontinuity_;
    uint64_t since_discontinuity_ = 0;
};

class Counter {
public:
    Counter(bool gauge, uint32_t scale) : gauge_(gauge), scale_(scale) {}

    // Counts from the next sample: what changed before it is left out.
    void restart(std::chrono::steady_clock::time_point now);
    // Marks a reading as due. The total does not change until one is observed.
    void expect() { overdue_ = true; }
    void observe(Sample sample);
    // Offers a value that is good enough to count from, but not to be printed.
    void suggest_baseline(Sample sample);
    bool has_baseline() const { return delta_.has_value(); }

    // Call once for each row printed. A gauge's total grows by its reading, so that the
    // difference is the reading in any perf, `perf stat report` and `perf script` included.
    Count total();
    // The total for a summary of intervals: of a gauge, the last reading printed.
    Count summary() const { return {gauge_ ? level_ : total_.value, total_.nanoseconds}; }

private:
    bool gauge_;
    uint32_t scale_;
    bool overdue_ = false;
    std::chrono::steady_clock::time_point since_;
    std::optional<CounterDelta> delta_;
    Count pending_;
    Count total_;
    uint64_t level_ = 0;
};

}  // namespace perfx::nvme
