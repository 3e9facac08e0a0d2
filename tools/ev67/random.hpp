// SPDX-License-Identifier: GPL-2.0
// Seeded numbers, the same on every host, for what the manual gives only as a range.
#pragma once

#include <cstdint>

namespace ev67 {

class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint64_t up_to(uint64_t most) {
        state_ = state_ * 6364136223846793005 + 1442695040888963407;
        return (state_ >> 33) % (most + 1);
    }
    bool percent(uint64_t share) { return up_to(99) < share; }

private:
    uint64_t state_;
};

}  // namespace ev67
