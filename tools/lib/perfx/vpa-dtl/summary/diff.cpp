// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/summary/diff.hpp"

#include <fmt/format.h>

#include <cmath>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/json.hpp"
#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::dtl {
namespace {

using text::Align;

constexpr const char* kSides[] = {"old", "new"};

enum class Unit { share, rate, ns };

struct Row {
    std::string key, heading;
    Unit unit = Unit::share;
    // A CPU that only one recording has is no CPU from which nothing was stolen.
    std::array<std::optional<double>, 2> values{};

    std::optional<double> change() const {
        return values[0] && values[1] ? std::optional(*values[1] - *values[0]) : std::nullopt;
    }
};

struct Section {
    const char* key;
    const char* title;
    // What a row is, in the text and in JSON.
    const char* heading;
    const char* row_key;
    std::vector<Row> rows;
};

double share_of(const Summary& summary, std::uint64_t ticks) {
    return static_cast<double>(ticks) / summary.cpu_time(summary.total);
}

std::vector<Row> totals_of(const Summary& summary, std::size_t side) {
    const Summary::Figures& total = summary.total;
    const Waits& waits = total.waits;
    std::vector<Row> rows;
    const auto add = [&](std::string key, std::string heading, Unit unit, double value) {
        rows.push_back({std::move(key), std::move(heading), unit});
        if (unit != Unit::ns || waits.dispatches + waits.stolen() != 0)
            rows.back().values[side] = value;
    };
    const auto rate = [&](std::uint64_t count) {
        return share_of(summary, count) * static_cast<double>(summary.clock.frequency);
    };
    const auto ns = [&](std::uint64_t ticks) {
        return static_cast<double>(summary.clock.to_ns(ticks));
    };
    add("steal_share", "Stolen", Unit::share, share_of(summary, waits.stolen()));
    add("entitlement_share", "  waiting for entitlement", Unit::share,
        share_of(summary, waits.entitlement));
    add("processor_share", "  waiting for a processor", Unit::share,
        share_of(summary, waits.processor));
    add("dispatches_per_cpu_second", "Dispatches a second on a CPU", Unit::rate,
        rate(waits.dispatches));
    add("preemptions_per_cpu_second", "Preemptions a second on a CPU", Unit::rate,
        rate(summary.preemptions));
    add("moves_per_cpu_second", "Moves a second on a CPU", Unit::rate,
        rate(summary.cores.empty() ? total.moves : total.core_moves));
    for (std::size_t i = 0; i < std::size(kPercentiles); i++) {
        add(fmt::format("steal_{}_ns", kPercentiles[i].key),
            fmt::format("{} of a dispatch's stolen time", kPercentiles[i].heading), Unit::ns,
            ns(total.stolen_percentiles[i]));
    }
    add("max_steal_ns", "Max of a dispatch's stolen time", Unit::ns, ns(waits.max_stolen));
    return rows;
}

class Comparison {
public:
    Comparison(const perfx_dtl_diff& diff, std::size_t top) : sides_(diff.summaries), top_(top) {
        for (std::size_t side = 0; side < diff.names.size(); side++) {
            if (side >= sides_.size() || sides_[side].cpu_time(sides_[side].total) <= 0) {
                throw Error("nothing to compare: " + text::printable(diff.names[side]) +
                            " has no traced time on these CPUs at these times");
            }
        }
    }

    std::vector<Section> sections() const {
        const bool cores = !sides_[0].cores.empty();
        return {
            {"total", "All CPUs", "", "", totals()},
            cores ? Section{"cores", "Stolen share by core", "Core", "core", by_cpu()}
                  : Section{"cpus", "Stolen share by CPU", "CPU", "cpu", by_cpu()},
            {"preempt_reasons", "Stolen share by why the CPUs stopped", "Reason", "name",
             by_name(SIZE_MAX, list_reasons)},
            {"tasks", "Stolen share by preempted task", "Task", "comm", by_name(top_, list_tasks)},
            {"symbols", "Stolen share by preempted symbol", "Symbol", "symbol",
             by_name(top_, list_symbols)}};
    }

private:
    using Stolen = std::map<std::string, std::uint64_t>;

    static void list_reasons(const Summary& summary, Stolen& stolen) {
        for (const auto& [code, waits] : summary.total.by_preempt_reason)
            stolen[std::string(preempt_reason_name(code))] += waits.stolen();
    }

    // Ids differ from one recording to the next, so tasks are matched by name.
    static void list_tasks(const Summary& summary, Stolen& stolen) {
        for (const auto& [task, tally] : summary.tasks)
            stolen[task.label()] += tally.stolen;
    }

    static void list_symbols(const Summary& summary, Stolen& stolen) {
        for (const auto& [symbol, tally] : summary.symbols)
            stolen[symbol.label()] += tally.stolen;
    }

    std::vector<Row> totals() const {
        std::vector<Row> rows = totals_of(sides_[0], 0);
        const std::vector<Row> later = totals_of(sides_[1], 1);
        for (std::size_t i = 0; i < rows.size(); i++)
            rows[i].values[1] = later[i].values[1];
        return rows;
    }

    std::vector<Row> by_cpu() const {
        std::map<std::uint32_t, Row> found;
        for (std::size_t side = 0; side < 2; side++) {
            const Summary& summary = sides_[side];
            for (const auto& figures : summary.cores.empty() ? summary.cpus : summary.cores) {
                Row& row = found[figures.number.value_or(0)];
                row.key = row.heading = std::to_string(figures.number.value_or(0));
                row.values[side] =
                    static_cast<double>(figures.waits.stolen()) / summary.cpu_time(figures);
            }
        }
        std::vector<Row> rows;
        rows.reserve(found.size());
        for (const auto& [number, row] : found)
            rows.push_back(row);
        return rows;
    }

