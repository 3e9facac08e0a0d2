// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/progress.hpp"

#include <algorithm>

namespace perfx::dtl {

// The new rounds began after all that came before them, and not noticeably before the last poll of
// the first CPU that had anything to be read.
void Progress::update(const Recording& recording) {
    const std::uint64_t previous = std::max(latest_, recording.last_record());
    std::uint64_t earliest = UINT64_MAX;
    cpus_.resize(recording.streams.size());
    for (std::size_t i = 0; i < cpus_.size(); i++) {
        const Stream& stream = recording.streams[i];
        Cpu& cpu = cpus_[i];
        if (stream.end() == cpu.end && stream.polled_size == cpu.polled_size)
            continue;
        cpu = {stream.end(), stream.polled_size,
               std::max(cpu.complete_until, recording.complete_until(stream))};
        earliest = std::min(earliest, cpu.complete_until);
        latest_ = std::max(latest_, cpu.complete_until);
        silence_ = 0;
    }
    drained_ = std::max({drained_, previous, earliest != UINT64_MAX ? earliest : 0});
}

std::uint64_t Progress::settled(const Recording& recording, std::uint64_t grace) const {
    const std::uint64_t drained = silence_ != 0 ? std::max(drained_, latest_ + silence_) : drained_;
    const std::uint64_t if_silent = drained - std::min(drained, recording.poll_ticks() + grace);
    // A CPU that has been added since the last update has been silent so far.
    std::uint64_t result =
        cpus_.empty() || cpus_.size() < recording.streams.size() ? if_silent : UINT64_MAX;
    for (const Cpu& cpu : cpus_) {
        const bool awaited = cpu.end < cpu.polled_size;
        result = std::min(result, std::max(cpu.complete_until, awaited ? 0 : if_silent));
    }
    return result;
}

}  // namespace perfx::dtl
