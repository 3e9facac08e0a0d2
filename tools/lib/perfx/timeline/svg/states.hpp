// SPDX-License-Identifier: GPL-2.0
// The section of stolen time. Each column of a virtual CPU's row is a stacked bar of the states'
// shares of that column's time.
#pragma once

#include <map>

#include "perfx/timeline/svg/section.hpp"

namespace perfx::timeline {

class StateSection final : public Section {
public:
    StateSection(const Frame& frame, const CanvasSetup& setup);

    void add(const StateSlice& slice);

    std::optional<Heading> finish() override;
    int height() const override { return rows_.total_height(); }
    void write(Svg& svg, int top) const override;

private:
    struct Worst {
        std::uint64_t stolen = 0;
        std::uint64_t time = 0;
        std::string description{};
    };

    struct Cpu {
        std::uint32_t number;
        // kStateCount shares for each column.
        std::vector<float> shares;
        std::uint64_t stolen = 0;
        // By thread id, and then by name.
        std::map<std::int32_t, std::map<std::string, std::uint64_t, std::less<>>> stolen_by_task{};
        Worst worst{};
    };

    void add_steal(Cpu& cpu, const StateSlice& slice);
    std::string share(std::uint64_t time, std::size_t cpus) const;
    void write_row(Svg& svg, int row, int top) const;

    const Frame& frame_;
    Rows rows_;
    // Whether this section shows the time in which a CPU lacked nothing. If not, that of tasks
    // does.
    bool shows_running_;
    // How much of the window the trace covers.
    std::uint64_t span_;
    std::string remark_;
    std::vector<Cpu> cpus_;
    // The index in `cpus_` of each CPU.
    std::vector<std::size_t> indexes_;
};

}  // namespace perfx::timeline
