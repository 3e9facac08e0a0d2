// SPDX-License-Identifier: GPL-2.0
// Times of day, in the time zone of the machine that reads the recording.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfx::dtl {

// One moment in ns, on perf's clock and since the Epoch.
struct WallClock {
    // This leaves room for any uptime in 63 bits.
    static constexpr std::uint64_t kMaxWallTime = 7'000'000'000'000'000'000;

    std::uint64_t time;
    std::uint64_t wall_time;

    std::int64_t wall_time_of(std::uint64_t ns) const {
        return static_cast<std::int64_t>(wall_time + ns - time);
    }
    // "14:03:07.250", with as many places.
    std::string time_of_day(std::uint64_t ns, unsigned places) const;
    // "2026-03-01 14:03:07 +0100".
    std::string date_and_time(std::uint64_t ns) const;

    // Returns the argument of --time with seconds in place of its times of day. One without a date
    // is taken on the day that puts it nearest to the trace, which lasts until `end` if that is
    // known. A lone one is the range of its last digit. Throws Error.
    std::string convert(std::string_view times, std::optional<std::uint64_t> end) const;
};

}  // namespace perfx::dtl
