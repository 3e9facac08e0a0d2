// SPDX-License-Identifier: GPL-2.0
// A report's contents, before they are laid out as text or JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "perfx/profileme/analysis/breakdown.hpp"
#include "perfx/profileme/analysis/findings.hpp"
#include "perfx/profileme/analysis/groups.hpp"

namespace perfx::profileme {

struct ReportOptions {
    Grouping grouping = Grouping::function;
    // Whether to show data in place of code.
    bool data = false;
    SymbolFilter symbols;
    SortOrder order;
    // 0 for all rows.
    std::size_t top = 0;
};

// What the recording says besides its samples.
struct RecordingInfo {
    std::uint64_t lost = 0;
    // What throttling has cost, or empty.
    std::string throttling{};
    // Whether other events were multiplexed on the counters.
    bool shared_counters = false;
    bool can_find_source = true;
    // Either may be empty. The second gives the calls of inlined code, innermost first.
    SourceFinder find_source{};
    std::function<std::vector<SourceLine>(const Site& site)> find_inlined_calls{};
};

struct SectionAnalysis {
    const Section* section = nullptr;
    Tally whole;
    // The number of rows before `top` was applied.
    std::size_t row_count = 0;
    std::vector<Row> rows;
    std::vector<TimeByCause> causes;
    // With ReportOptions::data, in place of the rows.
    std::optional<DataReport> data;
    // What the section cannot show, and how to get it.
    std::vector<std::string> notes;
    Findings findings;
};

struct Analysis {
    const Profile* profile = nullptr;
    Grouping grouping = Grouping::function;
    // Whether only some functions are shown.
    bool filtered = false;
    std::vector<std::string> notes;
    // Sections without a row are left out.
    std::vector<SectionAnalysis> sections;
};

Analysis analyse(const Profile& profile, const RecordingInfo& recording,
                 const ReportOptions& options);

// What makes a recording's counts too low, or its report incomplete.
std::vector<std::string> recording_notes(const Profile& profile, const RecordingInfo& facts);

// Names what PCTR1 counted, as the heading of a section shows it.
std::string_view counter_label(const Section& section);

std::string report_text(const Analysis& analysis, const SourceFinder& find_source);
std::string report_json(const Analysis& analysis, const SourceFinder& find_source);

}  // namespace perfx::profileme
