// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/report/unsampled.hpp"

#include <algorithm>
#include <optional>

#include "perfx/base/text/table.hpp"

namespace perfx::sample_read {
namespace {

void add(std::vector<u64>& counts, size_t event, u64 count) {
    counts.resize(std::max(counts.size(), event + 1));
    counts[event] += count;
}

void add_all(std::vector<u64>& counts, std::span<const u64> more) {
    for (size_t event = 0; event < more.size(); event++)
        add(counts, event, more[event]);
}

u64 at(const std::vector<u64>& counts, size_t event) {
    return event < counts.size() ? counts[event] : 0;
}

// A part that exceeds the whole shows that records are missing.
std::optional<u64> difference(u64 whole, u64 part) {
    return whole >= part ? std::optional(whole - part) : std::nullopt;
}

struct Line {
    std::vector<std::string> cells;
    std::vector<std::optional<u64>> unsampled;
};

}  // namespace

void UnsampledCounts::task(perfx_sample_read_task what, u32 pid, u32 tid, std::string_view name) {
    if (what == PERFX_SAMPLE_READ_FORK)
        lives_[{pid, tid}] = {};
    else if (what == PERFX_SAMPLE_READ_EXIT)
        exit(pid, tid, name);
    else
        exec(pid);
}

void UnsampledCounts::exit(u32 pid, u32 tid, std::string_view name) {
    if (tid == pid)
        periods_before_exec_.erase(pid);
    if (const auto life = lives_.find({pid, tid}); life != lives_.end()) {
        life->second.name = name;
        life->second.exited = true;
    } else if (const auto row = rows_.find({pid, tid}); row != rows_.end()) {
        row->second.whole = false;
    }
}

// All other threads have exited by now, and the one that is left takes the process's id.
void UnsampledCounts::exec(u32 pid) {
    for (auto it = lives_.lower_bound({pid, 0}); it != lives_.end() && it->first.first == pid;
         ++it) {
        if (it->first.second != pid && !it->second.exited) {
            add_all(it->second.periods, periods_before_exec_[pid]);
            periods_before_exec_.erase(pid);
            lives_[{pid, pid}] = std::move(it->second);
            lives_.erase(it);
            return;
        }
    }
}

void UnsampledCounts::add_period(u32 pid, u32 tid, size_t event, u64 period) {
    if (const auto life = lives_.find({pid, tid}); life != lives_.end())
        add(life->second.periods, event, period);
    else if (tid == pid)
        add(periods_before_exec_[pid], event, period);
}

void UnsampledCounts::add_final_count(u32 pid, u32 tid, size_t event, u64 count) {
    const auto [found, is_new] = rows_.try_emplace({pid, tid});
    Row& row = found->second;
    add(row.counts, event, count);
    if (auto life = lives_.extract({pid, tid})) {
        add_all(row.periods, life.mapped().periods);
        row.name = std::move(life.mapped().name);
        row.whole |= is_new;
    }
}

std::string UnsampledCounts::table(std::span<const Coverage> events) const {
    if (rows_.empty() || events.empty())
        return "";
    std::vector<Line> lines;
    std::vector<u64> listed;
    for (const auto& [key, row] : rows_) {
        Line& line = lines.emplace_back();
        line.cells = {row.name.empty() ? "unknown" : row.name, std::to_string(key.first),
                      std::to_string(key.second)};
        for (const Coverage& event : events) {
            const auto rest = difference(at(row.counts, event.index), at(row.periods, event.index));
            line.unsampled.push_back(row.whole ? rest : std::nullopt);
            add(listed, event.index, line.unsampled.back().value_or(0));
        }
    }
    std::ranges::stable_sort(lines, std::ranges::greater(), &Line::unsampled);

    std::vector<text::Column> columns = {{"Command", text::Align::left}, {"Pid"}, {"Tid"}};
    Line& others = lines.emplace_back(Line{{"(all others)", "", ""}, {}});
    for (const Coverage& event : events) {
        columns.push_back({event.name});
        others.unsampled.push_back(
            event.known ? difference(event.total, event.periods + listed[event.index])
                        : std::nullopt);
    }
    text::Table table(columns);
    for (Line& line : lines) {
        for (const auto& rest : line.unsampled)
            line.cells.push_back(rest ? std::to_string(*rest) : "unknown");
        table.add_row(std::move(line.cells));
    }
    return "Unsampled rest: what each thread counted after its last sample on each CPU\n\n" +
           table.render();
}

}  // namespace perfx::sample_read
