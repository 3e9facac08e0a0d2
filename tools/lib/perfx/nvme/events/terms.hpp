// SPDX-License-Identifier: GPL-2.0
// Parses an event as the user typed it: HEAD/TERM,.../ or a bare HEAD. Nothing here looks for a
// drive.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "perfx/base/error.hpp"
#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

// A term as perf's parser gives it: a name alone, with text, or with a number.
struct Term {
    std::string name;
    std::optional<std::string> text{};
    std::optional<uint64_t> number{};
};

struct ParseError : Error {
    explicit ParseError(const std::string& message, std::string hint = "", int index = -1)
        : Error(message), help(std::move(hint)), term(index) {}

    std::string help;
    int term;  // The index of the term at fault, or -1 for the head.
};

struct Request {
    Spec spec{};
    std::string drives;  // A name or a glob. Empty means all.
    std::optional<std::string> serial;
    std::optional<std::string> name;
    std::optional<std::string> metric_id;
    std::optional<unsigned> cpu;
    unsigned interval_ms = 0;  // 0 if it is not given.

    // The terms that say what is counted, spelled so that they parse again.
    std::string canonical_terms() const;
};

// Whether this is meant as an NVMe event, even if it is mistyped.
bool is_nvme_event(std::string_view head, std::span<const Term> terms);

// Throws ParseError.
Request parse_request(std::string_view head, std::span<const Term> terms);

}  // namespace perfx::nvme
