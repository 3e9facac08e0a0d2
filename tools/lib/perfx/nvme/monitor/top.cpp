// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/monitor/top.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "perfx/base/text/json.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::nvme {
namespace {

using live::Cell;
using Figure = Figures::Figure;

constexpr const char* kUnknown = "-";

// The width is constant, so that a change of load does not move the columns.
Cell number(Figure figure, double scale = 1) {
    return {fmt::format("{:>4}", figure ? text::compact(*figure * scale) : kUnknown), figure};
}

Cell whole_number(Figure figure, const char* unit) {
    return {figure ? fmt::format("{}{}", std::lround(*figure), unit) : kUnknown, figure};
}

Cell throttling(const Figures& figures) {
    if (const double share = figures.over_limit_ratio.value_or(0); share > 0)
        return {share < 0.005 ? "<1%" : text::percent(share, 1, 0), share};
    if (!figures.throttled)
        return {kUnknown};
    return *figures.throttled ? Cell{"yes", 1} : Cell{"no", 0};
}

Cell warnings(const Figures& figures) {
    if (figures.warnings.empty())
        return figures.health_known ? Cell{"none", 0} : Cell{kUnknown};
    std::string words;
    for (const Warning& warning : figures.warnings)
        words += (words.empty() ? "" : ",") + warning.word;
    return {words, static_cast<double>(figures.warnings.size())};
}

// The spaces go, so that each column but the last is one field to awk.
std::string one_word(std::string words) {
    std::ranges::replace(words, ' ', '_');
    return words.empty() ? kUnknown : words;
}

// What a row cannot show, other than its warnings.
std::vector<std::string> remarks(const DriveReport& report, const Figures& figures) {
    std::vector<std::string> found = report.failures;
    if (!report.denial.empty())
        found.push_back("no wear, throttling or health: " + report.denial);
    found.insert(found.end(), report.notes.begin(), report.notes.end());
    if (figures.rates_from_smart)
        found.emplace_back("rates are from the SMART log, which may lag");
    return found;
}

std::string name_drives(const std::vector<std::string>& names, size_t drives) {
    constexpr size_t kMaxNames = 4;
    if (names.size() == drives && drives > 1)
        return "all drives";
    const size_t named = names.size() > kMaxNames ? kMaxNames - 1 : names.size();
    const std::string list =
        fmt::format("{}", fmt::join(names.begin(), names.begin() + named, ", "));
    return named == names.size() ? list : fmt::format("{} and {} more", list, names.size() - named);
}

void write_json(text::JsonWriter& json, const DriveReport& report, const Figures& figures) {
    const Controller& drive = report.controller;
    json.begin_object().member("name", drive.name());
    json.member("model", drive.model).member("serial", drive.serial);
    json.member("answered", report.answered()).member("seconds", figures.seconds);
    json.member("rates_from", !figures.seconds           ? nullptr
                              : figures.rates_from_smart ? "smart"
                                                         : "block");
    for (const auto& [prefix, rates] :
         {std::pair("read_", figures.read), {"write_", figures.write}}) {
        json.member(std::string(prefix) + "iops", rates.iops);
        json.member(std::string(prefix) + "bytes_per_second", rates.bytes_per_second);
        json.member(std::string(prefix) + "latency_seconds", rates.latency_seconds);
    }
    json.member("queue_depth", figures.queue_depth).member("in_flight", figures.in_flight);
    json.member("busy_ratio", figures.busy_ratio).member("temperature_celsius", figures.celsius);
    json.member("warning_temperature_celsius", figures.warning_celsius);
    json.member("throttled", figures.throttled)
        .member("over_limit_ratio", figures.over_limit_ratio);
    json.member("wear_percent", figures.wear_percent).member("health_known", figures.health_known);
    json.key("warnings").begin_array();
    for (const Warning& warning : figures.warnings)
        json.value(warning.word);
    json.end().key("notes").begin_array();
    for (const Warning& warning : figures.warnings)
        json.value(warning.sentence);
    for (const std::string& remark : remarks(report, figures))
        json.value(remark);
    json.end().end();
}

}  // namespace

