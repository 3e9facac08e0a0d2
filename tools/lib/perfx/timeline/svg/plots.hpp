// SPDX-License-Identifier: GPL-2.0
// The sections with a row for each event, summed over all CPUs and threads.
#pragma once

#include "perfx/timeline/svg/section.hpp"

namespace perfx::timeline {

// How many samples, or hits of a tracepoint, there were in each column.
class EventSection final : public Section {
public:
    explicit EventSection(const Frame& frame) : frame_(frame) {}

    void add(const Instant& instant);

    std::optional<Heading> finish() override;
    int height() const override;
    void write(Svg& svg, int top) const override;

private:
    struct Row {
        const Event* event = nullptr;
        std::vector<double> counts;
        std::uint64_t total = 0;
    };

    const Frame& frame_;
    // By the event's index until finish(), and then by its name.
    std::vector<Row> rows_;
};

// Each column has a counter's mean rate, or a gauge's highest level.
class CounterSection final : public Section {
public:
    explicit CounterSection(const Frame& frame) : frame_(frame) {}

    void add(const Step& step);

    std::optional<Heading> finish() override;
    int height() const override;
    void write(Svg& svg, int top) const override;

private:
    struct Row {
        const Event* event = nullptr;
        std::vector<double> values;
        double total = 0;
        bool is_estimate = false;
        std::optional<double> lowest_level;
    };

    const Frame& frame_;
    // By the event's index until finish(), and then by its name.
    std::vector<Row> rows_;
};

}  // namespace perfx::timeline
