// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/recording.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "perfx/vpa-dtl/decode/decoder.hpp"
#include "perfx/vpa-dtl/decode/features.hpp"

namespace perfx::dtl {
namespace {

// A stream takes no chunk before its end, so one whose offset is far too large would shut out all
// that a pipe still brings. Returns the number of chunks beyond both the polls and the other
// chunks.
std::size_t drop_strays(std::vector<Chunk>& chunks, const Stream& stream) {
    std::uint64_t end = stream.end();
    for (const Chunk& chunk : chunks)
        end += chunk.size;
    return std::erase_if(chunks, [&](const Chunk& chunk) {
        return stream.polled_size != 0 && chunk.offset > std::max(end, stream.polled_size);
    });
}

}  // namespace

Recording::Recording(const Source& source, const perfx_dtl_file& file)
    : recovery(check_features(source, file)),
      swapped(file.swapped),
      other_clock(file.other_clock),
      source_(source),
      file_(file) {
    if (file.is_pipe)
        std::ranges::copy(file.info, info_.begin());
    else
        info_ = find_announcement(source, file).value_or(Info{});
    if (recovery.is_needed)
        scan_.file_status.is_cut = true;
    scan_.file_status.formats_cut = recovery.skip_tracepoints;
    if (file.is_growing)
        streams.reserve(PERFX_MAX_CPUS);
    grow(!file.is_growing);
}

bool Recording::grow(bool ended) {
    file_.is_growing = !ended;
    const std::uint64_t offset = scan_.offset;
    scan_records(source_, file_, scan_);
    if (scan_.offset == offset && !ended)
        return false;

    std::vector<std::uint32_t> grown;
    bool may_have_wrapped = !has_clock_;
    for (auto& [cpu, found] : scan_.cpus) {
        Stream& stream = stream_of(cpu);
        const std::uint64_t end = stream.end();
        stream.polled_size = found.info.polled_size;
        stream.past_damage_from = found.info.past_damage_from;
        stream.note_poll(found.info.first_poll_time);
        stream.note_poll(found.info.last_poll_time);
        if (found.chunks.empty())
            continue;
        if (!ended)
            scan_.file_status.invalid_chunks += drop_strays(found.chunks, stream);
        // Those that an earlier chunk with a wrong offset has overtaken are lost too.
        scan_.file_status.invalid_chunks += std::ranges::count_if(
            found.chunks, [&](const Chunk& chunk) { return chunk.offset < end; });
        stream.add(std::exchange(found.chunks, {}));
        grown.push_back(cpu);
        may_have_wrapped |= ring.size == Ring::kEndless && shows_first_wrap(stream, end);
    }
    // Only the caller knows of these two.
    scan_.file_status.aborted = file_status.aborted;
    scan_.file_status.has_lost_records = file_status.has_lost_records;
    file_status = scan_.file_status;
    recovery.is_needed = file_status.is_cut || file_status.damaged_at;
    recovery.valid_end = file_status.valid_end;

    if (!has_clock_) {
        clock_choice = choose_clock(streams, swapped);
        has_clock_ = ended || std::ranges::any_of(streams, [](const Stream& stream) {
                         return stream.bytes() >= 2 * kSlotSize;
                     });
    }
    if (may_have_wrapped)
        ring = infer_ring(streams, clock());
    for (const std::uint32_t cpu : grown)
        find_ends(stream_of(cpu));
    return true;
}

Stream& Recording::stream_of(std::uint32_t cpu) {
    places_.resize(std::max<std::size_t>(places_.size(), cpu + 1));
    if (places_[cpu] == 0) {
        streams.emplace_back(source_, cpu);
        places_[cpu] = streams.size();
    }
    return streams[places_[cpu] - 1];
}

void Recording::find_ends(Stream& stream) const {
    const auto timebase_at = [&](std::uint64_t offset) {
        std::uint8_t slot[kSlotSize];
        return stream.read(offset, slot) == kSlotSize ? Entry(slot).timebase() : 0;
    };
    if (stream.first_timebase == 0)
        stream.first_timebase = timebase_at(kSlotSize);
    if (stream.end() >= 2 * kSlotSize) {
        if (const std::uint64_t last = timebase_at(ring.last_slot_before(stream.end())); last != 0)
            stream.last_timebase = last;
    }
}

std::vector<const Stream*> Recording::select(const bool* cpus) const {
    std::vector<const Stream*> selected;
    for (std::size_t cpu = 0; cpu < places_.size(); cpu++)
        if (places_[cpu] != 0 && (cpus == nullptr || cpus[cpu]))
            selected.push_back(&streams[places_[cpu] - 1]);
    return selected;
}

void Recording::note_poll(std::uint32_t cpu, std::uint64_t time) {
    if (cpu < places_.size() && places_[cpu] != 0)
        streams[places_[cpu] - 1].note_poll(time);
}

// With dtl_all, a CPU that a poll wakes logs an entry for the next, so the polls tell enough.
void Recording::note_record(std::uint64_t time, bool after_start) {
    if (file_.event_config == kLogAll || info_[PERFX_DTL_INFO_SWITCHED] != 0)
        return;
    last_record_time_ = std::max(last_record_time_, time);
    if (after_start)
        first_record_time_ = std::min(first_record_time_, time);
}

std::uint64_t Recording::last_record() const {
    return shares_clock() && last_record_time_ != 0 ? clock().last_timebase_at(last_record_time_)
                                                    : 0;
}

// Returns the timebase of the poll that copied `entry`, or 0 if either must be damaged. A poll
// comes within a period, unless the CPU is then kept waiting.
std::uint64_t Recording::poll_after(std::uint64_t time, std::uint64_t entry) const {
    const std::uint64_t poll = clock().last_timebase_at(time);
    const bool fits = shares_clock() && time != 0 && entry >= clock().boot_tb && poll >= entry &&
                      poll - entry <= poll_ticks() + kMaxStolenTicks;
    return fits ? poll : 0;
}

std::optional<Interval> Recording::polled_span() const {
    Interval span{UINT64_MAX, 0};
    for (const Stream& stream : streams) {
        if (const std::uint64_t poll = poll_after(stream.first_poll_time, stream.first_timebase))
            span = {std::min(span.first, clock().before(poll, poll_ticks())),
                    std::max(span.last, poll)};
        if (stream.end() >= stream.polled_size)
            span.last =
                std::max(span.last, poll_after(stream.last_poll_time, stream.last_timebase));
    }
    if (const std::uint64_t last = last_record(); last != 0) {
        // What is logged in the last period is never copied.
        span.last = std::max(span.last, clock().before(last, poll_ticks()));
        if (first_record_time_ != UINT64_MAX)
            span.first = std::min(span.first, clock().first_timebase_at(first_record_time_));
    }
    return span.first <= span.last ? std::optional(span) : std::nullopt;
}

// A poll runs on its CPU, so no time is being stolen from that CPU just then.
std::uint64_t Recording::complete_until(const Stream& stream) const {
    const std::uint64_t entry = stream.last_timebase;
    if (entry < clock().boot_tb || entry > clock().max_timebase())
        return 0;
    if (stream.polled_size == 0 || !shares_clock())
        return entry;
    const std::uint64_t poll = poll_after(stream.last_poll_time, entry);
    return poll != 0 && stream.end() >= stream.polled_size
               ? poll
               : std::min(entry, clock().last_timebase_at(stream.last_poll_time));
}

// The driver overwrites what perf has not read. perf then finds one lap and a little more, and
// takes that little; or exactly one lap.
bool Recording::has_stopped(const Stream& stream) const {
    const std::uint64_t hole = stream.last_hole_size();
    return (hole >= Ring::kMinSize && std::has_single_bit(hole) && stream.polled_size != 0) ||
           stream.last_chunk_size() == ring.size;
}

std::optional<WallClock> Recording::wall_clock() const {
    const std::uint64_t timebase = info_[PERFX_DTL_INFO_TIMEBASE];
    const std::uint64_t wall_time = info_[PERFX_DTL_INFO_WALL_TIME];
    if (clock_choice.basis == ClockChoice::Basis::nothing || clock().boot_tb == 0 ||
        timebase < clock().boot_tb || timebase > clock().max_timebase() || wall_time == 0 ||
        wall_time > WallClock::kMaxWallTime) {
        return std::nullopt;
    }
    return WallClock{clock().time_of(timebase), wall_time};
}

std::optional<Span> measure_span(const Recording& recording,
                                 std::span<const Stream* const> streams) {
    Span span{{UINT64_MAX, 0}, UINT64_MAX};
    for (const Stream* stream : streams) {
        Decoder decoder(recording, *stream, 1);
        for (Packet packet = decoder.next(); packet.kind != Packet::end; packet = decoder.next()) {
            if (packet.kind != Packet::entries)
                continue;
            const Entry first(packet.bytes);
            const Entry last(packet.bytes + packet.size - kSlotSize);
            if (first.timebase() == decoder.first_timebase()) {
                span.dispatches.first = std::min(span.dispatches.first, first.timebase());
                span.first_steal = std::min(
                    span.first_steal, recording.clock().before(first.timebase(), first.stolen()));
            }
            span.dispatches.last = std::max(span.dispatches.last, last.timebase());
        }
    }
    return span.dispatches.last != 0 ? std::optional(span) : std::nullopt;
}

}  // namespace perfx::dtl
