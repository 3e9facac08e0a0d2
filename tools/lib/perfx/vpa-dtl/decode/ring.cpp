// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/ring.hpp"

#include <algorithm>
#include <vector>

namespace perfx::dtl {
namespace {

constexpr std::uint64_t kMaxRingSize = 1ULL << 36;
// All CPUs have the same size of ring, and the longest streams have wrapped if any has.
constexpr std::size_t kStreamsToProbe = 8;
constexpr std::size_t kProbesPerExtent = 8;
constexpr std::size_t kExtentsToProbe = 4;
constexpr std::size_t kProbeSize = 16 * kSlotSize;

struct Probe {
    std::uint64_t offset;
    std::vector<std::uint8_t> bytes;
};

// Reads a few slots around every power of two, at the extent's end, and at even steps.
void take_probes(const Stream& stream, Stream::Extent extent, std::vector<Probe>& probes) {
    const auto take_around = [&](std::uint64_t middle) {
        Probe probe{middle - std::min<std::uint64_t>(middle - extent.begin, kProbeSize / 2),
                    std::vector<std::uint8_t>(kProbeSize)};
        probe.bytes.resize(stream.read(probe.offset, probe.bytes));
        probes.push_back(std::move(probe));
    };
    for (std::uint64_t size = Ring::kMinSize; size <= kMaxRingSize; size *= 2) {
        const std::uint64_t first_wrap = Ring{size}.lap_end(extent.begin);
        if (first_wrap <= extent.end)
            take_around(first_wrap);
    }
    for (std::size_t i = 0; i < kProbesPerExtent; i++)
        take_around(extent.end - (extent.end - extent.begin) / kProbesPerExtent * i);
}

// A ring size scores two points for each timebase that follows its predecessor. It scores one for a
// pad of zeros, which is the only sign of a wrap if the stream ends there.
unsigned score(const Probe& probe, const Ring& ring, const Clock& clock) {
    const std::uint64_t end = probe.offset + probe.bytes.size();
    const std::uint64_t day = clock.frequency * 24 * 3600;
    const auto at = [&](std::uint64_t offset) {
        return probe.bytes.data() + (offset - probe.offset);
    };
    unsigned points = 0;
    std::uint64_t previous = 0;
    for (std::uint64_t slot = ring.slot_from(probe.offset); slot + kSlotSize <= end;
         slot = ring.slot_from(slot + kSlotSize)) {
        const std::uint64_t timebase = Entry(at(slot)).timebase();
        if (previous > clock.boot_tb && timebase > previous && timebase - previous < day)
            points += 2;
        previous = timebase;
    }
    const std::uint64_t pad = ring.pad_begin(probe.offset);
    if (pad >= probe.offset && pad < end &&
        std::all_of(
            at(pad), at(std::min(end, ring.lap_end(pad))),
            [](std::uint8_t byte) { return byte == 0; })) {
        points++;
    }
    return points;
}

}  // namespace

Ring infer_ring(std::span<const Stream> streams, const Clock& clock) {
    std::vector<const Stream*> longest;
    for (const Stream& stream : streams)
        longest.push_back(&stream);
    std::stable_sort(longest.begin(), longest.end(),
                     [](const Stream* a, const Stream* b) { return a->bytes() > b->bytes(); });
    longest.resize(std::min(longest.size(), kStreamsToProbe));

    std::vector<Probe> probes;
    for (const Stream* stream : longest) {
        const std::span extents(stream->extents());
        for (const auto& extent : extents.first(std::min(extents.size(), kExtentsToProbe)))
            take_probes(*stream, extent, probes);
    }
    const auto total = [&](const Ring& ring) {
        unsigned points = 0;
        for (const Probe& probe : probes)
            points += score(probe, ring, clock);
        return points;
    };

    Ring best;
    unsigned best_points = total(best);
    for (Ring ring{kMaxRingSize}; ring.size >= Ring::kMinSize; ring.size /= 2) {
        if (const unsigned points = total(ring); points > best_points) {
            best = ring;
            best_points = points;
        }
    }
    return best;
}

bool shows_first_wrap(const Stream& stream, std::uint64_t offset) {
    for (Ring ring{Ring::kMinSize}; ring.size <= kMaxRingSize; ring.size *= 2) {
        std::uint8_t pad[32];
        const std::uint64_t begin = ring.pad_begin(0);
        if (begin + sizeof(pad) > offset && begin + sizeof(pad) <= stream.end() &&
            (stream.read(begin, pad) != sizeof(pad) ||
             std::ranges::all_of(pad, [](std::uint8_t byte) { return byte == 0; }))) {
            return true;
        }
    }
    return false;
}

}  // namespace perfx::dtl
