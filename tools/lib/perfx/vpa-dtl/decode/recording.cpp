// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/recording.hpp"

#include <algorithm>

#include "perfx/vpa-dtl/decode/cursor.hpp"

namespace perfx::dtl {

Recording::Recording(const Source& source, const vpa_dtl_file& file)
    : swapped(file.swapped), other_clock(file.other_clock) {
    Scan scan = scan_records(source, file);
    streams = std::move(scan.streams);
    framing = scan.framing;
    clock_choice = choose_clock(streams, swapped);
    ring = infer_ring(streams, clock());
}

std::vector<const Stream*> Recording::select(const bool* cpus) const {
    std::vector<const Stream*> selected;
    for (const Stream& stream : streams) {
        if (cpus == nullptr || cpus[stream.cpu]) {
            selected.push_back(&stream);
        }
    }
    return selected;
}

std::optional<Span> measure_span(const Recording& recording,
                                 std::span<const Stream* const> streams) {
    Span span{{UINT64_MAX, 0}, UINT64_MAX};
    for (const Stream* stream : streams) {
        Cursor cursor(recording, *stream, 1);
        for (Piece piece = cursor.next(); piece.kind != Piece::end; piece = cursor.next()) {
            if (piece.kind != Piece::entries) {
                continue;
            }
            const Entry first(piece.bytes);
            const Entry last(piece.bytes + piece.size - slot_size);
            if (first.timebase() == cursor.first_timebase()) {
                span.dispatches.first = std::min(span.dispatches.first, first.timebase());
                span.first_theft = std::min(
                    span.first_theft, recording.clock().before(first.timebase(), first.stolen()));
            }
            span.dispatches.last = std::max(span.dispatches.last, last.timebase());
        }
    }
    return span.dispatches.last != 0 ? std::optional(span) : std::nullopt;
}

}  // namespace perfx::dtl
