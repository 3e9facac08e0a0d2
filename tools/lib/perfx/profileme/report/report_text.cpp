// SPDX-License-Identifier: GPL-2.0
// Lays out the report as text.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/report/data_layout.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::Align;
using text::counted;

// The commonest first.
std::string traps_cell(const Tally& tally) {
    auto traps = tally.traps;
    std::stable_sort(traps.begin(), traps.end(), [](const auto& a, const auto& b) {
        return a.count.samples > b.count.samples;
    });
    std::string list;
    for (const TrapTally& trap : traps) {
        list += fmt::format("{}{}={}", list.empty() ? "" : " ", trap_key(trap.kind),
                            trap.count.samples);
    }
    return list;
}

// The source line with its runs of white space shortened. Empty if the file cannot be read.
std::string source_text(const SourceLine& line) {
    constexpr std::size_t kLongest = 200;
    std::error_code error;
    if (!std::filesystem::is_regular_file(line.path, error))
        return "";
    std::ifstream file(line.path);
    for (unsigned number = 1; number < line.number && file; number++)
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    std::string words;
    char c = 0;
    for (bool space = false; words.size() < kLongest && file.get(c) && c != '\n';) {
        const bool is_space = c == ' ' || c == '\t' || c == '\r';
        if (!is_space)
            words.append(space && !words.empty() ? " " : "").push_back(c);
        space = is_space;
    }
    return words;
}

std::vector<text::Column> name_columns(Grouping grouping) {
    switch (grouping) {
        case Grouping::instruction:
            return {{"Address"},
                    {"Location", Align::left},
                    {"Instruction", Align::left},
                    {"Source", Align::left}};
        case Grouping::line:
            return {{"Source", Align::left}, {"Image", Align::left}};
        case Grouping::library:
            return {{"Image", Align::left}};
        case Grouping::thread:
            return {{"PID"}, {"TID"}, {"Command", Align::left}};
        default:
            return {{"Function", Align::left}, {"Image", Align::left}};
    }
}

std::vector<std::string> name_cells(const Row& row, const Analysis& analysis,
                                    const SourceFinder& find_source) {
    if (row.site) {
        const auto source = find_source(*row.site);
        return {fmt::format("{:x}", row.site->address), location(*row.site),
                row.site->instruction ? assembly(*row.site, *analysis.profile) : "-",
                source ? file_and_line(*source) : "-"};
    }
    if (!row.group)
        return {function_name(*row.function), image_name(*row.function)};
    if (const auto& thread = row.group->thread)
        return {std::to_string(thread->pid), std::to_string(thread->tid), row.group->name};
    if (analysis.grouping == Grouping::line)
        return {row.group->name, image_name(*row.function)};
    return {row.group->name};
}

std::string table(const Analysis& analysis, const SectionAnalysis& part,
                  const SourceFinder& find_source) {
    const auto metrics = metrics_of(*part.section);
    std::vector<text::Column> columns{{"Samples"}};
    for (const Metric* metric : metrics)
        columns.push_back({std::string(metric->heading)});
    std::ranges::move(name_columns(analysis.grouping), std::back_inserter(columns));
    columns.push_back({"Traps", Align::left});

    text::Table rows(columns);
    for (const Row& row : part.rows) {
        std::vector<std::string> cells{std::to_string(row.tally.fetched.samples)};
        for (const Metric* metric : metrics)
            cells.push_back(cell(metric->of(row, part.whole), metric->unit));
        std::ranges::move(name_cells(row, analysis, find_source), std::back_inserter(cells));
        cells.push_back(traps_cell(row.tally));
        rows.add_row(std::move(cells));
    }
    return rows.render();
}

std::string heading(const SectionAnalysis& part) {
    std::string line = fmt::format(
        "# {} of {}; counter: {}", counted(part.whole.fetched.samples, "sample", "samples"),
        text::printable(part.section->event.name), counter_label(*part.section));
    if (part.section->event.filters.keep_executions()) {
        line += "\n# About " + short_count(part.whole.executed.total) + " instructions executed";
        line += mode_suffix(part.section->event.filters);
    }
    if (has_time(*part.section))
        line += ", in " + short_count(part.whole.counter.total) + " cycles of retire delay";
    return line + "\n\n";
}

std::string footer(const Analysis& analysis, const SectionAnalysis& part) {
    std::string lines = "\n";
    if (part.rows.size() < part.row_count) {
        const std::string_view noun = grouping_key(analysis.grouping);
        lines +=
            fmt::format("The first {} of {} {}; --top 0 shows all. ", part.rows.size(),
                        part.row_count, noun == "library" ? "libraries" : std::string(noun) + "s");
    }
    return lines.append(kAboutMarks);
}

std::string notes(const std::vector<std::string>& all) {
    std::string lines;
    for (const std::string& note : all)
        lines += wrapped("Note: ", note);
    return lines;
}

// What the findings' shares are of.
std::string whole_of(const Section& section) {
    return (has_time(section) ? "the time" : "the traps") + mode_suffix(section.event.filters);
}

std::string share_text(double share) { return text::percent(share, 1, share < 0.001 ? 2 : 1); }

