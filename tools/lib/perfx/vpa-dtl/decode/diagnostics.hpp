// SPDX-License-Identifier: GPL-2.0
// Counts what was skipped or lost, and words the warnings about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "perfx/vpa-dtl/decode/decoder.hpp"

namespace perfx::dtl {

struct Diagnostics {
    struct Position {
        std::uint32_t cpu;
        std::uint64_t offset;
    };

    void note(std::uint32_t cpu, const Packet& packet);
    std::uint64_t skipped() const { return damaged + partial + missing; }

    // These are numbers of entries.
    std::uint64_t damaged = 0;
    std::uint64_t partial = 0;
    std::uint64_t missing = 0;
    std::optional<Position> first_damaged;
    // The driver drops entries at each wrap. The hypervisor may have, before each full poll.
    std::uint64_t wraps = 0;
    std::uint64_t full_polls = 0;
};

// An event that logs only one kind of dispatch.
struct PartialLog {
    std::uint64_t config;
    const char* name;
    const char* causes;
};

// Returns null for any other event.
const PartialLog* find_partial_log(std::uint64_t config);

// These return lines of text, or an empty string if there is nothing to report.
std::string describe_damage(const Recording& recording, const Diagnostics& diagnostics);
std::string describe_loss(const Diagnostics& diagnostics);
// Names those of `streams` that a full AUX ring has ended.
std::string describe_stops(const Recording& recording, std::span<const Stream* const> streams);
// Returns a sentence if the event's `config` logs only some kinds of dispatch.
std::string describe_partial_log(std::uint64_t config);

// Sorted numbers as a list like "0,4-7".
std::string as_ranges(std::span<const std::uint32_t> numbers);

}  // namespace perfx::dtl
