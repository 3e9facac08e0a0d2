// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/header.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "perfx/vpa-dtl/decode/entry.hpp"

namespace perfx::dtl {
namespace {

bool has_valid_frequency(const Clock& clock) {
    return clock.frequency >= Clock::kMinFrequency && clock.frequency <= Clock::kMaxFrequency;
}

// Returns nothing unless the stream has a header whose boot_tb agrees with its first entries.
std::optional<Clock> read_header(const Stream& stream, bool file_is_swapped) {
    std::uint8_t slots[8 * kSlotSize];
    const std::size_t count = stream.read(0, slots) / kSlotSize;
    if (count == 0 || !is_header(slots))
        return std::nullopt;
    const Clock clock = parse_header(slots, file_is_swapped);
    if (clock.boot_tb == 0 && clock.frequency == 0)
        return std::nullopt;
    const Clock usable = has_valid_frequency(clock) ? clock : Clock{clock.boot_tb};
    std::size_t suited = 0;
    std::size_t unsuited = 0;
    for (std::size_t i = 1; i < count; i++)
        if (const std::uint64_t timebase = Entry(slots + i * kSlotSize).timebase(); timebase != 0)
            (timebase >= usable.boot_tb && timebase <= usable.max_timebase() ? suited : unsuited)++;
    return suited > 0 || unsuited == 0 ? std::optional(clock) : std::nullopt;
}

}  // namespace

bool is_header(const std::uint8_t* slot) { return Entry(slot).timebase() == 0; }

Clock parse_header(const std::uint8_t* slot, bool file_is_swapped) {
    const auto parse = [&](bool swapped) {
        return Clock{load<std::uint64_t>(slot, swapped), load<std::uint64_t>(slot + 8, swapped)};
    };
    const Clock as_the_file = parse(file_is_swapped);
    const Clock other = parse(!file_is_swapped);
    return !has_valid_frequency(as_the_file) && has_valid_frequency(other) ? other : as_the_file;
}

ClockChoice choose_clock(std::span<const Stream> streams, bool file_is_swapped) {
    std::map<Clock, std::size_t> votes;
    std::size_t voters = 0;
    for (const Stream& stream : streams) {
        // Less than a slot is reported as a partial entry.
        if (stream.bytes() < kSlotSize)
            continue;
        voters++;
        if (const std::optional<Clock> clock = read_header(stream, file_is_swapped))
            votes[*clock]++;
    }
    if (votes.empty()) {
        return {
            {}, voters == 0 ? ClockChoice::Basis::headers : ClockChoice::Basis::nothing, voters};
    }
    const auto merit = [](const auto& vote) {
        const auto& [clock, count] = vote;
        return std::tuple(has_valid_frequency(clock), count,
                          clock.frequency == Clock::kUsualFrequency);
    };
    const auto& [clock, count] =
        *std::max_element(votes.begin(), votes.end(),
                          [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
    if (!has_valid_frequency(clock))
        return {{clock.boot_tb}, ClockChoice::Basis::usual_frequency, voters};
    return {clock, ClockChoice::Basis::headers, voters - count};
}

}  // namespace perfx::dtl
