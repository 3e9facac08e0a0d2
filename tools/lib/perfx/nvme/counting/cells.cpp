// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/cells.hpp"

#include <algorithm>

#include "perfx/nvme/events/metrics.hpp"

namespace perfx::nvme {
namespace {

// A counter is summed over the runs, because its mean may be a fraction of a large unit.
Measure whole_count(const perfx_nvme_measure& from) {
    const Event event = event_from_config(from.attr.config);
    const unsigned runs = event.kind == Kind::gauge ? 1 : from.runs;
    const auto value = static_cast<uint64_t>(std::min(from.mean * runs + 0.5, 0x1.fp63));
    return {event, {value, from.nanoseconds * runs}};
}

}  // namespace

std::string csv_field(std::string_view text, std::string_view separator) {
    if (text.find(separator) == text.npos && text.find('"') == text.npos)
        return std::string(text);
    std::string field = "\"";
    for (const char each : text)
        field.append(each == '"' ? 2 : 1, each);
    return field + '"';
}

std::optional<MetricCell> metric_cell(const perfx_nvme_measure& own,
                                      const perfx_nvme_measure* previous, perfx_nvme_style style) {
    if (own.attr.config2 == 0 || own.attr.config2 > metrics().size())
        return std::nullopt;
    const Metric& metric = metrics()[own.attr.config2 - 1];
    const bool paired = previous && previous->attr.drive == own.attr.drive;
    const auto value = evaluate(metric, whole_count(own),
                                paired ? std::optional(whole_count(*previous)) : std::nullopt);
    const char* format = metric.formula == Metric::Formula::amplification ? "%8.2f" : "%8.1f";
    std::string title = std::string(metric.unit) + "  " + metric.name;

    if (style.metric_only) {
        // --metric-only prints no event names, so the title names the drive. perf prints each value
        // one column wider than its title, so the header gets a space.
        title += " [nvme" + std::to_string(own.attr.drive) + "]";
        title.insert(0, style.header && style.human_readable ? 1 : 0, ' ');
        return MetricCell{value ? format : "", title, value.value_or(0)};
    }
    if (value)
        return MetricCell{format, title, *value};
    if (style.human_readable)
        return MetricCell{"too few writes", std::string("for ") + metric.name};
    return MetricCell{nullptr, ""};
}

}  // namespace perfx::nvme
