// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/report/diff_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/report/json_members.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::Align;
using text::JsonWriter;

// "-7.5%" for 0.925; from ten times on, "12 times".
std::string relative(double ratio) {
    if (ratio >= 10)
        return short_count(ratio) + " times";
    // Only what has gone altogether is -100%.
    if (ratio > 0 && ratio < 0.01)
        return "-" + text::percent(1 - std::max(ratio, 0.001), 1);
    return (ratio < 1 ? "-" : "+") + short_percent(std::abs(ratio - 1));
}

std::string limits(const Change& change) {
    // A limit this far off comes from a handful of samples, and tells nothing.
    if (std::isinf(change.high) || (change.is_noise() && change.high >= 100))
        return change.low > 0.01 ? relative(change.low) + " or more" : "-";
    return relative(change.low) + " to " + relative(change.high);
}

std::string estimate(const Change& change) {
    return change.before.total > 0 ? relative(change.after.total / change.before.total) : "new";
}

std::string sentence(std::string_view what, const Change& change) {
    const std::string amounts =
        fmt::format("{}: {} before, {} now", what, short_count(change.before.total),
                    short_count(change.after.total));
    if (change.is_noise())
        return fmt::format("{}: no difference beyond noise ({}).\n", amounts, limits(change));
    return fmt::format("{}: {} ({}).\n", amounts, estimate(change), limits(change));
}

void add_cells(std::vector<std::string>& cells, const std::optional<Change>& change) {
    if (!change || change->before.total + change->after.total <= 0) {
        cells.insert(cells.end(), 4, "-");
        return;
    }
    cells.insert(cells.end(), {short_count(change->before.total), short_count(change->after.total),
                               change->is_noise() ? "noise" : estimate(*change), limits(*change)});
}

std::string table(const std::vector<ComparedRow>& rows, const std::string& count,
                  const std::vector<text::Column>& names) {
    std::vector<text::Column> columns{{"Old cycles"},   {"New cycles"},   {"Change"}, {"Interval"},
                                      {"Old " + count}, {"New " + count}, {"Change"}, {"Interval"}};
    columns.insert(columns.end(), names.begin(), names.end());
    text::Table lines(columns);
    for (const ComparedRow& row : rows) {
        if (!row.function && row.cycles.before.total + row.cycles.after.total <= 0)
            continue;
        std::vector<std::string> cells;
        add_cells(cells, row.cycles);
        add_cells(cells, row.count);
        cells.push_back(row.name);
        if (row.function)
            cells.push_back(image_name(*row.function));
        lines.add_row(std::move(cells));
    }
    return lines.empty() ? "" : "\n" + lines.render();
}

std::string heading(std::string_view which, const DiffSide& side) {
    return fmt::format("# {}: {}, {} of {}\n", which, text::printable(side.path),
                       text::counted(sum_of(side.section).fetched.samples, "sample", "samples"),
                       text::printable(side.section.event.name));
}

void write_change(JsonWriter& json, std::string_view key, const std::optional<Change>& change) {
    json.key(key);
    if (!change) {
        json.null();
        return;
    }
    write_count(json.begin_object(), "old", change->before);
    write_count(json, "new", change->after);
    write_interval(
        json, "ratio",
        Interval{change->before.total > 0 ? change->after.total / change->before.total : NAN,
                 change->low, change->high});
    json.member("noise", change->is_noise()).end();
}

}  // namespace

std::string diff_text(const Comparison& comparison, const DiffSide& before, const DiffSide& after) {
    const std::string mode = mode_suffix(after.section.event.filters);
    std::string out = heading("Old", before) + heading("New", after) + "\n";
    std::string notes;
    for (const DiffSide* side : {&before, &after})
        for (const std::string& note : side->notes)
            notes += wrapped("Note: ", side->path + ": " + note);
    if (!notes.empty())
        out += notes + "The intervals do not allow for missing samples.\n\n";
    out += sentence("Cycles" + mode, comparison.whole.cycles) +
           sentence("Executions" + mode, comparison.whole.count.value_or(Change()));
    if (!comparison.differs)
        out += "No difference: every change is within the noise of sampling.\n";
    out += table(comparison.causes, "traps", {{"Cause", Align::left}});
    out +=
        table(comparison.functions, "execs", {{"Function", Align::left}, {"Image", Align::left}});
    out += "\n";
    if (comparison.functions.size() < comparison.function_count) {
        out += fmt::format("The first {} of {} functions; --top 0 shows all. ",
                           comparison.functions.size(), comparison.function_count);
    }
    return out + fmt::format("With {} confidence, all intervals hold at once.\n",
                             short_percent(1 - kRiskOfComparison));
}

std::string diff_json(const Comparison& comparison, const DiffSide& before, const DiffSide& after) {
    std::string out;
    JsonWriter json(out);
    json.begin_object().member("version", kFormatVersion);
    for (const DiffSide* side : {&before, &after}) {
        json.key(side == &before ? "old" : "new")
            .begin_object()
            .member("path", side->path)
            .member("event", side->section.event.name)
            .member("samples", sum_of(side->section).fetched.samples);
        write_strings(json, "notes", side->notes);
        json.end();
    }
    json.member("differs", comparison.differs);
    write_change(json, "cycles", comparison.whole.cycles);
    write_change(json, "executions", comparison.whole.count);
    json.key("causes").begin_array();
    for (const ComparedRow& row : comparison.causes) {
        write_change(json.begin_object().member("cause", row.key), "cycles", row.cycles);
        write_change(json, "traps", row.count);
        json.end();
    }
    json.end().member("function_count", comparison.function_count).key("functions").begin_array();
    for (const ComparedRow& row : comparison.functions) {
        write_function(json.begin_object(), *row.function);
        write_change(json, "cycles", row.cycles);
        write_change(json, "executions", row.count);
        json.end();
    }
    json.end().end();
    return out;
}

}  // namespace perfx::profileme
