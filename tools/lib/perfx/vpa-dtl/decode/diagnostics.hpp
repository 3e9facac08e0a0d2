// SPDX-License-Identifier: GPL-2.0
// What was skipped, lost or assumed, and how to say so.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "perfx/vpa-dtl/decode/cursor.hpp"

namespace perfx::dtl {

struct Findings {
    struct Position {
        std::uint32_t cpu;
        std::uint64_t offset;
    };

    void note(std::uint32_t cpu, const Piece& piece);
    std::uint64_t skipped() const { return damaged + partial + missing; }

    // Entries.
    std::uint64_t damaged = 0;
    std::uint64_t partial = 0;
    std::uint64_t missing = 0;
    std::optional<Position> first_damaged;
    // Times that the driver certainly, or the hypervisor possibly, dropped entries.
    std::uint64_t wraps = 0;
    std::uint64_t full_polls = 0;
};

// Lines of text, or nothing if all is well.
std::string describe_damage(const Recording& recording, const Findings& findings);
std::string describe_loss(const Findings& findings);
// A sentence, if the event's `config` logs only some kinds of dispatch.
std::string describe_partial_log(std::uint64_t config);

}  // namespace perfx::dtl
