// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/report/data_layout.hpp"

#include <fmt/format.h>

#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/report/json_members.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

using text::Align;
using text::JsonWriter;

struct KindWords {
    std::string_view key, in_table, in_sentence;
};

// In the order of DataKind.
constexpr KindWords kKinds[] = {
    {"symbol", "", ""},
    {"file", "", ""},
    {"heap", "[heap]", "the heap"},
    {"stack", "[stack]", "the stack"},
    {"anonymous", "[heap or other anonymous mapping]", "a heap block or other anonymous mapping"},
    {"kernel", "[kernel memory]", "the kernel's memory"},
    {"unmapped", "[no known mapping]", "memory of no known mapping"},
};

const KindWords& words_for(const DataRegion& region) {
    return kKinds[static_cast<std::size_t>(region.kind)];
}

std::string file_name(const DataRegion& region) {
    return region.image.substr(region.image.rfind('/') + 1);
}

std::string name_in_table(const DataRegion& region) {
    if (region.kind == DataKind::symbol)
        return fmt::format("{} ({})", region.symbol, file_name(region));
    return region.kind == DataKind::file ? file_name(region)
                                         : std::string(words_for(region).in_table);
}

struct Bounds {
    std::uint64_t start, end;
};

Bounds pages_of(const AccessTally& tally) {
    return {tally.lowest / kPageSize * kPageSize, (tally.highest / kPageSize + 1) * kPageSize};
}

// Without a mapping, the pages that were seen.
Bounds bounds_of(const DataRegion& region, const AccessTally& tally) {
    return region.start < region.end || region.kind == DataKind::symbol
               ? Bounds{region.start, region.end}
               : pages_of(tally);
}

std::string name_in_sentence(const DataUse& use) {
    const DataRegion& region = use.region;
    const auto [start, end] = bounds_of(region, use.tally);
    if (region.kind == DataKind::symbol)
        return fmt::format("{}, {} in {}", region.symbol, short_size(end - start),
                           file_name(region));
    return fmt::format("{}, {} at {:#x}",
                       region.kind == DataKind::file ? "a mapping of " + file_name(region)
                                                     : std::string(words_for(region).in_sentence),
                       short_size(end - start), start);
}

bool sees_misses(const Section& section) {
    return !section.event.filters.retired && !section.event.filters.mispredict;
}

std::optional<Figure> misses_of(const DataRow& row, const Section& section) {
    return sees_misses(section) ? std::optional(count_of(row.tally.dtb_misses)) : std::nullopt;
}

std::optional<Figure> share_of_misses(const DataRow& row, const DataReport& report) {
    const Sum& all = report.all.dtb_misses;
    if (all.total <= 0)
        return std::nullopt;
    return Figure(row.tally.dtb_misses.total / all.total, {}, all.effective_samples());
}

std::optional<Figure> delay_of(const DataRow& row) {
    return row.time ? std::optional(count_of(row.tally.caused)) : std::nullopt;
}

class DataTable {
public:
    DataTable(const DataReport& report, const Section& section)
        : report_(report),
          section_(section),
          table_({{"Samples"},
                  {"Time"},
                  {"Delay"},
                  {"DTBmisses"},
                  {"Share"},
                  {"Size"},
                  {"Address"},
                  {"PID"},
                  {"Data", Align::left}}) {}

    void add(const DataRow& row, std::optional<Bounds> bounds, std::string name) {
        const bool has_address = bounds && row.region.kind != DataKind::symbol;
        table_.add_row({std::to_string(row.tally.samples), cell(row.time, Unit::fraction),
                        cell(delay_of(row), Unit::count),
                        cell(misses_of(row, section_), Unit::count),
                        cell(share_of_misses(row, report_), Unit::fraction),
                        bounds ? short_size(bounds->end - bounds->start) : "-",
                        has_address ? fmt::format("{:x}", bounds->start) : "-",
                        row.region.pid ? std::to_string(row.region.pid) : "-", std::move(name)});
    }

    [[nodiscard]] std::string render() const { return table_.render(); }

private:
    const DataReport& report_;
    const Section& section_;
    text::Table table_;
};

