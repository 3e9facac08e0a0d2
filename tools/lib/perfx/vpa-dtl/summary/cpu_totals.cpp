// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/summary/cpu_totals.hpp"

#include <numeric>
#include <set>

namespace perfx::dtl {
namespace {

void add_loss(Loss& total, const Loss& part) {
    total.times += part.times;
    total.duration += part.duration;
    total.estimated_entries += part.estimated_entries;
}

}  // namespace

void FiguresBuilder::add(const CpuTotals& totals) {
    Waits sum;
    const auto add_waits = [&](std::uint16_t reasons, const Waits& waits) {
        if (waits.dispatches + waits.stolen() + waits.not_ready == 0)
            return;
        figures_.by_dispatch_reason[reasons & 0xff].add(waits);
        figures_.by_preempt_reason[reasons >> 8].add(waits);
        sum.add(waits);
    };
    for (std::size_t row = 0; row < totals.by_row.size(); row++)
        add_waits(rows_.reasons_in(row), totals.by_row[row]);
    for (const auto& [reasons, waits] : totals.by_reasons)
        add_waits(reasons, waits);
    figures_.waits.add(sum);
    figures_.cpu_count++;
    figures_.moves += totals.moves;
    figures_.core_moves += totals.core_moves;
    histogram_.add(totals.histogram);
    processors_.add(totals.processors);

    const std::uint64_t unseen = totals.wraps.duration + totals.full_polls.duration;
    const std::uint64_t seen =
        totals.last - totals.first - std::min(totals.last - totals.first, unseen);
    const double rate =
        seen != 0 ? static_cast<double>(sum.dispatches) / static_cast<double>(seen) : 0;
    Loss wraps = totals.wraps;
    wraps.estimated_entries = entries_in(wraps.duration, rate, wraps.times);
    add_loss(figures_.wraps, wraps);
    add_loss(figures_.full_polls, totals.full_polls);
}

Summary::Figures FiguresBuilder::finish() {
    const auto& counts = histogram_.counts();
    const std::uint64_t count = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    const std::uint64_t max = figures_.waits.max_stolen;
    for (std::size_t i = 0; i < std::size(kPercentiles); i++) {
        const std::uint64_t rank = (count * kPercentiles[i].per_mille + 999) / 1000;
        figures_.stolen_percentiles[i] =
            rank == count ? max : std::min(histogram_.value_at(rank), max);
    }
    figures_.processors = processors_.ids();
    std::set<std::uint32_t> cores;
    for (const std::uint32_t id : figures_.processors)
        cores.insert(id / std::max(threads_per_core_, 1U));
    figures_.physical_cores.assign(cores.begin(), cores.end());
    return std::move(figures_);
}

}  // namespace perfx::dtl
