// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/monitor/report.hpp"

#include <algorithm>
#include <stdexcept>

namespace perfx::nvme {

const Event& named_event(std::string_view name) {
    const Event* found = find_event(name);
    if (found == nullptr)
        throw std::logic_error("there is no NVMe event " + std::string(name));
    return *found;
}

// The division comes last, so that 323 K prints as 49.85 and not as 49.85000000000002.
double in_base_units(const Event& event, uint64_t raw) {
    constexpr struct {
        std::string_view unit;
        double factor;
        double offset;
        double divisor;
    } kUnits[] = {{"K", 100, -27315, 100}, {"h", 3600, 0, 1}, {"ms", 1, 0, 1e3},
                  {"us", 1, 0, 1e6},       {"mW", 1, 0, 1e3}, {"Wh", 3600, 0, 1},
                  {"kWh", 3.6e6, 0, 1}};
    const double scaled = static_cast<double>(raw) * event.scale;
    for (const auto& [unit, factor, offset, divisor] : kUnits)
        if (unit == event.unit)
            return (scaled * factor + offset) / divisor;
    return scaled;
}

const Reading* DriveReport::reading(Log log) const {
    const auto found = std::ranges::find(readings, PageId{log}, &Reading::page_id);
    return found == readings.end() ? nullptr : &*found;
}

std::optional<Sample> DriveReport::sample(const Event& event) const {
    const Reading* source = reading(event.log);
    if (!source)
        return std::nullopt;
    const auto raw = source->value(Spec{event});
    return raw ? std::optional(Sample{*raw, source->time}) : std::nullopt;
}

std::optional<double> DriveReport::value(const Event& event) const {
    const auto found = sample(event);
    return found ? std::optional(in_base_units(event, found->value)) : std::nullopt;
}

}  // namespace perfx::nvme
