// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/recording.hpp"

#include <algorithm>

#include "perfx/vpa-dtl/decode/decoder.hpp"
#include "perfx/vpa-dtl/decode/features.hpp"

namespace perfx::dtl {

Recording::Recording(const Source& source, const perfx_dtl_file& file)
    : recovery(check_features(source, file)), swapped(file.swapped), other_clock(file.other_clock) {
    Scan scan = scan_records(source, file);
    streams = std::move(scan.streams);
    file_status = scan.file_status;
    if (recovery.is_needed)
        file_status.cut_at = source.size();
    file_status.formats_cut = recovery.skip_tracepoints;
    recovery.is_needed = file_status.cut_at || file_status.damaged_at;
    recovery.valid_end = file_status.valid_end;
    clock_choice = choose_clock(streams, swapped);
    ring = infer_ring(streams, clock());
}

std::vector<const Stream*> Recording::select(const bool* cpus) const {
    std::vector<const Stream*> selected;
    for (const Stream& stream : streams)
        if (cpus == nullptr || cpus[stream.cpu])
            selected.push_back(&stream);
    return selected;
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
