// SPDX-License-Identifier: GPL-2.0
// A report's contents, before they are laid out as text or JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "perfx/profileme/analysis/findings.hpp"

namespace perfx::profileme {

struct ReportOptions {
    bool by_instruction = false;
    SymbolFilter symbols;
    SortOrder order;
    // 0 for all rows.
    std::size_t top = 0;
};

struct SourceLine {
    std::string path;
    unsigned number = 0;
};

using SourceFinder = std::function<std::optional<SourceLine>(const Site& site)>;

// What the recording says besides its samples.
struct RecordingInfo {
    std::uint64_t lost = 0;
    // What throttling has cost, or empty.
    std::string throttling{};
    // Whether other events were multiplexed on the counters.
    bool shared_counters = false;
    bool can_find_source = true;
};

struct SectionAnalysis {
    const Section* section = nullptr;
    Tally whole;
    // The number of rows before `top` was applied.
    std::size_t row_count = 0;
    std::vector<Row> rows;
    // What the section cannot show, and how to get it.
    std::vector<std::string> notes;
    Findings findings;
};

struct Analysis {
    const Profile* profile = nullptr;
    bool by_instruction = false;
    std::vector<std::string> notes;
    // Sections without a row are left out.
    std::vector<SectionAnalysis> sections;
};

Analysis analyse(const Profile& profile, const RecordingInfo& recording,
                 const ReportOptions& options);

// Names what PCTR1 counted, as the heading of a section shows it.
std::string_view counter_label(const Section& section);

std::string report_text(const Analysis& analysis, const SourceFinder& find_source);
std::string report_json(const Analysis& analysis, const SourceFinder& find_source);

}  // namespace perfx::profileme
