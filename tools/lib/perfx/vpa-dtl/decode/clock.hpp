// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <compare>
#include <cstdint>

namespace perfx::dtl {

// Converts between the timebase and perf's default clock, exactly and at any uptime.
struct Clock {
    static constexpr std::uint64_t kNsPerSecond = 1'000'000'000;
    static constexpr std::uint64_t kUsualFrequency = 512'000'000;
    // Within these limits, no product below overflows.
    static constexpr std::uint64_t kMinFrequency = 1'000'000;
    static constexpr std::uint64_t kMaxFrequency = 10'000'000'000;
    static constexpr std::uint64_t kMaxUptimeSeconds = 50ULL * 365 * 24 * 3600;

    std::uint64_t boot_tb = 0;
    std::uint64_t frequency = kUsualFrequency;

    // The result is rounded down.
    std::uint64_t to_ns(std::uint64_t ticks) const {
        return ticks / frequency * kNsPerSecond + ticks % frequency * kNsPerSecond / frequency;
    }

    std::uint64_t to_ticks(std::uint64_t ns) const { return last_timebase_at(ns) - boot_tb; }

    std::uint64_t time_of(std::uint64_t timebase) const { return to_ns(timebase - boot_tb); }

    // The latest timebase that a valid entry can have.
    std::uint64_t max_timebase() const { return after_boot(kMaxUptimeSeconds * frequency); }

    // The last timebase whose time is no later than `ns`.
    std::uint64_t last_timebase_at(std::uint64_t ns) const {
        const std::uint64_t seconds = ns / kNsPerSecond;
        if (seconds >= kMaxUptimeSeconds)
            return max_timebase();
        return after_boot(seconds * frequency +
                          ((ns % kNsPerSecond + 1) * frequency - 1) / kNsPerSecond);
    }

    // The first timebase whose time is no earlier than `ns`.
    std::uint64_t first_timebase_at(std::uint64_t ns) const {
        return ns == 0 ? boot_tb : last_timebase_at(ns - 1) + 1;
    }

    // `ticks` before `timebase`, but not before boot.
    std::uint64_t before(std::uint64_t timebase, std::uint64_t ticks) const {
        return timebase - boot_tb < ticks ? boot_tb : timebase - ticks;
    }

    auto operator<=>(const Clock&) const = default;

private:
    // The result stays below UINT64_MAX, which callers use for "never".
    std::uint64_t after_boot(std::uint64_t ticks) const {
        return boot_tb >= UINT64_MAX - 1 - ticks ? UINT64_MAX - 1 : boot_tb + ticks;
    }
};

}  // namespace perfx::dtl
