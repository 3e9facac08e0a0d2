// SPDX-License-Identifier: GPL-2.0
// The section of tasks. Each column of a CPU's or a thread's row is a stacked bar of the tasks'
// shares of that column's time or, without context switches, of its samples.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "perfx/timeline/svg/section.hpp"

namespace perfx::timeline {

class TaskSection final : public Section {
public:
    TaskSection(const Frame& frame, const CanvasSetup& setup);

    void add(const TaskSlice& slice);
    void add(const Instant& instant);

    std::optional<Heading> finish() override;
    int height() const override { return rows().total_height(); }
    void write(Svg& svg, int top) const override;

private:
    // Tasks of one name have one number. These numbers are for no name.
    enum : std::uint32_t { kOther, kIdle, kLost, kFirstName };

    // A weight is in columns of time, or in samples.
    struct Part {
        int column;
        std::uint32_t name;
        float weight;
    };

    struct Row {
        // The number of the latest task's name.
        std::uint32_t name = kOther;
        std::vector<Part> parts{};
        // The weight of all tasks but the idle one, and of each name.
        double busy = 0;
        std::unordered_map<std::uint32_t, double> by_name{};
    };

    Rows rows() const { return {rows_.size(), 30}; }
    std::uint32_t number_of(const Task& task);
    Row& row_of(Lane lane);
    std::string label_of(Lane lane, const Row& row) const;
    void add_part(Row& row, Part part);
    void compact(Row& row) const;
    void keep_busiest_threads(std::size_t count);
    std::vector<float> shares_of(const Row& row) const;

    const Frame& frame_;
    perfx_timeline_switches switches_;
    std::map<std::string, std::uint32_t, std::less<>> numbers_;
    std::vector<std::string_view> names_;
    std::map<Lane, Row> rows_;
    std::size_t thread_count_ = 0;
    // These threads share one row.
    std::set<std::int32_t> minor_threads_;
    // The layers of a bar from the bottom up, and the layer of each name.
    std::vector<Key> layers_;
    std::vector<std::size_t> layer_of_;
};

}  // namespace perfx::timeline
