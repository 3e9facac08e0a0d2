// SPDX-License-Identifier: GPL-2.0
// The kernel stops an event that interrupts too often until the next tick, and records only when.
// This estimates the samples that are missing: the length of each pause times the rate before it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "perfx/profileme/profileme.h"

namespace perfx::profileme {

struct ThrottlingCost {
    std::uint64_t throttles = 0;
    std::uint64_t samples = 0;
    // Nothing if the timestamps cannot tell. It errs low, since a program runs faster during a
    // pause than between interrupts.
    std::optional<double> missing;
};

class Throttling {
public:
    void add(const perfx_profileme_throttling_record& record);
    ThrottlingCost cost() const;

private:
    struct Pause {
        std::uint64_t start;
        // The time just before the pause that gives the rate, and the samples that fell in it.
        std::uint64_t lead_time;
        std::uint64_t lead_samples;
        bool has_own_sample = false;
        std::optional<std::uint64_t> length{};
    };

    // One event on one CPU or thread.
    struct Stream {
        std::deque<std::uint64_t> recent_samples;
        std::optional<std::uint64_t> resumed;
        std::optional<std::size_t> open_pause;
    };

    void add_sample(Stream& stream, std::uint64_t time);
    void pause(Stream& stream, std::uint64_t time);
    void resume(Stream& stream, std::uint64_t time);

    std::map<std::pair<std::uint32_t, std::uint32_t>, Stream> streams_;
    std::vector<Pause> pauses_;
    std::uint64_t samples_ = 0;
    bool untimed_ = false;
};

// The cost and the remedy, a sentence each. None if nothing was throttled.
std::vector<std::string> describe(const ThrottlingCost& cost);

}  // namespace perfx::profileme
