// SPDX-License-Identifier: GPL-2.0
// Seeded numbers, the same on every host, for what the manual gives only as a range.
#pragma once

#include <cstdint>

namespace ev67 {

class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    // SplitMix64, under which neighbouring seeds give unrelated numbers.
    uint64_t bits() {
        uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }
    // `most` is below 2^32.
    uint64_t up_to(uint64_t most) { return (bits() >> 32) * (most + 1) >> 32; }
    bool percent(uint64_t share) { return up_to(99) < share; }

private:
    uint64_t state_;
};

}  // namespace ev67
