// SPDX-License-Identifier: GPL-2.0
// How far the trace in a growing file is complete. A poll shows that for its own CPU. A poll that
// finds nothing leaves no record, so a CPU that stays silent is taken to have logged nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "perfx/vpa-dtl/decode/recording.hpp"

namespace perfx::dtl {

class Progress {
public:
    // The recording has grown by whole rounds.
    void update(const Recording& recording);
    // A recorder that writes at once has been silent for another `ticks`.
    void note_silence(std::uint64_t ticks) { silence_ += ticks; }
    // The timebase up to which all CPUs are complete, given that none is kept from its poll for
    // more than `grace` ticks.
    std::uint64_t settled(const Recording& recording, std::uint64_t grace) const;

private:
    struct Cpu {
        std::uint64_t end = 0;
        std::uint64_t polled_size = 0;
        std::uint64_t complete_until = 0;
    };

    std::vector<Cpu> cpus_;
    // The latest timebase in the file, and one after which perf record has read every ring.
    std::uint64_t latest_ = 0;
    std::uint64_t drained_ = 0;
    std::uint64_t silence_ = 0;
};

}  // namespace perfx::dtl
