// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/cells.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <vector>

#include "perfx/nvme/events/metrics.hpp"

namespace perfx::nvme {
namespace {

struct Formula {
    const Metric* metric;
    const char* text;
    std::vector<Operand> operands;
};

// The metric's number and the event beside which it stands tell the source.
const Formula* formula_for(const perfx_nvme_attr& attr) {
    static const auto formulas = [] {
        std::map<std::pair<uint64_t, uint64_t>, Formula> all;
        uint64_t number = 0;
        for (const Metric& metric : metrics()) {
            number++;
            for (const Source& source : metric.sources) {
                all[{number, find_event(source.event)->config()}] = {&metric, source.formula,
                                                                     operands_of(source)};
            }
        }
        return all;
    }();
    const auto found = formulas.find({attr.config2, attr.config});
    return found == formulas.end() ? nullptr : &found->second;
}

// The values of a formula's identifiers, or nothing if a reading is missing.
std::optional<std::vector<perfx_nvme_variable>> variables_of(const Formula& formula, unsigned drive,
                                                             const perfx_nvme_evaluator& perf) {
    std::vector<perfx_nvme_variable> variables;
    uint64_t span = 0;
    for (const auto& [id, spec] : formula.operands) {
        const perfx_nvme_attr attr{drive, spec.event.config(), spec.config1(), 0};
        const perfx_nvme_measure count = perf.measure(perf.context, &attr);
        if (count.nanoseconds == 0)
            return std::nullopt;
        // A counter is summed over the runs, because its mean may be a fraction of a large step.
        const unsigned runs = spec.is_gauge() ? 1 : count.runs;
        variables.push_back(
            {id.c_str(), spec.is_gauge() ? count.mean : std::round(count.mean * runs)});
        if (spec.is_gauge())
            continue;
        // After missed readings a count covers several intervals, and the others must do so too.
        if (span != 0 && span != count.nanoseconds * runs)
            return std::nullopt;
        span = count.nanoseconds * runs;
    }
    variables.push_back({"duration_time", static_cast<double>(span) / 1e9});
    return variables;
}

}  // namespace

std::optional<MetricCell> metric_cell(const perfx_nvme_attr& attr, const perfx_nvme_evaluator& perf,
                                      perfx_nvme_style style) {
    const Formula* formula = formula_for(attr);
    if (!formula)
        return std::nullopt;
    const Metric& metric = *formula->metric;
    const auto variables = variables_of(*formula, attr.drive, perf);
    const double value =
        variables ? perf.evaluate(formula->text, variables->data(), variables->size()) : NAN;
    std::string title = fmt::format("{}  {}", metric.unit, metric.name);

    if (style.metric_only) {
        // --metric-only prints no event names, so the title names the drive. perf prints each value
        // one column wider than its title, so the header gets a space.
        title = fmt::format("{}{} [nvme{}]", style.header && style.human_readable ? " " : "", title,
                            attr.drive);
    }
    if (std::isfinite(value))
        return MetricCell{metric.format, title, value};
    if (style.metric_only)
        return MetricCell{"", title};
    if (style.human_readable)
        return MetricCell{variables ? metric.why_no_value : "no reading",
                          fmt::format("for {}", metric.name)};
    return MetricCell{nullptr, title};
}

}  // namespace perfx::nvme
