// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <algorithm>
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
    // The polls have copied this many bytes in all, from the first of these times to the last.
    std::uint64_t polled_size = 0;
    std::uint64_t first_poll_time = 0;
    std::uint64_t last_poll_time = 0;
    // The chunks from this offset on follow a damaged record, where perf stops reading. So nothing
    // shows which tasks their entries interrupted.
    std::uint64_t past_damage_from = UINT64_MAX;

    void note_poll(std::uint64_t time) {
        first_poll_time = first_poll_time != 0 ? first_poll_time : time;
        last_poll_time = std::max(last_poll_time, time);
    }
};

// All that one CPU wrote to its AUX ring, by position since the start. There may be holes.
class Stream : public StreamInfo {
public:
    struct Extent {
        std::uint64_t begin, end;
    };

    Stream(const Source& source, std::uint32_t cpu_number) : source_(&source) { cpu = cpu_number; }

    // Of chunks that overlap, the one that was added first or that starts first counts.
    void add(std::vector<Chunk> chunks);
    // Forgets the chunks that begin before this offset in the file.
    void release(std::uint64_t file_offset);

    // Returns the ranges that have no hole, in order.
    const std::vector<Extent>& extents() const { return extents_; }
    std::uint64_t bytes() const { return bytes_; }
    std::uint64_t end() const { return extents_.empty() ? 0 : extents_.back().end; }
    // The size of the last chunk, and of the hole before it.
    std::uint64_t last_chunk_size() const { return last_chunk_size_; }
    std::uint64_t last_hole_size() const { return last_hole_size_; }
    // The least offset in the file that a reader at `offset` still needs, or UINT64_MAX.
    std::uint64_t file_offset_from(std::uint64_t offset) const;
    // Returns the number of bytes read, which is short if it reaches a hole.
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const;

    // What the first and the last slot of entries hold, damaged or not; 0 if there is none.
    std::uint64_t first_timebase = 0;
    std::uint64_t last_timebase = 0;

private:
    std::vector<Chunk>::const_iterator chunk_from(std::uint64_t offset) const;

    const Source* source_;
    std::vector<Chunk> chunks_;
    std::vector<Extent> extents_;
    std::uint64_t bytes_ = 0;
    std::uint64_t last_chunk_size_ = 0;
    std::uint64_t last_hole_size_ = 0;
};

}  // namespace perfx::dtl
