// SPDX-License-Identifier: GPL-2.0
// Takes a recording's records, and passes what was selected of them to a canvas. timeline.h
// describes the methods and their order.
#pragma once

#include <deque>

#include "perfx/timeline/model/counters.hpp"
#include "perfx/timeline/model/selection.hpp"
#include "perfx/timeline/model/tasks.hpp"

namespace perfx::timeline {

class Timeline {
public:
    // A timeline of nothing but a dispatch trace also shows when the CPUs ran and were idle.
    enum class Content { everything, dispatches_only };

    explicit Timeline(const perfx_timeline_request& request, Content content = Content::everything);
    Timeline(const Timeline&) = delete;
    Timeline& operator=(const Timeline&) = delete;

    const Selection& selection() const { return selection_; }
    Range span() const { return span_; }
    void extend_span(Range times) { span_ = span_.joined(times); }
    void add_dispatch_trace(DispatchTrace trace);
    void add_note(const std::string& line) { note_ += line + "\n"; }

    void start(Range times, perfx_timeline_switches switches);
    int add_event(const perfx_timeline_event& event);
    bool shows_details(const Record& record) const;
    void add_sample(int event, const Record& record, const perfx_timeline_sample& details);
    void add_count(const Record& record, const perfx_timeline_count& count);
    void add_reading(int event, std::uint64_t time, std::uint64_t period);
    void add_change(const Record& record, perfx_timeline_change change);
    void add_switch(const Record& record, const Task& next);
    void add_state(StateSlice slice);

    void finish();
    const std::string& note() const { return note_; }

private:
    void draw(TaskSlice slice);
    void draw(Step step);
    std::string why_nothing() const;

    Selection selection_;
    perfx_timeline_format format_;
    CanvasSetup setup_;
    // start() chooses a picture's window from this. After that, it grows with each record.
    Range span_ = kNoTime;
    std::deque<Event> events_;
    std::unique_ptr<Canvas> canvas_;
    std::optional<TaskTracker> tasks_;
    Counters counters_;
    std::string note_;
    std::uint64_t losses_ = 0;
    bool has_cpus_ = false;
    // Whether a slice or an instant has been drawn, and whether a counter has.
    bool drew_selected_ = false;
    bool drew_step_ = false;
};

}  // namespace perfx::timeline

// The object of the C interface, which vpa-dtl draws on too.
struct perfx_timeline : perfx::timeline::Timeline {
    using Timeline::Timeline;
};
