// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/dump.hpp"

#include <algorithm>
#include <charconv>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {
namespace {

using std::to_string;

std::string describe(const Piece& piece, bool file_is_swapped) {
    switch (piece.kind) {
        case Piece::header: {
            const Clock clock = parse_header(piece.bytes, file_is_swapped);
            return "boot_tb: " + to_string(clock.boot_tb) +
                   ", tb_freq: " + to_string(clock.frequency);
        }
        case Piece::pad:
            return "pad of " + to_string(piece.size) +
                   " bytes: the AUX ring wraps, entries are lost";
        case Piece::damaged:
            return "damaged entry, skipped";
        case Piece::partial:
            return "partial entry of " + to_string(piece.size) + " bytes, skipped";
        default:
            return to_string(piece.size) + " bytes are missing";
    }
}

}  // namespace

Dump::Dump(const Recording& recording, std::FILE* out) : recording_(recording), out_(out) {
    for (const Stream& stream : recording.streams) {
        Cursor cursor(recording, stream, recording.streams.size());
        const Piece first = cursor.next();
        lanes_.emplace(stream.cpu, Lane{std::move(cursor), first});
    }
}

void Dump::print_chunk(std::uint32_t cpu, std::uint64_t offset, std::uint64_t size) {
    write_all(out_, ".\n. ... VPA DTL PMU data: size " + to_string(size) + " bytes, entries is " +
                        to_string(size / slot_size) + "\n");
    if (const auto found = lanes_.find(cpu); found != lanes_.end()) {
        print_until(cpu, found->second, offset, offset + size);
    }
}

void Dump::finish() {
    for (auto& [cpu, lane] : lanes_) {
        if (lane.piece.kind != Piece::end) {
            write_all(out_, ".\n. ... VPA DTL PMU data: the rest of CPU " + to_string(cpu) + "\n");
            print_until(cpu, lane, lane.piece.offset, UINT64_MAX);
        }
    }
}

void Dump::print_until(std::uint32_t cpu, Lane& lane, std::uint64_t base, std::uint64_t end) {
    Piece& piece = lane.piece;
    while (piece.kind != Piece::end && piece.offset < end) {
        const std::uint64_t offset = piece.offset - std::min(piece.offset, base);
        if (piece.kind != Piece::entries) {
            findings_.note(cpu, piece);
            print_line(offset, describe(piece, recording_.swapped));
            piece = lane.cursor.next();
            continue;
        }
        print_line(offset, EntryLine(Entry(piece.bytes), EntryLine::Style::dump).text());
        piece = piece.size == slot_size ? lane.cursor.next()
                                        : Piece{piece.kind, piece.offset + slot_size,
                                                piece.size - slot_size, piece.bytes + slot_size};
    }
}

void Dump::print_line(std::uint64_t offset, std::string_view text) {
    constexpr std::size_t min_digits = 8;
    char digits[16];
    const std::size_t count = std::to_chars(digits, std::end(digits), offset, 16).ptr - digits;
    line_.assign(".  ").append(min_digits - std::min(count, min_digits), '0').append(digits, count);
    write_all(out_, line_.append(": ").append(text).append("\n"));
}

}  // namespace perfx::dtl