    // The largest changes come first.
    std::vector<Row> by_name(std::size_t top, void (*list)(const Summary&, Stolen&)) const {
        Stolen stolen[2];
        list(sides_[0], stolen[0]);
        list(sides_[1], stolen[1]);
        for (const auto& [name, ticks] : stolen[1])
            stolen[0].try_emplace(name, 0);
        std::vector<Row> rows;
        rows.reserve(stolen[0].size());
        for (const auto& [name, ticks] : stolen[0]) {
            rows.push_back({name,
                            name,
                            Unit::share,
                            {share_of(sides_[0], ticks), share_of(sides_[1], stolen[1][name])}});
        }
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const Row& row) { return std::abs(row.change().value_or(0)); });
        rows.resize(std::min(rows.size(), top));
        return rows;
    }

    const std::vector<Summary>& sides_;
    std::size_t top_;
};

std::string format_value(Unit unit, std::optional<double> value) {
    if (!value)
        return "-";
    if (unit == Unit::ns)
        return text::duration(std::llround(std::abs(*value)));
    return unit == Unit::share ? text::percent(std::abs(*value), 1, 2)
                               : fmt::format("{:.1f}", std::abs(*value));
}

std::string format_change(const Row& row) {
    const std::optional<double> change = row.change();
    const std::string size = format_value(row.unit, change);
    if (!change || size == format_value(row.unit, 0))
        return size;
    return (*change > 0 ? "+" : "-") + size;
}

bool has_loss(const Summary& summary) {
    return summary.total.wraps.times + summary.total.full_polls.times != 0 ||
           summary.diagnostics.skipped() != 0 || summary.incomplete || !summary.stops.empty();
}

// Returns the reasons for which a difference may not be the machine's.
std::vector<std::string> caveats(const perfx_dtl_diff& diff) {
    std::vector<std::string> lines;
    const std::vector<Summary>& sides = diff.summaries;
    if (sides[0].event_config != sides[1].event_config)
        lines.emplace_back("The two logged different kinds of dispatch, so they do not compare.");
    if (sides[0].has_switches != sides[1].has_switches)
        lines.emplace_back("Only one has context switches, so their tasks do not compare.");
    for (std::size_t side = 0; side < 2; side++) {
        if (has_loss(sides[side])) {
            lines.push_back(
                fmt::format("The {} one has lost entries, or may have: its shares may be too low.",
                            kSides[side]));
        }
    }
    return lines;
}

std::string describe(const std::string& name, const Summary& summary) {
    std::string line =
        fmt::format("{}, {} on {} in {}", name,
                    text::counted(summary.total.waits.dispatches, "dispatch", "dispatches"),
                    text::counted(summary.cpus.size(), "CPU", "CPUs"),
                    text::duration(summary.clock.to_ns(summary.span_ticks)));
    if (!summary.host.empty())
        line += ", on " + summary.host;
    if (const auto& wall = summary.wall_clock)
        line += ", from " + wall->date_and_time(summary.clock.time_of(summary.span.first));
    return text::printable(line) + "\n";
}

void write_values(text::JsonWriter& json, const Row& row) {
    json.member("old", row.values[0]).member("new", row.values[1]).member("change", row.change());
}

}  // namespace

std::string diff_as_text(const perfx_dtl_diff& diff, std::size_t top) {
    const Comparison comparison(diff, top);
    std::string out = "Old: " + describe(diff.names[0], diff.summaries[0]) +
                      "New: " + describe(diff.names[1], diff.summaries[1]);
    for (const std::string& line : caveats(diff))
        out += line + "\n";
    const bool tasks_compare = diff.summaries[0].has_switches == diff.summaries[1].has_switches;
    for (const Section& section : comparison.sections()) {
        if (!tasks_compare && std::string_view(section.key) == "tasks")
            continue;
        text::Table table({{section.heading, Align::left}, {"Old"}, {"New"}, {"Change"}});
        for (const Row& row : section.rows) {
            table.add_row({row.heading, format_value(row.unit, row.values[0]),
                           format_value(row.unit, row.values[1]), format_change(row)});
        }
        if (!table.empty())
            out += fmt::format("\n{}\n{}", section.title, table.render(2));
    }
    return out;
}

std::string diff_as_json(const perfx_dtl_diff& diff, std::size_t top) {
    const std::vector<Section> sections = Comparison(diff, top).sections();
    std::string out;
    text::JsonWriter json(out);
    json.begin_object();
    for (std::size_t side = 0; side < 2; side++) {
        const Summary& summary = diff.summaries[side];
        json.key(kSides[side]).begin_object().member("file", diff.names[side]);
        json.member("host", summary.host.empty() ? nullptr : summary.host.c_str())
            .member("cpus", summary.cpus.size())
            .member("span_ns", summary.clock.to_ns(summary.span_ticks))
            .member("dispatches", summary.total.waits.dispatches)
            .member("steal_ticks", summary.total.waits.stolen())
            .end();
    }
    json.key(sections[0].key).begin_object();
    for (const Row& row : sections[0].rows) {
        write_values(json.key(row.key).begin_object(), row);
        json.end();
    }
    json.end();
    for (const Section& section : std::span(sections).subspan(1)) {
        json.key(section.key).begin_array();
        for (const Row& row : section.rows) {
            json.begin_object().key(section.row_key);
            if (&section == &sections[1])
                json.literal(row.key);
            else
                json.value(row.key);
            write_values(json, row);
            json.end();
        }
        json.end();
    }
    json.key("caveats").begin_array();
    for (const std::string& line : caveats(diff))
        json.value(line);
    json.end().end();
    return out;
}

}  // namespace perfx::dtl
