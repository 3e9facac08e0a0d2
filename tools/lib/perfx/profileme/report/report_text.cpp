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
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::Align;
using text::counted;

constexpr std::string_view kFewMark = "~", kUnknownMark = "?";

std::string cell(const std::optional<Figure>& figure, Unit unit) {
    if (!figure)
        return "-";
    if (figure->unknown)
        return std::string(kUnknownMark);
    const std::string mark(figure->few ? kFewMark : "");
    switch (unit) {
        case Unit::count:
            return mark + short_count(figure->value);
        case Unit::fraction:
            return mark + text::percent(figure->value, 1);
        default:
            return fmt::format("{}{:.2f}", mark, figure->value);
    }
}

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

std::string file_and_line(const SourceLine& line) {
    return fmt::format("{}:{}", line.path.substr(line.path.rfind('/') + 1), line.number);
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

std::string table(const Analysis& analysis, const SectionAnalysis& part,
                  const SourceFinder& find_source) {
    const auto metrics = metrics_of(*part.section);
    std::vector<text::Column> columns{{"Samples"}};
    for (const Metric* metric : metrics)
        columns.push_back({std::string(metric->heading)});
    if (analysis.by_instruction) {
        columns.insert(columns.end(), {{"Address"},
                                       {"Location", Align::left},
                                       {"Instruction", Align::left},
                                       {"Source", Align::left}});
    } else {
        columns.insert(columns.end(), {{"Function", Align::left}, {"Image", Align::left}});
    }
    columns.push_back({"Traps", Align::left});

    text::Table rows(columns);
    for (const Row& row : part.rows) {
        std::vector<std::string> cells{std::to_string(row.tally.fetched.samples)};
        for (const Metric* metric : metrics)
            cells.push_back(cell(metric->of(row, part.whole), metric->unit));
        if (row.site) {
            const auto source = find_source(*row.site);
            cells.insert(cells.end(),
                         {fmt::format("{:x}", row.site->address), location(*row.site),
                          row.site->instruction ? assembly(*row.site, *analysis.profile) : "-",
                          source ? file_and_line(*source) : "-"});
        } else {
            cells.insert(cells.end(), {function_name(*row.function), image_name(*row.function)});
        }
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
        line += part.section->event.filters.exclude_kernel ? " in user mode" : "";
    }
    if (has_time(*part.section))
        line += ", in " + short_count(part.whole.counter.total) + " cycles of retire delay";
    return line + "\n\n";
}

std::string footer(const Analysis& analysis, const SectionAnalysis& part) {
    std::string lines = "\n";
    if (part.rows.size() < part.row_count) {
        lines +=
            fmt::format("The first {} of {} {}; --top 0 shows all. ", part.rows.size(),
                        part.row_count, analysis.by_instruction ? "instructions" : "functions");
    }
    return lines + fmt::format("{} marks a figure from few samples, {} one from too few.\n",
                               kFewMark, kUnknownMark);
}

std::string notes(const std::vector<std::string>& all) {
    std::string lines;
    for (const std::string& note : all)
        lines += wrapped("Note: ", note);
    return lines;
}

// What the findings' shares are of.
std::string whole_of(const Section& section) {
    const SampleFilters& filters = section.event.filters;
    return std::string(has_time(section) ? "the time" : "the traps") +
           (filters.exclude_kernel ? " in user mode"
            : filters.exclude_user ? " in the kernel"
                                   : "");
}

std::string share_text(double share) { return text::percent(share, 1, share < 0.001 ? 2 : 1); }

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
    if (const auto source = has_line ? find_source(*finding.site) : std::nullopt) {
        const std::string code = source_text(*source);
        lines += "   " +
                 text::printable(file_and_line(*source) + (code.empty() ? "" : ": " + code)) + "\n";
    }
    lines +=
        fmt::format("   Between {} and {}, from {}.\n", share_text(finding.share.low),
                    share_text(finding.share.high), counted(finding.samples, "sample", "samples"));
    for (const Cause& cause : finding.causes)
        lines += wrapped("   ", cause.explanation);
    return lines + (finding.causes.empty() ? "   The samples show no one cause.\n" : "");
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
    return lines;
}

}  // namespace

std::string report_text(const Analysis& analysis, const SourceFinder& find_source) {
    std::string out = notes(analysis.notes);
    for (const SectionAnalysis& part : analysis.sections) {
        out += (out.empty() ? "" : "\n") + heading(part);
        out += table(analysis, part, find_source);
        out += footer(analysis, part) + notes(part.notes) + findings(analysis, part, find_source);
    }
    return out;
}

}  // namespace perfx::profileme
