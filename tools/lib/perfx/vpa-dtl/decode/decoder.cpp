// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/cursor.hpp"

#include <algorithm>

namespace perfx::dtl {
namespace {

constexpr std::size_t memory_for_all_buffers = 8 << 20;
// What is read should still be in the processor's cache when it is used.
constexpr std::size_t max_buffer_slots = 1024;
constexpr std::size_t min_buffer_slots = 16;
constexpr std::size_t look_ahead_slots = 64;

// The Power ISA reserves these bits of the MSR.
constexpr std::uint64_t msr_reserved = 0x0ffffff800000000;

}  // namespace

Cursor::Cursor(const Recording& recording, const Stream& stream, std::size_t peers)
    : recording_(&recording),
      stream_(&stream),
      floor_(std::max<std::uint64_t>(recording.clock().boot_tb, 1)),
      capacity_(slot_size * std::clamp(memory_for_all_buffers / slot_size / peers, min_buffer_slots,
                                       max_buffer_slots)),
      buffer_(new std::uint8_t[capacity_]) {}

Piece Cursor::next() {
    const auto& extents = stream_->extents();
    if (extent_ < extents.size() && offset_ == extents[extent_].end) {
        extent_++;
    }
    if (extent_ == extents.size()) {
        return offset_ < stream_->polled_size ? take(Piece::missing, stream_->polled_size)
                                              : take(Piece::end, offset_);
    }
    const auto [begin, end] = extents[extent_];
    if (offset_ < begin) {
        return take(Piece::missing, begin);
    }
    const Ring& ring = recording_->ring;
    const std::uint64_t pad = ring.pad_begin(offset_);
    if (offset_ >= pad) {
        return take(Piece::pad, std::min(end, ring.lap_end(offset_)));
    }
    if (offset_ == begin && ring.slot_from(offset_) != offset_) {
        return take(Piece::partial, std::min({end, pad, ring.slot_from(offset_)}));
    }
    return take_slots(std::min(end, pad));
}

Piece Cursor::take(Piece::Kind kind, std::uint64_t until, const std::uint8_t* bytes) {
    const Piece piece{kind, offset_, until - offset_, bytes};
    offset_ = until;
    return piece;
}

// The bytes from here to at most `until`: at least two slots, if there are that many.
std::span<const std::uint8_t> Cursor::buffered(std::uint64_t until) {
    if (buffer_end_ < std::min(offset_ + 2 * slot_size, until)) {
        const std::size_t wanted = std::min<std::uint64_t>(capacity_, until - offset_);
        buffer_begin_ = offset_;
        buffer_end_ = offset_ + stream_->read(offset_, {buffer_.get(), wanted});
    }
    return {buffer_.get() + (offset_ - buffer_begin_),
            buffer_.get() + (buffer_end_ - buffer_begin_)};
}

Piece Cursor::take_slots(std::uint64_t until) {
    const std::span<const std::uint8_t> bytes = buffered(until);
    if (bytes.size() < slot_size) {
        return take(Piece::partial, until);
    }
    if (offset_ == 0 && is_header(bytes.data())) {
        return take(Piece::header, slot_size, bytes.data());
    }

    // Nearly every entry lies between two others that are less than a second apart.
    const std::uint64_t second = recording_->clock().frequency;
    const std::uint64_t horizon = recording_->clock().horizon();
    const Entry entry(bytes.data());
    std::uint64_t floor = floor_;
    std::uint64_t timebase = entry.timebase();
    std::size_t size = 0;
    for (; size + 2 * slot_size <= bytes.size(); size += slot_size) {
        const std::uint64_t next = Entry(bytes.data() + size + slot_size).timebase();
        if (timebase < floor || next < timebase || next - floor > second || next > horizon) {
            break;
        }
        floor = timebase;
        timebase = next;
    }
    if (size == 0) {
        if (!is_believable(entry)) {
            return take(Piece::damaged, offset_ + slot_size);
        }
        floor = timebase;
        size = slot_size;
    }
    floor_ = floor;
    first_ = first_ != 0 ? first_ : entry.timebase();
    return take(Piece::entries, offset_ + size, bytes.data());
}

// An entry has no checksum, so its timebase is all that can give damage away. One that is too late
// is the dangerous kind: once believed, it makes the good entries after it look too early.
bool Cursor::is_believable(Entry entry) const {
    const Clock& clock = recording_->clock();
    const std::uint64_t timebase = entry.timebase();
    if (timebase < floor_ || timebase > clock.horizon()) {
        return false;
    }

    // An entry is older than the poll that copied it.
    bool polled_in_time = false;
    if (recording_->shares_clock() && offset_ < stream_->polled_size) {
        const auto in_time = [&](std::uint64_t candidate) {
            return clock.before(candidate, clock.frequency) <=
                   clock.last_timebase_at(stream_->last_poll_time);
        };
        polled_in_time = in_time(timebase);
        if (!polled_in_time && first_ != 0 && in_time(floor_)) {
            return false;
        }
    }

    const std::uint64_t hour = 3600 * clock.frequency;
    std::uint8_t ahead[look_ahead_slots * slot_size];
    const std::uint64_t begin = offset_ + slot_size;
    const std::uint64_t end = begin + stream_->read(begin, ahead);
    std::size_t contradictions = 0;
    std::size_t later = 0;
    bool has_neighbour = timebase - floor_ < hour;
    for (std::uint64_t slot = recording_->ring.slot_from(begin); slot + slot_size <= end;
         slot = recording_->ring.slot_from(slot + slot_size)) {
        const std::uint64_t other = Entry(ahead + (slot - begin)).timebase();
        contradictions += other >= floor_ && other < timebase ? 1 : 0;
        later += other >= timebase && other <= clock.horizon() ? 1 : 0;
        has_neighbour |= other > timebase && other - timebase < hour;
    }
    // If just one entry contradicts this one and others do not, it is as likely to be the bad one.
    if (contradictions > (later > 0 ? 1 : 0)) {
        return false;
    }
    return has_neighbour || polled_in_time || (entry.srr1() & msr_reserved) == 0;
}

}  // namespace perfx::dtl
