// SPDX-License-Identifier: GPL-2.0
// The decoder proper: it cuts one stream into pieces, and says what each is.
#pragma once

#include <cstdint>
#include <memory>

#include "perfx/vpa-dtl/decode/recording.hpp"

namespace perfx::dtl {

struct Piece {
    enum Kind {
        entries,  // one or more, whose timebases never decrease along the stream
        header,
        pad,
        damaged,  // one slot whose timebase cannot be right
        partial,  // less than a slot, next to a hole or the end
        missing,  // bytes that the driver wrote and the file lacks
        end,
    };

    Kind kind = end;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    // For entries and a header; valid until the next piece.
    const std::uint8_t* bytes = nullptr;
};

class Cursor {
public:
    // The cursors that are in use at one time, `peers` of them, share a fixed amount of memory.
    Cursor(const Recording& recording, const Stream& stream, std::size_t peers);

    Piece next();
    // Of the entries returned so far; 0 if there is none.
    std::uint64_t first_timebase() const { return first_; }

private:
    Piece take(Piece::Kind kind, std::uint64_t until, const std::uint8_t* bytes = nullptr);
    Piece take_slots(std::uint64_t until);
    std::span<const std::uint8_t> buffered(std::uint64_t until);
    bool is_believable(Entry entry) const;

    const Recording* recording_;
    const Stream* stream_;
    std::size_t extent_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t first_ = 0;
    // No later entry can be before this timebase.
    std::uint64_t floor_;

    std::size_t capacity_;
    std::unique_ptr<std::uint8_t[]> buffer_;
    std::uint64_t buffer_begin_ = 0;
    std::uint64_t buffer_end_ = 0;
};

}  // namespace perfx::dtl
