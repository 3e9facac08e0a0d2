// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/analysis.hpp"

#include <fmt/format.h>

#include <set>

#include "perfx/base/text/units.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::counted;

void add_filter_notes(std::vector<std::string>& notes, const Section& section) {
    const SampleFilters& filters = section.event.filters;
    if (!filters.keep_executions()) {
        notes.push_back(fmt::format(
            "This event kept only {}, so executions, time and rates cannot be known. To get "
            "them, record with 'perf profileme record'.",
            filters.mispredict ? "mispredicted branches"
            : filters.retired  ? "instructions that trapped and retired"
                               : "instructions that trapped"));
    } else if (filters.retired) {
        notes.emplace_back(
            "This event kept only retired instructions, so those that were killed, replayed, "
            "missed the DTB or were unaligned cannot be seen; only their handlers' time can. To "
            "get them, record with 'perf profileme record'.");
    }
    if (filters.keep_executions() && !has_time(section)) {
        notes.push_back(
            fmt::format("This event's counter held {}, which is no measure of time. To "
                        "get time, record with 'perf profileme record'.",
                        counter_label(section)));
    }
    if (filters.exclude_kernel) {
        notes.emplace_back(
            "The kernel and PALcode were not sampled, nor was an instruction whose "
            "trap led there before its interrupt came. To get them, record as root "
            "and without ':u'.");
    } else if (filters.exclude_user) {
        notes.emplace_back("User code was not sampled.");
    }
}

void add_code_note(std::vector<std::string>& notes, const std::vector<Row>& rows) {
    std::set<std::string> images;
    bool kernel = false;
    for (const Row& row : rows) {
        const bool lacks_code = row.site ? !row.site->instruction : row.lacks_code;
        if (lacks_code && row.function->mode != Mode::pal && !row.function->image.empty()) {
            images.insert(image_name(*row.function));
            kernel |= row.function->mode == Mode::kernel;
        }
    }
    if (!images.empty()) {
        notes.push_back(fmt::format(
            "The code of {} was not found, so its branches, jumps and memory accesses cannot be "
            "told apart, and their rates are left out. See {} in 'man perf-profileme'.",
            fmt::join(images, ", "),
            kernel && images.size() == 1 ? "--vmlinux" : "ANOTHER MACHINE"));
    }
}

void add_calls(SectionAnalysis& part, const RecordingInfo& recording) {
    bool lacks_callers = false;
    for (auto* list : {&part.findings.narrow, &part.findings.wide}) {
        for (Finding& finding : *list) {
            lacks_callers |= finding.site && wants_callers(*finding.site->function) &&
                             !part.section->event.has_call_chains;
            if (!recording.find_inlined_calls)
                continue;
            if (finding.scope == Scope::instruction || finding.scope == Scope::loop)
                finding.inlined_at = recording.find_inlined_calls(*finding.site);
            for (Caller& caller : finding.callers.largest)
                caller.inlined_at = recording.find_inlined_calls(*caller.site);
        }
    }
    if (lacks_callers)
        part.notes.emplace_back("To see which lines call a library's findings, record with -g.");
}

// Returns whether there are any.
bool add_rows(SectionAnalysis& part, const RecordingInfo& recording, const ReportOptions& options) {
    const Section& section = *part.section;
    part.rows = rows_by(options.grouping, section, options.symbols, recording.find_source);
    part.row_count = part.rows.size();
    options.order.sort(part.rows, section, part.whole);
    if (options.top && options.top < part.rows.size()) {
        part.rows.resize(options.top);
        part.rows.shrink_to_fit();
    }
    if (options.grouping == Grouping::thread)
        add_code_note(part.notes, function_rows(section, options.symbols));
    else
        add_code_note(part.notes, part.rows);
    for (const std::string& key : options.order.unknown_in(section))
        part.notes.push_back("This event has no figure '" + key + "' to sort by.");
    return !part.rows.empty();
}

bool add_data(SectionAnalysis& part, const Profile& profile, const ReportOptions& options) {
    const auto& keys = options.order.keys();
    part.data = data_report(*part.section, DataRegions(profile), options.symbols,
                            keys.empty() ? "time" : keys[0], options.top);
    const auto unmapped = [](const DataRow& row) { return row.region.kind == DataKind::unmapped; };
    if (!part.data->regions.empty() && unmapped(part.data->regions[0])) {
        part.notes.emplace_back(
            "The recording does not say what is mapped at most of these addresses. To name the "
            "heap, stacks and variables, record with -d.");
    }
    return part.data->all.samples > 0;
}

}  // namespace

std::vector<std::string> recording_notes(const Profile& profile, const RecordingInfo& facts) {
    std::vector<std::string> notes;
    if (const auto count = profile.unusual_records().unreadable) {
        notes.push_back(fmt::format("Skipped {} whose raw record is short or has no version.",
                                    counted(count, "sample", "samples")));
    }
    if (const auto count = profile.unusual_records().newer) {
        notes.push_back(
            fmt::format("Read {} of a version newer than {}, ignoring the added fields.",
                        counted(count, "record", "records"), ALPHA_PROFILEME_SAMPLE_VERSION));
    }
    if (facts.lost) {
        notes.push_back(
            fmt::format("The kernel lost {}, so execution counts are too low. Record "
                        "with a larger buffer (-m) or a lower rate (-F).",
                        counted(facts.lost, "record", "records")));
    }
    if (!facts.throttling.empty())
        notes.push_back(facts.throttling + " Execution counts here lack any such samples.");
    if (facts.shared_counters) {
        notes.emplace_back(
            "Several events took turns on the counters, so each one's execution "
            "counts cover only its own turns.");
    }
    if (!facts.can_find_source) {
        notes.emplace_back(
            "Source lines need addr2line. Install binutils, or report on a machine "
            "that has it.");
    }
    return notes;
}

std::string_view counter_label(const Section& section) {
    constexpr std::string_view kLabels[] = {"cycles in the window", "retire delay",
                                            "Bcache misses in the window",
                                            "replay traps in the window"};
    return kLabels[section.input];
}

Analysis analyse(const Profile& profile, const RecordingInfo& recording,
                 const ReportOptions& options) {
    Analysis analysis{&profile,
                      options.grouping,
                      !options.symbols.text().empty(),
                      recording_notes(profile, recording),
                      {}};
    for (const Section* section : profile.sections()) {
        SectionAnalysis part;
        part.section = section;
        part.whole = sum_of(*section);
        add_filter_notes(part.notes, *section);
        if (!(options.data ? add_data(part, profile, options) : add_rows(part, recording, options)))
            continue;
        part.causes = time_by_cause(*section, profile);
        part.findings = findings_of(*section, profile, options.symbols);
        add_calls(part, recording);
        analysis.sections.push_back(std::move(part));
    }
    return analysis;
}

}  // namespace perfx::profileme
