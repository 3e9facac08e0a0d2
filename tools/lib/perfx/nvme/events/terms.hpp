// SPDX-License-Identifier: GPL-2.0
// What the user typed: HEAD/TERM,.../ or a bare HEAD. Nothing here looks for a drive.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "perfx/nvme/events/events.hpp"

namespace perfx::nvme {

// As perf's parser gives it: a name alone, with text, or with a number.
struct Term {
    std::string name;
    std::optional<std::string> text{};
    std::optional<uint64_t> number{};
};

struct ParseError {
    std::string message;
    std::string help{};
    int term = -1;  // The index of the term at fault, or -1 for the head.
};

struct Request {
    Spec spec{};
    std::string drives;  // A name or a glob. Empty means all.
    std::optional<std::string> serial;
    std::optional<std::string> name;
    std::optional<std::string> metric_id;
    std::optional<unsigned> cpu;

    // The terms that say what is counted, spelled so that they parse again.
    std::string canonical_terms() const;
};

// Whether this is meant as an NVMe event, be it mistyped.
bool is_nvme_event(std::string_view head, std::span<const Term> terms);

// Throws ParseError.
Request parse_request(std::string_view head, std::span<const Term> terms);

}  // namespace perfx::nvme
