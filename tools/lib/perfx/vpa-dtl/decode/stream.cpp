// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/stream.hpp"

#include <algorithm>

namespace perfx::dtl {

Stream::Stream(const Source& source, const StreamInfo& info, std::vector<Chunk> chunks)
    : StreamInfo(info), source_(&source), chunks_(std::move(chunks)) {
    std::stable_sort(chunks_.begin(), chunks_.end(),
                     [](const Chunk& a, const Chunk& b) { return a.offset < b.offset; });
    std::uint64_t end = 0;
    for (Chunk& chunk : chunks_) {
        const std::uint64_t overlap = std::min(chunk.size, end - std::min(end, chunk.offset));
        chunk = {chunk.offset + overlap, chunk.size - overlap, chunk.file_offset + overlap};
        if (chunk.size == 0)
            continue;
        if (extents_.empty() || chunk.offset != end)
            extents_.push_back({chunk.offset, chunk.offset});
        extents_.back().end = end = chunk.end();
        bytes_ += chunk.size;
    }
    std::erase_if(chunks_, [](const Chunk& chunk) { return chunk.size == 0; });
}

std::size_t Stream::read(std::uint64_t offset, std::span<std::uint8_t> into) const {
    auto chunk = std::partition_point(chunks_.begin(), chunks_.end(),
                                      [&](const Chunk& each) { return each.end() <= offset; });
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
