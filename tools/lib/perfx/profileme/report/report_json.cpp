// SPDX-License-Identifier: GPL-2.0
// Lays out the report as JSON. perf-profileme(1) describes the format.
#include "perfx/base/text/json.hpp"
#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/report/data_layout.hpp"
#include "perfx/profileme/report/json_members.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::JsonWriter;

void write_source(JsonWriter& json, const std::optional<SourceLine>& source) {
    if (source)
        json.begin_object().member("file", source->path).member("line", source->number).end();
    else
        json.null();
}

void write_inlined_calls(JsonWriter& json, const std::vector<SourceLine>& calls) {
    json.key("inlined_at").begin_array();
    for (const SourceLine& call : calls)
        write_source(json, call);
    json.end();
}

void write_group(JsonWriter& json, const Row& row, Grouping grouping) {
    const Group& group = *row.group;
    if (group.thread) {
        json.member("pid", group.thread->pid)
            .member("tid", group.thread->tid)
            .member("command", group.name);
        return;
    }
    // Code without a source line is summed by function.
    const bool is_function = grouping == Grouping::line && !group.source;
    write_function(json, {group.mode, group.image, is_function ? row.function->name : ""});
    if (grouping == Grouping::line)
        write_source(json.key("source"), group.source);
}

void write_site(JsonWriter& json, const Site& site, const Profile& profile,
                const SourceFinder& find_source) {
    write_function(json, *site.function);
    json.member("address", address_text(site.address))
        .member("location", location(site))
        .member("instruction", unless_empty(assembly(site, profile)));
    write_source(json.key("source"), find_source(site));
}

void write_figures(JsonWriter& json, const Row& row, const SectionAnalysis& part) {
    json.member("samples", row.tally.fetched.samples);
    for (const Metric* metric : metrics_of(*part.section))
        write_figure(json, metric->key, metric->of(row, part.whole));
    json.key("traps").begin_object();
    for (const TrapTally& trap : row.tally.traps) {
        json.key(trap_key(trap.kind))
            .begin_object()
            .member("samples", trap.count.samples)
            .member("estimate", trap.count.total)
            .end();
    }
    json.end();
}

void write_causes(JsonWriter& json, const std::vector<TimeByCause>& causes) {
    json.key("time_by_cause").begin_array();
    for (const TimeByCause& cause : causes) {
        json.begin_object().member("cause", cause.key);
        write_count(json, "cycles", cause.cycles);
        write_count(json, "traps", cause.traps);
        write_interval(json, "share", cause.share);
        json.end();
    }
    json.end();
}

void write_callers(JsonWriter& json, const Callers& callers, const Profile& profile,
                   const SourceFinder& find_source) {
    json.member("samples_with_caller", callers.known).key("callers").begin_array();
    for (const Caller& caller : callers.largest) {
        write_site(json.begin_object(), *caller.site, profile, find_source);
        write_inlined_calls(json, caller.inlined_at);
        write_interval(json.member("samples", caller.samples), "part", caller.part);
        json.end();
    }
    json.end();
}

void write_finding(JsonWriter& json, const Finding& finding, const Section& section,
                   const Profile& profile, const SourceFinder& find_source) {
    constexpr const char* kScopes[] = {"instruction", "loop", "function", "handler"};
    json.begin_object();
    if (finding.site) {
        write_site(json, *finding.site, profile, find_source);
        json.member("last_address", address_text(finding.last->address));
    }
    json.member("scope", kScopes[static_cast<int>(finding.scope)])
        .member("time", has_time(section) ? std::optional(finding.claim()) : std::nullopt)
        .member("few", !is_proven(finding.share))
        .member("samples", finding.samples);
    write_interval(json, "share", finding.share);
    write_inlined_calls(json, finding.inlined_at);
    write_callers(json, finding.callers, profile, find_source);
    json.key("causes").begin_array();
    for (const Cause& cause : finding.causes) {
        json.begin_object()
            .member("cause", cause.key)
            .member("text", cause.explanation)
            .member("samples", cause.samples);
        write_interval(json, "part", cause.part);
        write_data_uses(json, cause.data);
        json.end();
    }
    json.end().end();
}

void write_findings(JsonWriter& json, const SectionAnalysis& part, const Profile& profile,
                    const SourceFinder& find_source) {
    const Findings& findings = part.findings;
    for (const auto& [key, list] :
         {std::pair("findings", &findings.narrow), {"wider_findings", &findings.wide}}) {
        json.key(key).begin_array();
        for (const Finding& finding : *list)
            write_finding(json, finding, *part.section, profile, find_source);
        json.end();
    }
    json.member("flat", findings.flat).member("samples_needed", findings.samples_needed);
    write_strings(json, "remarks", findings.remarks);
    json.key("suggestions").begin_array();
    for (const Suggestion& suggestion : findings.suggestions) {
        json.begin_object()
            .member("suggestion", suggestion.key)
            .member("image", suggestion.image)
            .member("text", suggestion.text)
            .end();
    }
    json.end();
}

std::vector<std::string> names_of(const SampleFilters& filters) {
    std::vector<std::string> names;
    for (const auto& [is_set, name] : {std::pair(filters.retired, "retired"),
                                       {filters.mispredict, "mispredict"},
                                       {filters.trapped, "trapped"},
                                       {filters.exclude_user, "exclude_user"},
                                       {filters.exclude_kernel, "exclude_kernel"}}) {
        if (is_set)
            names.emplace_back(name);
    }
    return names;
}

}  // namespace

std::string report_json(const Analysis& analysis, const SourceFinder& find_source) {
    constexpr std::size_t kIndentedLevels = 4;
    std::string out;
    JsonWriter json(out, kIndentedLevels);
    json.begin_object()
        .member("version", kFormatVersion)
        .member("group_by", grouping_key(analysis.grouping));
    write_strings(json, "notes", analysis.notes);
    json.key("sections").begin_array();
    for (const SectionAnalysis& part : analysis.sections) {
        json.begin_object()
            .member("event", part.section->event.name)
            .member("counter", counter_label(*part.section))
            .member("samples", part.whole.fetched.samples)
            .member("row_count", part.row_count);
        write_strings(json, "filters", names_of(part.section->event.filters));
        write_strings(json, "notes", part.notes);
        write_causes(json, part.causes);
        if (part.data)
            write_data(json, *part.data, *part.section);
        json.key("rows").begin_array();
        for (const Row& row : part.rows) {
            if (row.site)
                write_site(json.begin_object(), *row.site, *analysis.profile, find_source);
            else if (row.group)
                write_group(json.begin_object(), row, analysis.grouping);
            else
                write_function(json.begin_object(), *row.function);
            write_figures(json, row, part);
            json.end();
        }
        write_findings(json.end(), part, *analysis.profile, find_source);
        json.end();
    }
    json.end().end();
    return out;
}

}  // namespace perfx::profileme