std::string coverage(const DataReport& report) {
    const AccessTally &all = report.all, &lacking = report.without_address.tally;
    const auto part = [](std::uint64_t whole, std::uint64_t without) {
        return text::percent(static_cast<double>(whole - without), static_cast<double>(whole));
    };
    std::string words = fmt::format("{} of the {} of loads and stores have an address",
                                    part(all.samples, lacking.samples),
                                    text::counted(all.samples, "sample", "samples"));
    if (all.dtb_misses.samples) {
        words += fmt::format(", and {} of the {} that missed the DTB",
                             part(all.dtb_misses.samples, lacking.dtb_misses.samples),
                             all.dtb_misses.samples);
    }
    if (2 * lacking.samples > all.samples)
        words +=
            ". An access that does not trap seldom has one, so waits for a cache are mostly in "
            "the row [no address]";
    return wrapped("", words + ".");
}

void write_region(JsonWriter& json, const DataRegion& region, Bounds bounds) {
    const bool is_symbol = region.kind == DataKind::symbol;
    json.member("kind", words_for(region).key)
        .member("symbol", unless_empty(region.symbol))
        .member("image", unless_empty(region.image))
        .member("pid", region.pid ? std::optional(region.pid) : std::nullopt)
        .member("address", is_symbol ? std::nullopt : std::optional(address_text(bounds.start)))
        .member("size", bounds.end - bounds.start);
}

void write_figures(JsonWriter& json, const DataRow& row, const DataReport& report,
                   const Section& section) {
    json.member("samples", row.tally.samples);
    write_figure(json, "time", row.time);
    write_figure(json, "delay", delay_of(row));
    write_figure(json, "dtb_misses", misses_of(row, section));
    write_figure(json, "dtb_share", share_of_misses(row, report));
    json.member("dtb_miss_samples", row.tally.dtb_misses.samples);
}

}  // namespace

std::string data_text(const DataReport& report, const Section& section) {
    DataTable regions(report, section), ranges(report, section);
    for (const DataRow& row : report.regions)
        regions.add(row, bounds_of(row.region, row.tally), name_in_table(row.region));
    if (report.without_address.tally.samples)
        regions.add(report.without_address, std::nullopt, "[no address]");
    std::string out = coverage(report) + "\n" + regions.render();
    for (const DataRow& row : report.ranges)
        ranges.add(row, pages_of(row.tally), name_in_table(row.region));
    if (!report.ranges.empty())
        out +=
            "\nThe ranges of pages in which the misses and long waits lie:\n\n" + ranges.render();
    out += "\n";
    if (report.regions.size() < report.region_count) {
        out += fmt::format("The first {} of {} variables and mappings; --top 0 shows all. ",
                           report.regions.size(), report.region_count);
    }
    return out.append(kAboutMarks);
}

void write_data(JsonWriter& json, const DataReport& report, const Section& section) {
    json.key("data")
        .begin_object()
        .member("samples", report.all.samples)
        .member("dtb_miss_samples", report.all.dtb_misses.samples)
        .member("region_count", report.region_count);
    write_figures(json.key("without_address").begin_object(), report.without_address, report,
                  section);
    json.end();
    for (const auto* rows : {&report.regions, &report.ranges}) {
        const bool are_ranges = rows == &report.ranges;
        json.key(are_ranges ? "ranges" : "regions").begin_array();
        for (const DataRow& row : *rows) {
            write_region(json.begin_object(), row.region,
                         are_ranges ? pages_of(row.tally) : bounds_of(row.region, row.tally));
            write_figures(json, row, report, section);
            json.end();
        }
        json.end();
    }
    json.end();
}

std::string data_sentence(const std::vector<DataUse>& uses) {
    std::string words;
    for (const DataUse& use : uses) {
        words +=
            fmt::format("{} {} ({} of {} such samples)", words.empty() ? "The data is" : ", and",
                        name_in_sentence(use), use.samples, use.of);
    }
    return words.empty() ? "" : wrapped("   ", words + ".");
}

void write_data_uses(JsonWriter& json, const std::vector<DataUse>& uses) {
    json.key("data").begin_array();
    for (const DataUse& use : uses) {
        write_region(json.begin_object(), use.region, bounds_of(use.region, use.tally));
        json.member("samples", use.samples).end();
    }
    json.end();
}

}  // namespace perfx::profileme
