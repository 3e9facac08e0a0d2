// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/stream.hpp"

#include <algorithm>

namespace perfx::dtl {

void Stream::add(std::vector<Chunk> chunks) {
    std::stable_sort(chunks.begin(), chunks.end(),
                     [](const Chunk& a, const Chunk& b) { return a.offset < b.offset; });
    for (Chunk& chunk : chunks) {
        const std::uint64_t overlap = std::min(chunk.size, end() - std::min(end(), chunk.offset));
        chunk = {chunk.offset + overlap, chunk.size - overlap, chunk.file_offset + overlap};
        if (chunk.size == 0)
            continue;
        last_chunk_size_ = chunk.size;
        last_hole_size_ = chunk.offset - end();
        if (extents_.empty() || chunk.offset != end())
            extents_.push_back({chunk.offset, chunk.offset});
        extents_.back().end = chunk.end();
        bytes_ += chunk.size;
    }
    std::erase_if(chunks, [](const Chunk& chunk) { return chunk.size == 0; });
    if (chunks_.empty())
        chunks_ = std::move(chunks);
    else
        chunks_.insert(chunks_.end(), chunks.begin(), chunks.end());
}

void Stream::release(std::uint64_t file_offset) {
    std::erase_if(chunks_, [&](const Chunk& chunk) { return chunk.file_offset < file_offset; });
}

std::vector<Chunk>::const_iterator Stream::chunk_from(std::uint64_t offset) const {
    return std::partition_point(chunks_.begin(), chunks_.end(),
                                [&](const Chunk& each) { return each.end() <= offset; });
}

std::uint64_t Stream::file_offset_from(std::uint64_t offset) const {
    const auto chunk = chunk_from(offset);
    return chunk != chunks_.end() ? chunk->file_offset : UINT64_MAX;
}

std::size_t Stream::read(std::uint64_t offset, std::span<std::uint8_t> into) const {
    auto chunk = chunk_from(offset);
    std::size_t done = 0;
    for (; done < into.size() && chunk != chunks_.end() && chunk->offset <= offset; ++chunk) {
        const std::size_t wanted =
            std::min<std::uint64_t>(into.size() - done, chunk->end() - offset);
        const std::size_t count =
            source_->read(chunk->file_offset + offset - chunk->offset, into.subspan(done, wanted));
        done += count;
        offset += count;
    }
    return done;
}

}  // namespace perfx::dtl
