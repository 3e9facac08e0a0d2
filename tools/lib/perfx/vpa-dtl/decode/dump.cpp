// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/dump.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/base/output_file.hpp"
#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {
namespace {

std::string describe(const Packet& packet, bool file_is_swapped) {
    switch (packet.kind) {
        case Packet::header: {
            const Clock clock = parse_header(packet.bytes, file_is_swapped);
            return fmt::format("boot_tb: {}, tb_freq: {}", clock.boot_tb, clock.frequency);
        }
        case Packet::pad:
            return fmt::format("pad of {} bytes: the AUX ring wraps, entries are lost",
                               packet.size);
        case Packet::damaged:
            return "damaged entry, skipped";
        case Packet::partial:
            return fmt::format("partial entry of {} bytes, skipped", packet.size);
        default:
            return fmt::format("{} bytes are missing", packet.size);
    }
}

}  // namespace

Dump::Dump(const Recording& recording, std::FILE* out) : recording_(recording), out_(out) {
    for (const Stream& stream : recording.streams) {
        Decoder decoder(recording, stream, recording.streams.size());
        const Packet first = decoder.next();
        queues_.emplace(stream.cpu, Queue{std::move(decoder), first});
    }
}

void Dump::print_chunk(std::uint32_t cpu, std::uint64_t offset, std::uint64_t size) {
    write_text(out_, fmt::format(".\n. ... VPA DTL PMU data: size {} bytes, entries is {}\n", size,
                                 size / kSlotSize));
    if (const auto found = queues_.find(cpu); found != queues_.end())
        print_until(cpu, found->second, offset, offset + size);
}

void Dump::finish() {
    for (auto& [cpu, queue] : queues_) {
        if (queue.packet.kind != Packet::end) {
            write_text(out_, fmt::format(".\n. ... VPA DTL PMU data: the rest of CPU {}\n", cpu));
            print_until(cpu, queue, queue.packet.offset, UINT64_MAX);
        }
    }
}

void Dump::print_until(std::uint32_t cpu, Queue& queue, std::uint64_t base, std::uint64_t end) {
    Packet& packet = queue.packet;
    while (packet.kind != Packet::end && packet.offset < end) {
        const std::uint64_t offset = packet.offset - std::min(packet.offset, base);
        if (packet.kind != Packet::entries) {
            diagnostics_.note(cpu, packet);
            print_line(offset, describe(packet, recording_.swapped));
            packet = queue.decoder.next();
            continue;
        }
        print_line(offset, EntryLine(Entry(packet.bytes), EntryLine::Style::dump).text());
        packet = packet.size == kSlotSize
                     ? queue.decoder.next()
                     : Packet{packet.kind, packet.offset + kSlotSize, packet.size - kSlotSize,
                              packet.bytes + kSlotSize};
    }
}

void Dump::print_line(std::uint64_t offset, std::string_view text) {
    write_text(out_, fmt::format(".  {:08x}: {}\n", offset, text));
}

}  // namespace perfx::dtl