std::string causes_table(const SectionAnalysis& part) {
    auto causes = part.causes;
    std::erase_if(causes, [](const TimeByCause& cause) { return cause.cycles.total <= 0; });
    std::ranges::stable_sort(causes, std::greater(),
                             [](const TimeByCause& cause) { return cause.cycles.total; });
    text::Table rows({{"Time"}, {"Between"}, {"Cycles"}, {"Cause", Align::left}});
    for (const TimeByCause& cause : causes) {
        const double samples = cause.cycles.effective_samples();
        const bool lacks_handler = part.section->event.filters.exclude_kernel &&
                                   (cause.key == "dtb-miss" || cause.key == "unaligned");
        rows.add_row({cell(Figure(cause.share.value, {}, samples), Unit::fraction),
                      share_text(cause.share.low) + " and " + share_text(cause.share.high),
                      cell(count_of(cause.cycles), Unit::count),
                      std::string(cause.name) + (lacks_handler ? ", without their handler" : "")});
    }
    return rows.empty() ? "" : rows.render() + "\n";
}

std::string line_text(std::string_view prefix, const SourceLine& line) {
    const std::string code = source_text(line);
    return fmt::format("{}{}\n", prefix,
                       text::printable(file_and_line(line) + (code.empty() ? "" : ": " + code)));
}

// The innermost calls, and the outermost.
std::string inlining_text(std::string_view indent, const std::vector<SourceLine>& calls) {
    constexpr std::size_t kInnermost = 2;
    std::string lines;
    for (std::size_t i = 0; i < calls.size(); i++)
        if (i < kInnermost || i + 1 == calls.size())
            lines += line_text(fmt::format("{}inlined at ", indent), calls[i]);
    return lines;
}

std::string callers_text(const Callers& callers, const SourceFinder& find_source) {
    std::string lines;
    for (const Caller& caller : callers.largest) {
        lines +=
            fmt::format("   Called from {}, for {} of it ({} to {}){}\n",
                        text::printable(location(*caller.site)), short_percent(caller.part.value),
                        short_percent(caller.part.low), short_percent(caller.part.high),
                        find_source(*caller.site) ? ":" : ".");
        if (const auto source = find_source(*caller.site))
            lines += line_text("     ", *source) + inlining_text("     ", caller.inlined_at);
    }
    if (callers.known && callers.largest.empty())
        lines += "   The samples show no one caller.\n";
    if (10 * callers.known < 9 * callers.samples) {
        lines += fmt::format("   The caller is known in {} of its {}.\n", callers.known,
                             counted(callers.samples, "sample", "samples"));
    }
    return lines;
}

std::string finding_text(std::size_t number, const Finding& finding, const Section& section,
                         const Profile& profile, const SourceFinder& find_source) {
    std::string title = subject_of(finding);
    if (finding.scope == Scope::instruction && finding.site->instruction)
        title += "  " + assembly(*finding.site, profile);
    std::string lines =
        fmt::format("\n{}. {}{} of {}: {}\n", number, is_proven(finding.share) ? "" : "At least ",
                    share_text(finding.claim()), whole_of(section), text::printable(title));
    // A function's finding shows no instruction, since its first sampled one is arbitrary.
    const bool has_line = finding.scope == Scope::instruction || finding.scope == Scope::loop;
    if (const auto source = has_line ? find_source(*finding.site) : std::nullopt)
        lines += line_text("   ", *source) + inlining_text("   ", finding.inlined_at);
    lines +=
        fmt::format("   Between {} and {}, from {}.\n", share_text(finding.share.low),
                    share_text(finding.share.high), counted(finding.samples, "sample", "samples"));
    for (const Cause& cause : finding.causes)
        lines += wrapped("   ", cause.explanation) + data_sentence(cause.data);
    return lines + (finding.causes.empty() ? "   The samples show no one cause.\n" : "") +
           callers_text(finding.callers, find_source);
}

std::string findings(const Analysis& analysis, const SectionAnalysis& part,
                     const SourceFinder& find_source) {
    std::string lines;
    std::size_t number = 0;
    const auto list = [&](std::string_view title, const std::vector<Finding>& all) {
        lines += all.empty() ? "" : fmt::format("\n{}\n", title);
        for (const Finding& finding : all)
            lines += finding_text(++number, finding, *part.section, *analysis.profile, find_source);
    };
    for (const std::string& remark : part.findings.remarks)
        lines += "\n" + wrapped("", remark);
    list(has_time(*part.section) ? "What costs most, with the time that it makes others wait:"
                                 : "What traps most:",
         part.findings.narrow);
    list(part.findings.narrow.empty() ? "By loop, function or handler:"
                                      : "By loop, function or handler, with any of the above:",
         part.findings.wide);
    for (const Suggestion& suggestion : part.findings.suggestions)
        lines += "\n" + wrapped("", suggestion.text);
    return lines;
}

}  // namespace

std::string report_text(const Analysis& analysis, const SourceFinder& find_source) {
    std::string out = notes(analysis.notes);
    for (const SectionAnalysis& part : analysis.sections) {
        out += (out.empty() ? "" : "\n") + heading(part);
        out += analysis.filtered ? "" : causes_table(part);
        out += part.data ? data_text(*part.data, *part.section)
                         : table(analysis, part, find_source) + footer(analysis, part);
        out += notes(part.notes) + findings(analysis, part, find_source);
    }
    return out;
}

}  // namespace perfx::profileme
