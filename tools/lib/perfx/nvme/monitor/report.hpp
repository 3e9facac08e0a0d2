// SPDX-License-Identifier: GPL-2.0
// All that is known of one drive at one time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/nvme/counting/counter.hpp"
#include "perfx/nvme/drive/reading.hpp"

namespace perfx::nvme {

// Throws std::logic_error if there is no such event.
const Event& named_event(std::string_view name);

// A field's value in bytes, seconds, Celsius, joules or watts. A percentage stays one.
double in_base_units(const Event& event, uint64_t raw);

struct DriveReport {
    enum class State : uint8_t {
        unknown,  // The drive may not be asked anything, or still has time to answer.
        answered,
        not_answering,
        removed,
    };

    unsigned id = 0;  // A drive that returns gets a new one, as the kernel's counters start again.
    Controller controller;
    State state = State::unknown;
    std::vector<Reading> readings{};

    // Each text is printed after the drive's name.
    std::string problem{};                // Why it is not answering.
    std::string denial{};                 // Why its logs may not be read. It suits every drive.
    std::vector<std::string> failures{};  // Of single logs.
    std::vector<std::string> notes{};     // Why figures are missing from a drive that works.

    std::optional<bool> answered() const {
        return state == State::unknown ? std::nullopt : std::optional(state == State::answered);
    }

    const Reading* reading(Log log) const;
    std::optional<Sample> sample(const Event& event) const;
    // In base units.
    std::optional<double> value(const Event& event) const;
    std::optional<double> value(std::string_view name) const { return value(named_event(name)); }
};

}  // namespace perfx::nvme
