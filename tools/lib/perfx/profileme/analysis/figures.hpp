// SPDX-License-Identifier: GPL-2.0
// The report's figures: each one's numerator and denominator, and when it can be known.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "perfx/profileme/analysis/profile.hpp"

namespace perfx::profileme {

// A count from this many samples has a standard error of a fifth.
constexpr double kEnoughSamples = 25;
// A count from fewer than this may well be twice the truth, or half of it.
constexpr double kLeastSamples = 5;

// A source line, a library or a thread.
struct Group {
    std::string name;
    Mode mode = Mode::user;
    std::string image{};
    std::optional<SourceLine> source{};
    std::optional<Thread> thread{};

    auto operator<=>(const Group&) const = default;
};

// A function, one instruction or a group, in one section.
struct Row {
    void add(const Site& added, const Tally& its_tally);

    // For a group, one of its functions.
    const Function* function = nullptr;
    // Each is null unless the row is one.
    const Site* site = nullptr;
    std::shared_ptr<const Group> group;
    Tally tally;
    // These four leave out PALcode, whose code is never known.
    Sum mispredicts;
    Sum dtb_misses;
    // The executions of instructions that can be mispredicted, and of those that can miss the DTB.
    Sum predictions;
    Sum accesses;
    // Whether those two sums lack instructions whose code could not be read.
    bool lacks_code = false;
};

struct Figure {
    Figure(double estimate, std::optional<double> standard_error, double effective_samples);

    double value = 0;
    // The standard error, where the sums give one.
    std::optional<double> error;
    // Whether the estimate rests on fewer than kEnoughSamples, and on fewer than kLeastSamples.
    bool few = false;
    bool unknown = false;
};

Figure count_of(const Sum& sum);

enum class Unit : std::uint8_t { count, fraction, mean };

struct Metric {
    // For --sort and JSON.
    std::string_view key;
    std::string_view heading;
    Unit unit;
    bool (*known_in)(const Section& section);
    // `whole` is the sum of the section. Nothing if the figure does not apply to the row.
    std::optional<Figure> (*of)(const Row& row, const Tally& whole);
};

// In the order of the columns.
std::span<const Metric> all_metrics();
std::vector<const Metric*> metrics_of(const Section& section);

bool has_time(const Section& section);

}  // namespace perfx::profileme
