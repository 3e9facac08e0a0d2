// SPDX-License-Identifier: GPL-2.0
// Turns readings of devices and the counts in samples into steps of counters.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

class Counters {
public:
    explicit Counters(std::function<void(const Step&)> draw) : draw_(std::move(draw)) {}

    void add_reading(const Event& event, std::uint64_t time, std::uint64_t period);
    // A count that is not `selected` is not drawn, but the next one begins at it.
    void add_count(const Event& event, const Record& record, const perfx_timeline_count& count,
                   bool selected);
    void change(const Record& record, perfx_timeline_change change);

private:
    struct Series {
        Counter counter;
        // The time of the latest value, or 0 before the first.
        std::uint64_t latest = 0;
        double level = 0;
    };

    // A CPU or a thread.
    struct Owner {
        // When its counters began, or 0 if that is not known.
        std::uint64_t start = 0;
        // The times of the last two samples of each event that samples. perf leaves out a count
        // that has not changed, so an event's own counts do not tell when it was last read.
        std::map<int, Range> samples;
        // By a thread's name, which an exec changes, and then by event.
        std::map<std::string, std::map<std::size_t, Series>, std::less<>> series;
    };

    Series& series_of(std::map<std::size_t, Series>& all, const Event& event,
                      const std::function<std::string()>& name);
    void draw_change(Series& series, std::uint64_t begin, std::uint64_t end, std::uint64_t period);

    std::function<void(const Step&)> draw_;
    std::map<std::size_t, Series> devices_;
    std::unordered_map<std::uint64_t, Owner> owners_;
    std::size_t counter_count_ = 0;
};

}  // namespace perfx::timeline
