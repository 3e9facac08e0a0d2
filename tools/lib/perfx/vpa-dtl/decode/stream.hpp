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
struct StreamInfo {
    std::uint32_t cpu = 0;
    // The polls have copied this many bytes in all, and the last poll was at this time.
    std::uint64_t polled_size = 0;
    std::uint64_t last_poll_time = 0;
    // The chunks from this offset on follow a damaged record, where perf stops reading. So nothing
    // shows which tasks their entries interrupted.
    std::uint64_t past_damage_from = UINT64_MAX;
};

// All that one CPU wrote to its AUX ring, by position since the start. There may be holes.
class Stream : public StreamInfo {
public:
    struct Extent {
        std::uint64_t begin, end;
    };

    // Of chunks that overlap, the one that starts first counts.
    Stream(const Source& source, const StreamInfo& info, std::vector<Chunk> chunks);

    // Returns the ranges that have no hole, in order.
    const std::vector<Extent>& extents() const { return extents_; }
    std::uint64_t bytes() const { return bytes_; }
    // Returns the number of bytes read, which is short if it reaches a hole.
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const;

private:
    const Source* source_;
    std::vector<Chunk> chunks_;
    std::vector<Extent> extents_;
    std::uint64_t bytes_ = 0;
};

}  // namespace perfx::dtl
