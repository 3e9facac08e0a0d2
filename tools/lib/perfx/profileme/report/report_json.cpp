// SPDX-License-Identifier: GPL-2.0
// Lays out the report as JSON. perf-profileme(1) describes the format.
#include <fmt/format.h>

#include "perfx/base/text/json.hpp"
#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::JsonWriter;

constexpr int kFormatVersion = 1;

std::optional<std::string> unless_empty(std::string text) {
    return text.empty() ? std::nullopt : std::optional(std::move(text));
}

void write_strings(JsonWriter& json, std::string_view key, const std::vector<std::string>& all) {
    json.key(key).begin_array();
    for (const std::string& one : all)
        json.value(one);
    json.end();
}

void write_function(JsonWriter& json, const Function& function) {
    constexpr const char* kModes[] = {"user", "kernel", "pal"};
    json.member("function", unless_empty(function.name))
        .member("image", unless_empty(function.image))
        .member("mode", kModes[static_cast<int>(function.mode)]);
}

// An address is a string, since many readers keep only 53 bits of a number.
void write_site(JsonWriter& json, const Site& site, const Profile& profile,
                const SourceFinder& find_source) {
    write_function(json, *site.function);
    json.member("address", fmt::format("{:#x}", site.address))
        .member("location", location(site))
        .member("instruction", unless_empty(assembly(site, profile)))
        .key("source");
    if (const auto source = find_source(site))
        json.begin_object().member("file", source->path).member("line", source->number).end();
    else
        json.null();
}

void write_figures(JsonWriter& json, const Row& row, const SectionAnalysis& part) {
    json.member("samples", row.tally.fetched.samples);
    for (const Metric* metric : metrics_of(*part.section)) {
        json.key(metric->key);
        if (const auto figure = metric->of(row, part.whole)) {
            json.begin_object()
                .member("value", figure->value)
                .member("error", figure->error)
                .member("few", figure->few)
                .member("unknown", figure->unknown)
                .end();
        } else {
            json.null();
        }
    }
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

void write_interval(JsonWriter& json, std::string_view key, const std::optional<Interval>& share) {
    json.key(key);
    if (share) {
        json.begin_object()
            .member("value", share->value)
            .member("low", share->low)
            .member("high", share->high)
            .end();
    } else {
        json.null();
    }
}

void write_finding(JsonWriter& json, const Finding& finding, const Section& section,
                   const Profile& profile, const SourceFinder& find_source) {
    constexpr const char* kScopes[] = {"instruction", "loop", "function", "handler"};
    json.begin_object();
    if (finding.site) {
        write_site(json, *finding.site, profile, find_source);
        json.member("last_address", fmt::format("{:#x}", finding.last->address));
    }
    json.member("scope", kScopes[static_cast<int>(finding.scope)])
        .member("time", has_time(section) ? std::optional(finding.claim()) : std::nullopt)
        .member("few", !is_proven(finding.share))
        .member("samples", finding.samples);
    write_interval(json, "share", finding.share);
    json.key("causes").begin_array();
    for (const Cause& cause : finding.causes) {
        json.begin_object()
            .member("cause", cause.key)
            .member("text", cause.explanation)
            .member("samples", cause.samples);
        write_interval(json, "part", cause.part);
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
    json.begin_object().member("version", kFormatVersion);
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
        json.key("rows").begin_array();
        for (const Row& row : part.rows) {
            if (row.site)
                write_site(json.begin_object(), *row.site, *analysis.profile, find_source);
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