// The model is last, because it is the first to be cut, and may hold spaces.
live::Table Top::table() {
    using enum live::Order;
    constexpr auto left = text::Align::left;
    return live::Table({
        {"name", "drive", left, by_text},
        {.name = "serial",
         .heading = "serial",
         .align = left,
         .order = by_text,
         .cut_to = 8,
         .keeps_end = true},
        {"read_iops", "r/s"},
        {"write_iops", "w/s"},
        {"read_bandwidth", "rMB/s"},
        {"write_bandwidth", "wMB/s"},
        {"read_latency", "r_ms"},
        {"write_latency", "w_ms"},
        {"queue", "queue"},
        {"temperature", "temp"},
        {"throttling", "thrtl"},
        {"wear", "wear"},
        {"warnings", "warnings", left, largest_first, 13},
        {"model", "model", left, by_text, 8},
    });
}

void Top::update(std::vector<DriveReport> reports, std::chrono::system_clock::time_point now) {
    std::map<unsigned, Tracker> old = std::exchange(trackers_, {});
    entries_.clear();
    for (DriveReport& report : reports) {
        Figures figures = (trackers_[report.id] = std::move(old[report.id])).update(report);
        entries_.push_back({std::move(report), std::move(figures)});
    }
    time_ = now;
}

live::Frame Top::frame() const {
    live::Frame frame{title(), {}, notes()};
    for (const auto& [report, figures] : entries_) {
        std::vector<Cell> cells{
            {report.controller.name()},
            {one_word(report.controller.serial)},
            number(figures.read.iops),
            number(figures.write.iops),
            number(figures.read.bytes_per_second, 1e-6),
            number(figures.write.bytes_per_second, 1e-6),
            number(figures.read.latency_seconds, 1e3),
            number(figures.write.latency_seconds, 1e3),
            number(figures.stalled ? figures.in_flight : figures.queue_depth),
            whole_number(figures.celsius, "C"),
            throttling(figures),
            whole_number(figures.wear_percent, "%"),
            warnings(figures),
            {report.controller.model},
        };
        frame.rows.push_back({std::move(cells), !figures.warnings.empty()});
    }
    return frame;
}

// It counts the warnings, because their rows may be scrolled out of sight.
std::string Top::title() const {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time_);
    std::tm local{};
    char clock[32] = "";
    if (localtime_r(&seconds, &local))
        std::strftime(clock, sizeof(clock), "%F %T", &local);
    std::string line =
        fmt::format("{}  {}", clock, text::counted(entries_.size(), "drive", "drives"));
    const auto warned = std::ranges::count_if(
        entries_, [](const Entry& entry) { return !entry.figures.warnings.empty(); });
    return warned == 0 ? line : fmt::format("{}, {} with warnings", line, warned);
}

// Drives that have the same note share a line.
std::vector<std::string> Top::notes() const {
    std::vector<std::string> sentences;
    std::map<std::string, std::vector<std::string>> drives;
    const auto add = [&](const DriveReport& report, const std::string& sentence) {
        if (!drives.contains(sentence))
            sentences.push_back(sentence);
        drives[sentence].push_back(report.controller.name());
    };
    for (const auto& [report, figures] : entries_)
        for (const Warning& warning : figures.warnings)
            add(report, warning.sentence);
    for (const auto& [report, figures] : entries_)
        for (const std::string& remark : remarks(report, figures))
            add(report, remark);
    // No line of a note starts with a drive's name, so that grep finds only its rows.
    for (std::string& sentence : sentences)
        sentence = "* " + name_drives(drives[sentence], entries_.size()) + ": " + sentence;
    return sentences;
}

std::string Top::json(std::span<const size_t> order) const {
    std::string out;
    text::JsonWriter json(out, 0);
    const auto milliseconds = time_.time_since_epoch() / std::chrono::milliseconds(1);
    json.begin_object().key("time").literal(text::decimal(milliseconds, 3));
    json.key("drives").begin_array();
    for (const size_t index : order)
        write_json(json, entries_[index].report, entries_[index].figures);
    json.end().end();
    return out;
}

}  // namespace perfx::nvme
