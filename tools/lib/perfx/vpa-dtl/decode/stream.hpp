// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "perfx/base/perf-data/source.hpp"

namespace perfx::dtl {

// The payload of one PERF_RECORD_AUXTRACE.
struct Chunk {
    std::uint64_t offset;  // in the stream
    std::uint64_t size;
    std::uint64_t file_offset;

    std::uint64_t end() const { return offset + size; }
};

// What the records other than its chunks say about a stream.
struct StreamFacts {
    std::uint32_t cpu = 0;
    // The polls have copied this many bytes, the last of them at this time.
    std::uint64_t polled_size = 0;
    std::uint64_t last_poll_time = 0;
    // From here on the chunks lie beyond a damaged record, which ends the other records.
    std::uint64_t unaccompanied_from = UINT64_MAX;
};

// All that one CPU wrote to its AUX ring, by position since the start. There may be holes.
class Stream : public StreamFacts {
public:
    struct Extent {
        std::uint64_t begin, end;
    };

    // Of chunks that overlap, the one that starts first counts.
    Stream(const Source& source, const StreamFacts& facts, std::vector<Chunk> chunks);

    // The stretches without a hole, in order.
    const std::vector<Extent>& extents() const { return extents_; }
    std::uint64_t bytes() const { return bytes_; }
    // Stops early at a hole.
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const;

private:
    const Source* source_;
    std::vector<Chunk> chunks_;
    std::vector<Extent> extents_;
    std::uint64_t bytes_ = 0;
};

}  // namespace perfx::dtl
