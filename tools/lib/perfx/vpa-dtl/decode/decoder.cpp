// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/decoder.hpp"

#include <algorithm>

namespace perfx::dtl {
namespace {

constexpr std::size_t kMemoryForAllBuffers = 8 << 20;
// A buffer is small enough to be in the processor's cache still when it is decoded.
constexpr std::size_t kMaxBufferSlots = 1024;
constexpr std::size_t kMinBufferSlots = 16;
constexpr std::size_t kLookAheadSlots = 64;

// The Power ISA reserves these bits of the MSR.
constexpr std::uint64_t kMsrReserved = 0x0ffffff800000000;

}  // namespace

Decoder::Decoder(const Recording& recording, const Stream& stream, std::size_t decoder_count)
    : recording_(&recording),
      stream_(&stream),
      floor_(std::max<std::uint64_t>(recording.clock().boot_tb, 1)),
      capacity_(kSlotSize * std::clamp(kMemoryForAllBuffers / kSlotSize / decoder_count,
                                       kMinBufferSlots, kMaxBufferSlots)),
      buffer_(new std::uint8_t[capacity_]) {}

Packet Decoder::next() {
    const auto& extents = stream_->extents();
    const bool growing = recording_->is_growing();
    if (offset_ >= stream_->end()) {
        return offset_ < stream_->polled_size && !growing
                   ? take(Packet::missing, stream_->polled_size)
                   : take(Packet::end, offset_);
    }
    if (offset_ == extents[extent_].end)
        extent_++;
    const auto [begin, end] = extents[extent_];
    if (offset_ < begin)
        return take(Packet::missing, begin);
    const Ring& ring = recording_->ring;
    const std::uint64_t pad = ring.pad_begin(offset_);
    // The rest of a slot or of a pad may still come.
    if (growing && end == stream_->end() &&
        end < (offset_ >= pad ? ring.lap_end(offset_) : offset_ + kSlotSize)) {
        return take(Packet::end, offset_);
    }
    if (offset_ >= pad)
        return take(Packet::pad, std::min(end, ring.lap_end(offset_)));
    if (offset_ == begin && ring.slot_from(offset_) != offset_)
        return take(Packet::partial, std::min({end, pad, ring.slot_from(offset_)}));
    return take_slots(std::min(end, pad));
}

Packet Decoder::take(Packet::Kind kind, std::uint64_t until, const std::uint8_t* bytes) {
    const Packet packet{kind, offset_, until - offset_, bytes};
    offset_ = until;
    return packet;
}

// Returns the bytes from the current offset to at most `until`. They are at least two slots, if
// that many are left.
std::span<const std::uint8_t> Decoder::buffered(std::uint64_t until) {
    if (buffer_end_ < std::min(offset_ + 2 * kSlotSize, until)) {
        const std::size_t wanted = std::min<std::uint64_t>(capacity_, until - offset_);
        buffer_begin_ = offset_;
        buffer_end_ = offset_ + stream_->read(offset_, {buffer_.get(), wanted});
    }
    return {buffer_.get() + (offset_ - buffer_begin_),
            buffer_.get() + (buffer_end_ - buffer_begin_)};
}

Packet Decoder::take_slots(std::uint64_t until) {
    const std::span<const std::uint8_t> bytes = buffered(until);
    if (bytes.size() < kSlotSize)
        return take(Packet::partial, until);
    if (offset_ == 0 && is_header(bytes.data()))
        return take(Packet::header, kSlotSize, bytes.data());

    // This is the fast path: nearly every entry lies between two others that are less than a second
    // apart.
    const std::uint64_t second = recording_->clock().frequency;
    const std::uint64_t max_timebase = recording_->clock().max_timebase();
    const Entry entry(bytes.data());
    std::uint64_t floor = floor_;
    std::uint64_t timebase = entry.timebase();
    std::size_t size = 0;
    for (; size + 2 * kSlotSize <= bytes.size(); size += kSlotSize) {
        const std::uint64_t next = Entry(bytes.data() + size + kSlotSize).timebase();
        if (timebase < floor || next < timebase || next - floor > second || next > max_timebase)
            break;
        floor = timebase;
        timebase = next;
    }
    if (size == 0) {
        if (!is_plausible(entry))
            return take(Packet::damaged, offset_ + kSlotSize);
        floor = timebase;
        size = kSlotSize;
    }
    floor_ = floor;
    first_ = first_ != 0 ? first_ : entry.timebase();
    return take(Packet::entries, offset_ + size, bytes.data());
}

// An entry has no checksum, so damage shows only in its timebase. A timebase that is too late does
// the most harm: once accepted, it makes the valid entries after it look too early.
bool Decoder::is_plausible(Entry entry) const {
    const Clock& clock = recording_->clock();
    const std::uint64_t timebase = entry.timebase();
    if (timebase < floor_ || timebase > clock.max_timebase())
        return false;

    // An entry is older than the poll that copied it.
    bool polled_in_time = false;
    if (recording_->shares_clock() && offset_ < stream_->polled_size) {
        const auto in_time = [&](std::uint64_t candidate) {
            return clock.before(candidate, clock.frequency) <=
                   clock.last_timebase_at(stream_->last_poll_time);
        };
        polled_in_time = in_time(timebase);
        if (!polled_in_time && first_ != 0 && in_time(floor_))
            return false;
    }

    const std::uint64_t hour = 3600 * clock.frequency;
    std::uint8_t ahead[kLookAheadSlots * kSlotSize];
    const std::uint64_t begin = offset_ + kSlotSize;
    const std::uint64_t end = begin + stream_->read(begin, ahead);
    std::size_t contradictions = 0;
    std::size_t later = 0;
    bool has_neighbour = timebase - floor_ < hour;
    for (std::uint64_t slot = recording_->ring.slot_from(begin); slot + kSlotSize <= end;
         slot = recording_->ring.slot_from(slot + kSlotSize)) {
        const std::uint64_t other = Entry(ahead + (slot - begin)).timebase();
        contradictions += other >= floor_ && other < timebase ? 1 : 0;
        later += other >= timebase && other <= clock.max_timebase() ? 1 : 0;
        has_neighbour |= other > timebase && other - timebase < hour;
    }
    // If only one later entry is earlier than this one, that entry is as likely to be the damaged
    // one.
    if (contradictions > (later > 0 ? 1 : 0))
        return false;
    return has_neighbour || polled_in_time || (entry.srr1() & kMsrReserved) == 0;
}

}  // namespace perfx::dtl
