// SPDX-License-Identifier: GPL-2.0
// Splits the stream of one CPU into packets, and says what each holds.
#pragma once

#include <cstdint>
#include <memory>

#include "perfx/vpa-dtl/decode/recording.hpp"

namespace perfx::dtl {

struct Packet {
    enum Kind {
        entries,  // one or more, whose timebases never decrease along the stream
        header,
        pad,
        damaged,  // one slot whose timebase cannot be right
        partial,  // less than a slot, next to a hole or the end
        missing,  // bytes that the driver wrote and the file lacks
        end,      // of what there is so far, if the file is growing
    };

    Kind kind = end;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    // This is set for entries and for a header, and is valid until the next packet.
    const std::uint8_t* bytes = nullptr;
};

class Decoder {
public:
    // `decoder_count` decoders are in use at one time, and share a fixed amount of memory.
    Decoder(const Recording& recording, const Stream& stream, std::size_t decoder_count);

    Packet next();
    // The timebase of the first entry that was returned, or 0 if there was none.
    std::uint64_t first_timebase() const { return first_; }

private:
    Packet take(Packet::Kind kind, std::uint64_t until, const std::uint8_t* bytes = nullptr);
    Packet take_slots(std::uint64_t until);
    std::span<const std::uint8_t> buffered(std::uint64_t until);
    bool is_plausible(Entry entry) const;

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
