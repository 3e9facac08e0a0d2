// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/model/counters.hpp"

#include <fmt/format.h>

namespace perfx::timeline {

Counters::Series& Counters::series_of(std::map<std::size_t, Series>& all, const Event& event,
                                      const std::function<std::string()>& name) {
    auto found = all.find(event.index);
    if (found == all.end())
        found = all.emplace(event.index, Series{{counter_count_++, &event, name()}}).first;
    return found->second;
}

// A `begin` of 0 is not known.
void Counters::draw_change(Series& series, std::uint64_t begin, std::uint64_t end,
                           std::uint64_t period) {
    end = std::max(end, series.latest);
    const Range time{begin != 0 ? std::clamp(begin, series.latest, end) : end, end};
    const double change = static_cast<double>(period) * series.counter.event->scale;
    const double rate = time.length() != 0 ? change * 1e9 / static_cast<double>(time.length()) : 0;
    series.latest = end;
    draw_({series.counter, time, rate, change});
}

void Counters::add_reading(const Event& event, std::uint64_t time, std::uint64_t period) {
    Series& series = series_of(devices_, event, [&] { return event.name; });
    if (!event.is_gauge) {
        draw_change(series, series.latest, time, period);
        return;
    }
    // A level stands until the next reading.
    if (series.latest != 0 && time > series.latest)
        draw_({series.counter, {series.latest, time}, series.level});
    series.latest = std::max(series.latest, time);
    series.level = static_cast<double>(period) * event.scale;
    draw_({series.counter, {series.latest, series.latest}, series.level});
}

void Counters::add_count(const Event& event, const Record& record,
                         const perfx_timeline_count& count, bool selected) {
    const Lane lane = count.cpu_wide ? record.lane() : Lane{true, record.task.tid};
    Owner& owner = owners_[lane.key()];
    Range& samples = owner.samples.try_emplace(count.sampler, Range{0, owner.start}).first->second;
    if (record.time != samples.end)
        samples = {samples.end, record.time};
    if (!selected)
        return;
    const std::string_view name = lane.is_thread ? record.task.name : "";
    auto named = owner.series.find(name);
    if (named == owner.series.end())
        named = owner.series.try_emplace(std::string(name)).first;
    Series& series = series_of(named->second, event, [&] {
        return lane.is_thread ? fmt::format("{} of {} {}", event.name, name, lane.id)
                              : fmt::format("{} on CPU {}", event.name, lane.id);
    });
    draw_change(series, samples.begin, samples.end, count.period);
}

void Counters::change(const Record& record, perfx_timeline_change change) {
    const std::uint64_t thread = Lane{true, record.task.tid}.key();
    if (change == PERFX_TIMELINE_FORK || change == PERFX_TIMELINE_EXIT)
        owners_.erase(thread);
    // The events of perf record's workload are enabled by its exec.
    if (change == PERFX_TIMELINE_FORK || change == PERFX_TIMELINE_EXEC)
        owners_.try_emplace(thread, Owner{record.time, {}, {}});
}

}  // namespace perfx::timeline
