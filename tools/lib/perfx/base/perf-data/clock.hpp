// SPDX-License-Identifier: GPL-2.0
// Reads the clock that stamps a recording's samples. No system call gives the default one, so the
// kernel is made to take a sample, of one page fault of the calling thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>

namespace perfx {

class PerfClock {
public:
    // One moment on two clocks. They drift apart, so a pair is good only for nearby times.
    struct Now {
        uint64_t perf;
        std::chrono::steady_clock::time_point steady;

        uint64_t convert(std::chrono::steady_clock::time_point time) const {
            return perf - std::chrono::nanoseconds(steady - time).count();
        }
    };

    // `clock` is that of perf record -k. Throws Error.
    explicit PerfClock(std::optional<clockid_t> clock = {});
    PerfClock(const PerfClock&) = delete;
    PerfClock& operator=(const PerfClock&) = delete;
    ~PerfClock();

    // Only the thread that made this object may call it. Throws Error.
    Now now();

private:
    size_t page_size_;
    char* ring_;
    char* scratch_;
    int fd_;
};

}  // namespace perfx
